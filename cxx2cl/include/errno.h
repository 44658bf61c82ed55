// The codes are those of Linux.
#pragma once

#define EPERM 1
#define ENOENT 2
#define EINTR 4
#define EIO 5
#define EAGAIN 11
#define ENOMEM 12
#define EACCES 13
#define EFAULT 14
#define EBUSY 16
#define EEXIST 17
#define EINVAL 22
#define ENOSPC 28
#define EDOM 33
#define ERANGE 34
#define ENOSYS 38
#define EOVERFLOW 75
#define EILSEQ 84

#ifdef __cplusplus
// Nothing can read errno, so what a library writes there may be dropped.
struct __write_only_errno {
  constexpr void operator=(int) const {}
  operator int() const { return errno; }
};
#define errno __write_only_errno()
#endif
