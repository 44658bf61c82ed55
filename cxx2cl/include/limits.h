// CHAR_BIT and the limits of char, short, int and long are built in.
#pragma once

#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define MB_LEN_MAX 16
