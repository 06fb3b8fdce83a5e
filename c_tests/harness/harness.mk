# The C++ that the kernel tests and the benchmark share.

HARNESS_FLAGS = -DCL_TARGET_OPENCL_VERSION=120 -Iinclude -Ic_tests/support -Ic_tests/harness $(WARNINGS)
# The objects of the program in a folder.
harness_objects = $(patsubst %.cpp,build/objects/%.o,$(wildcard $(1)/*.cpp c_tests/harness/*.cpp)) build/objects/device.o

build/objects/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(CXXFLAGS) $(HARNESS_FLAGS) -MMD -MP -c $< -o $@

build/objects/device.o: c_tests/support/device.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(HARNESS_FLAGS) -MMD -MP -c $< -o $@

-include $(wildcard build/objects/*.d build/objects/bench/*.d build/objects/c_tests/*/*.d)
