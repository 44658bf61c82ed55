// FLT_MAX, DBL_EPSILON and the other limits that OpenCL C defines are built in.
#pragma once

#define FLT_EVAL_METHOD 0
#define FLT_ROUNDS 1
#define FLT_DECIMAL_DIG 9
#define DBL_DECIMAL_DIG 17
#define FLT_TRUE_MIN 0x1p-149f
#define DBL_TRUE_MIN 0x1p-1074

// A long double is a double here.
#define DECIMAL_DIG 17
#define LDBL_DIG DBL_DIG
#define LDBL_DECIMAL_DIG DBL_DECIMAL_DIG
#define LDBL_MANT_DIG DBL_MANT_DIG
#define LDBL_MAX_10_EXP DBL_MAX_10_EXP
#define LDBL_MAX_EXP DBL_MAX_EXP
#define LDBL_MIN_10_EXP DBL_MIN_10_EXP
#define LDBL_MIN_EXP DBL_MIN_EXP
#define LDBL_EPSILON ((long double)DBL_EPSILON)
#define LDBL_MAX ((long double)DBL_MAX)
#define LDBL_MIN ((long double)DBL_MIN)
#define LDBL_TRUE_MIN ((long double)DBL_TRUE_MIN)
