// FLT_MAX, DBL_EPSILON and the other limits that OpenCL C defines are built in.
#pragma once

#define FLT_EVAL_METHOD 0
#define FLT_ROUNDS 1
#define FLT_DECIMAL_DIG 9
#define DBL_DECIMAL_DIG 17
#define FLT_TRUE_MIN 0x1p-149f
#define DBL_TRUE_MIN 0x1p-1074
