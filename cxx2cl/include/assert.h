// As on a host, each inclusion looks at NDEBUG again.
#undef assert

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __cxx2cl_fail("assertion failed: " #__VA_ARGS__))
#endif

#ifndef __cplusplus
#define static_assert _Static_assert
#endif
