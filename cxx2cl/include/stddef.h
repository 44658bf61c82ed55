// size_t, ptrdiff_t and NULL are built in.
#pragma once

#define offsetof(type, member) __builtin_offsetof(type, member)
