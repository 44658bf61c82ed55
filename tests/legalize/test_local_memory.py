"""`__local` variables move to the outermost block of each kernel."""

import re

import harness

KERNEL = "kernel void test(global int* out, global uchar* heap)"


def test_local_variables_stand_in_the_outermost_block_of_each_kernel():
    source = f"""
    int neighbour(int value) {{
      local int ring[4];
      ring[get_local_id(0)] = value;
      barrier(CLK_LOCAL_MEM_FENCE);
      int found = ring[(get_local_id(0) + 1) % 4] + sizeof(ring);
      barrier(CLK_LOCAL_MEM_FENCE);
      return found;
    }}
    kernel void inner(global int* out) {{
      local int first;
      if (get_local_id(0) == 0) first = out[0];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[4 + get_local_id(0)] = first + neighbour(get_local_id(0));
    }}
    {KERNEL} {{
      for (int round = 0; round < 1; ++round) {{
        local int ring[4];
        ring[get_local_id(0)] = 100;
        out[get_local_id(0)] = neighbour(get_local_id(0)) + ring[get_local_id(0)];
      }}
      inner(out);
    }}"""
    code = harness.transpile(source)
    assert len(re.findall(r"^ +__local int \w+(\[4\])?;", code, re.M)) == 5
    assert len(re.findall(r"^ {1,4}__local int \w+(\[4\])?;", code, re.M)) == 5
    assert "inner(out" not in code
    assert harness.run_c(code, group=(4,)) == [117, 118, 119, 116, 134, 135, 136, 133]


def test_two_kernels_and_both_forms_of_a_constructor_share_a_helper():
    source = f"""
    struct Counter {{
      int seen;
      Counter(int add) {{ local int total[2]; total[1] = seen = add ? total[1] + add : 5; }}
    }};
    kernel void other(global int* out) {{ out[0] = Counter(0).seen; }}
    {KERNEL} {{
      out[0] = Counter(0).seen;
      out[1] = (new (heap) Counter(2))->seen;
      out[2] = Counter(3).seen;
    }}"""
    assert harness.run("#include <new>" + source) == [5, 7, 10]
