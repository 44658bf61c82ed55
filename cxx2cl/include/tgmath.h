// The built-in functions take every floating type.
#include <math.h>
