cmake_minimum_required(VERSION 3.20)
project(particles C)

execute_process(COMMAND cxx2cl --cmake-dir
  OUTPUT_VARIABLE cxx2cl_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(cxx2cl REQUIRED)
find_package(OpenCL REQUIRED)

cxx2cl_add_kernels(kernels SOURCES kernels/particles.clpp EMBED LAYOUT)

add_executable(particles host.c)
target_compile_features(particles PRIVATE c_std_11)
target_link_libraries(particles PRIVATE kernels OpenCL::OpenCL)
