// A kernel cannot abort, so a failed assertion prints itself and the work-item carries on.
// As on a host, each inclusion looks at NDEBUG again.
#undef assert

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...)     \
  ((__VA_ARGS__) ? (void)0 \
                 : (void)printf("%s:%d: assertion failed: %s\n", __FILE__, __LINE__, #__VA_ARGS__))
#endif

#ifndef __cplusplus
#define static_assert _Static_assert
#endif
