/* Runs kernels/particles.clpp. The build generates both of the quoted headers. */
#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif
#include <stdio.h>
#include <stdlib.h>

#include "particles.cl.h"
#include "particles_layout.h"

static void check(cl_int status, const char *what) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with OpenCL error %d\n", what, status);
        exit(1);
    }
}

int main(void) {
    cl_int status;
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "making a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "making a queue");

    const char *source = particles_source;
    cl_program program =
        clCreateProgramWithSource(context, 1, &source, &particles_source_size, &status);
    check(status, "loading the program");
    check(clBuildProgram(program, 1, &device, "-cl-std=CL1.2", NULL, NULL), "building");
    cl_kernel kernel = clCreateKernel(program, "advance", &status);
    check(status, "finding the kernel");

    Particle particles[] = {
        {.position = {0, 100, 0}, .velocity = {4, 0, 0}},
        {.position = {0, 100, 0}, .pinned = 1},
    };
    size_t count = sizeof particles / sizeof *particles;
    float dt = 0.5f;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof particles, particles, &status);
    check(status, "making a buffer");
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "passing the buffer");
    check(clSetKernelArg(kernel, 1, sizeof dt, &dt), "passing dt");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "launching");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof particles, particles, 0, NULL, NULL),
          "reading the result");

    for (size_t i = 0; i < count; i++)
        printf("particle %zu is at (%g, %g)\n", i, particles[i].position[0], particles[i].position[1]);

    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
