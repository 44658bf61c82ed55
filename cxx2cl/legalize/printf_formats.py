"""OpenCL's printf takes only a literal format, and fewer conversions than C's.

    void say(const char* format, long long x) { printf(format, x); }
    say("a %lld\\n", 1); say("b %lld\\n", 2);

becomes

    static void say(long x) { printf("a %ld\\n", x); }
    static void say_2(long x) { printf("b %ld\\n", x); }
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.legalize.printf.literals import make_literal


def run(module: ir.Module, context: Context) -> None:
    make_literal(module, context)
