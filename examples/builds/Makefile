CXX2CL ?= cxx2cl
LDLIBS ?= -lOpenCL

build/particles: host.c build/particles.cl.h build/particles_layout.h
	$(CC) -std=c11 $(CFLAGS) -Ibuild $< -o $@ $(LDLIBS)

build/%.cl.h: kernels/%.clpp
	@mkdir -p build
	$(CXX2CL) $< -o $@ --embed $*_source -MMD -MP

build/%_layout.h: kernels/%.clpp build/%.cl.h
	$(CXX2CL) layout $< -o $@

-include $(wildcard build/*.d)
