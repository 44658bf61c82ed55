// The arithmetic of <stdlib.h>.
#pragma once

// declares: div div_t
typedef struct div_t { int quot, rem; } div_t;
static inline div_t div(int a, int b) { div_t made = {a / b, a % b}; return made; }

// declares: ldiv ldiv_t
typedef struct ldiv_t { long quot, rem; } ldiv_t;
static inline ldiv_t ldiv(long a, long b) { ldiv_t made = {a / b, a % b}; return made; }

// declares: lldiv lldiv_t
typedef struct lldiv_t { long long quot, rem; } lldiv_t;
static inline lldiv_t lldiv(long long a, long long b) { lldiv_t made = {a / b, a % b}; return made; }

static inline long labs(long x) { return (long)abs(x); }
static inline long long llabs(long long x) { return (long long)abs((long)x); }
