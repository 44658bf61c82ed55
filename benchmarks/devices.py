"""Building and timing one kernel, through OpenCL or through CUDA."""

import os
import re
import time
import uuid
import warnings
from pathlib import Path

# Drivers read these as they load.
os.environ.update(PYOPENCL_NO_CACHE="1", POCL_KERNEL_CACHE="0", CUDA_CACHE_DISABLE="1")
# One thread on a CPU, so that a time is the code's and not the scheduler's.
os.environ.update(POCL_MAX_PTHREAD_COUNT="1", DPCPP_CPU_NUM_CUS="1")

import numpy as np
import pyopencl as cl

warnings.simplefilter("ignore", cl.CompilerWarning)

# NVIDIA's OpenCL divides and takes roots approximately, keeps denormals, and fuses.
CUDA_MATHS = "--prec-div=false", "--prec-sqrt=false", "--ftz=false", "--fmad=true"


def real_devices():
    """The first device of each platform, simulators aside."""
    platforms = {p.name: p for p in cl.get_platforms() if "Oclgrind" not in p.name}
    return [device for platform in platforms.values() for device in platform.get_devices()[:1]]


class OpenCL:
    """One workload's buffers on a device. All kernels share them, and so their placement."""

    def __init__(self, queue, name, work):
        self.queue, self.name, self.work = queue, name, work
        self.programs, self.scenes = {}, {}
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        self.args, self.out = work.arguments(lambda a: cl.Buffer(queue.context, flags, hostbuf=a))

    def build(self, source, options):
        # No cache has seen a kernel of this name.
        name = f"{self.name}_{uuid.uuid4().hex[:8]}"
        source = re.sub(rf"\bvoid {self.name}\(", f"void {name}(", source)
        program = cl.Program(self.queue.context, source).build(options, cache_dir=False)
        kernel = cl.Kernel(program, name)
        self.programs[kernel] = program
        args = self.args
        if self.work.scene:  # each side lays it out in its own way
            scene = cl.Buffer(self.queue.context, cl.mem_flags.READ_WRITE, self.work.scene)
            cl.Kernel(program, f"{self.name}_setup")(self.queue, (1,), None, scene)
            self.scenes[kernel], args = scene, [scene, *args]
        for index, arg in enumerate(args):
            kernel.set_arg(index, arg)
        return kernel

    def build_time(self, source, options):
        """Up to the end of one work-group's run, because PoCL makes machine code only then."""
        start = time.perf_counter()
        self._launch(self.build(source, options), self.work.group).wait()
        return time.perf_counter() - start

    def time(self, kernel):
        if self.queue.device.type & cl.device_type.GPU:
            self._launch(kernel, self.work.size)  # absorbs the switch from CUDA's context
        event = self._launch(kernel, self.work.size)
        event.wait()
        return (event.profile.end - event.profile.start) * 1e-9

    def result(self, kernel):
        cl.enqueue_copy(self.queue, self.out, self.work.out)
        self._launch(kernel, self.work.size)
        out = np.empty_like(self.work.out)
        cl.enqueue_copy(self.queue, out, self.out)
        return out

    def binary(self, kernel):
        return self.programs[kernel].binaries[0]

    def _launch(self, kernel, size):
        return cl.enqueue_nd_range_kernel(self.queue, kernel, size, self.work.group)


class Cuda:
    """The same through CuPy and NVRTC."""

    def __init__(self, name, work):
        import cupy

        self.cupy, self.name, self.work = cupy, name, work
        self.args, self.out = work.arguments(cupy.asarray)
        self.scene = ()
        if work.scene:  # its kernel recurses, which the default of 1 KiB is too little for
            cupy.cuda.runtime.deviceSetLimit(cupy.cuda.runtime.cudaLimitStackSize, 8192)

    def build(self, source, options):
        # RawKernel would add -ftz=true.
        library = Path(self.cupy.__file__).parent / "_core/include/cupy/_cccl/libcudacxx"
        options = "--std=c++17", f"-I{library}", *CUDA_MATHS, *options
        self.cubin, _ = self.cupy.cuda.compiler.compile_using_nvrtc(as_cuda(source), options)
        self.module = self.cupy.cuda.Module()
        self.module.load(self.cubin)
        if self.work.scene:
            self.scene = (self.cupy.zeros(self.work.scene, np.uint8),)
            self.module.get_function(f"{self.name}_setup")((1,), (1,), self.scene)
        return self.module.get_function(self.name)

    def time(self, kernel):
        start, end = self.cupy.cuda.Event(), self.cupy.cuda.Event()
        self._launch(kernel)
        start.record()
        self._launch(kernel)
        end.record()
        end.synchronize()
        return self.cupy.cuda.get_elapsed_time(start, end) * 1e-3

    def result(self, kernel):
        self.out.fill(0)
        self._launch(kernel)
        return self.out.get()

    def binary(self, kernel):
        return self.cubin

    def _launch(self, kernel):
        grid = tuple(n // g for n, g in zip(self.work.size, self.work.group, strict=True))
        kernel(grid, self.work.group, (*self.scene, *self.args))


def as_cuda(source):
    """With libcu++ as the standard library, whose headers must come before the prelude's macros."""
    include = re.compile(r"^#include <(\w+)>$", re.MULTILINE)
    names = [name.replace("algorithm", "__algorithm_") for name in include.findall(source)]
    # No macro can do this: CUDA's own __global__ expands to the word global.
    source = re.sub(r"\b(kernel|global|local|restrict)\b", r"__\1", source)
    headers = "".join(f"#include <cuda/std/{name}>\n" for name in names if name != "new")
    prelude = Path(__file__).with_name("cuda_prelude.h").read_text()
    return headers + prelude + include.sub("", source).replace("std::", "cuda::std::")
