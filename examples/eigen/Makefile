CXX2CL ?= cxx2cl
LDLIBS ?= -lOpenCL
EIGEN ?= $(patsubst -I%,%,$(shell pkg-config --cflags eigen3))

build/tumble: host.cpp body.h build/tumble.cl.h
	$(CXX) -std=c++17 $(CXXFLAGS) -isystem $(EIGEN) -Ibuild $< -o $@ $(LDLIBS)

build/tumble.cl.h: tumble.clpp body.h
	@mkdir -p build
	$(CXX2CL) $< -isystem $(EIGEN) -o $@ --embed tumble_source
