"""The child process of a Driver: pickled jobs in, pickled buffers or an error's text out."""

import functools
import os
import pickle
import re
import sys
import warnings

os.environ["PYOPENCL_NO_CACHE"] = "1"

import numpy as np
import pyopencl as cl


def open_context(name):
    for platform in cl.get_platforms():
        if name.lower() in platform.name.lower():
            return cl.Context(platform.get_devices()[:1])
    raise LookupError(f"no OpenCL platform matches {name!r}")


@functools.lru_cache(maxsize=1)  # a program's kernels are launched one job at a time
def build(context, code, options):
    return cl.Program(context, code).build(options, cache_dir=False)


def initialise_variables(queue, program, code, name):
    """Take the steps of the output's opening comment. Returns the buffer, if there is one."""
    batch = re.search(r"(_in\d+)?$", name)[0]  # the fuzzer puts many outputs in one program
    before, found, _ = code.partition(f"void cxx2cl_init_globals{batch}(")
    if not found:
        return None
    kernel, buffer = cl.Kernel(program, f"cxx2cl_init_globals{batch}"), None
    if kernel.num_args:
        size = int(re.findall(r"^// .* of (\d+) \w+\. The host must:$", before, re.M)[-1])
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        buffer = cl.Buffer(queue.context, flags, hostbuf=np.full(size, 0xA5, np.uint8))
        kernel.set_arg(0, buffer)
    cl.enqueue_nd_range_kernel(queue, kernel, (1,), (1,))
    return buffer


def execute(context, code, options, name, size, group, args):
    program = build(context, code, options)
    if name is None:
        return sorted(kernel.function_name for kernel in program.all_kernels())
    kernel, queue = cl.Kernel(program, name), cl.CommandQueue(context)
    buffers = []
    for index, arg in enumerate(args):
        if isinstance(arg, np.ndarray):
            flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
            buffers.append((arg, cl.Buffer(context, flags, hostbuf=arg)))
            kernel.set_arg(index, buffers[-1][1])
        else:
            kernel.set_arg(index, cl.LocalMemory(arg) if isinstance(arg, int) else arg.tobytes())
    variables = initialise_variables(queue, program, code, name)
    if variables is not None and kernel.num_args > len(args):
        kernel.set_arg(len(args), variables)
    cl.enqueue_nd_range_kernel(queue, kernel, size, group)
    for array, buffer in buffers:
        cl.enqueue_copy(queue, array, buffer)
    queue.finish()
    return [array for array, _ in buffers]


def main():
    warnings.simplefilter("ignore")
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a kernel's printf goes to the log
    context = None
    while sys.stdin.buffer.peek(1):
        job = pickle.load(sys.stdin.buffer)
        try:
            context = context or open_context(sys.argv[1])
            answer = execute(context, *job)
        except Exception as error:
            answer = str(error)
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main()
