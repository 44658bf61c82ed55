"""A failed check prints its cause, and its work-item stops.

    int third(const Row& row) { assert(row.size > 2); return row.data[2]; }
    kernel void k(Row* rows, int* out) { out[0] = third(rows[0]); }

becomes

    static int third(const Row *row, int *failure) {
        if (row->size <= 2) { *failure = 1; return 0; }
        return row->data[2];
    }
    __kernel void k(Row *rows, int *out) {
        int failure = 0;
        int tmp = third(&rows[0], &failure);
        if (failure) { printf("k.clpp:1: assertion failed: row.size > 2 ...", ...); return; }
        out[0] = tmp;
    }

The work is in `stopping/`.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.legalize.stopping import remove_failures


def run(module: ir.Module, context: Context) -> None:
    remove_failures(module, context)
