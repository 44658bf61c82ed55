// Stands in for <stdio.h>, <unistd.h> and the other C and POSIX headers that need a host. It has
// their plain types and constants, as on 64-bit Linux.
#pragma once
#include <cxx2cl/detail/c_integers.h>
#include <stddef.h>
#include <stdint.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define CLOCKS_PER_SEC 1000000L
#define EOF (-1)
#define BUFSIZ 8192
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define WEOF 0xffffffffu

#define __LITTLE_ENDIAN __ORDER_LITTLE_ENDIAN__
#define __BIG_ENDIAN __ORDER_BIG_ENDIAN__
#define __BYTE_ORDER __BYTE_ORDER__

typedef long clock_t;
typedef long off_t;
typedef long ssize_t;
typedef long time_t;
typedef int pid_t;
typedef int sig_atomic_t;
typedef unsigned int mode_t;
typedef unsigned int wint_t;

typedef struct FILE FILE;
typedef struct mbstate_t mbstate_t;
typedef struct va_list va_list;
#define va_arg(list, ...) va_arg(list)  // so that it parses, and is refused by name
struct timespec;
struct timeval;
struct tm;

__attribute__((noreturn)) void abort(void);
__attribute__((noreturn)) void exit(int status);
__attribute__((noreturn)) void quick_exit(int status);
__attribute__((noreturn)) void _Exit(int status);

#ifdef __cplusplus
#include <cmath>
#endif
