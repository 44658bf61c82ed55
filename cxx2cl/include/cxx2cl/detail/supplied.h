// What a program may name without an #include, beyond the built-ins of OpenCL C 1.2.
#include <cxx2cl/detail/work_group.h>

#ifdef __cplusplus
template <class T> struct __remove_address_space { using type = __without_address_space<T>; };
#endif
