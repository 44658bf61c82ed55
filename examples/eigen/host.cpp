// Runs tumble.clpp, then runs the same C++ here, and compares the two.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <iostream>

#include "body.h"
#include "tumble.cl.h"

int main() try {
    const int steps = 100;
    const float dt = 0.01f;
    std::vector<Body> here = thrown_bricks(64), there = here;

    cl::Program program(std::string(tumble_source, tumble_source_size));
    program.build("-cl-std=CL1.2");
    cl::KernelFunctor<cl::Buffer, int, float> tumble(program, "tumble");
    cl::Buffer buffer(there.begin(), there.end(), /* readOnly = */ false);
    tumble(cl::EnqueueArgs(there.size()), buffer, steps, dt);
    cl::copy(buffer, there.begin(), there.end());

    for (size_t i = 0; i < here.size(); ++i) {
        for (int step = 0; step < steps; ++step) here[i].advance(dt);
        if (!here[i].position.isApprox(there[i].position, 1e-3f) ||
            !here[i].orientation.isApprox(there[i].orientation, 1e-3f)) {
            std::cerr << "body " << i << " is " << there[i] << ", and should be " << here[i] << "\n";
            return 1;
        }
    }
    std::cout << "the last body is " << there.back() << "\n";
    std::cout << "all " << there.size() << " agree with the host\n";
} catch (const cl::Error& error) {
    std::cerr << error.what() << " failed with OpenCL error " << error.err() << "\n";
    return 1;
}
