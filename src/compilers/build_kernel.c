/* Builds a file of OpenCL C on the first device, and prints the build log.
 * Usage: build_kernel FILE */
#include <CL/cl.h>
#include <stdio.h>

static char text[1 << 24];

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file || !fread(text, 1, sizeof text - 1, file) || !feof(file)) return puts("cannot read the file"), 2;

    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return puts("there is no device"), 2;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, (const char *[]){text}, NULL, NULL);
    cl_int status = clBuildProgram(program, 1, &device, "", NULL, NULL);
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL)) return 1;
    puts(text);
    return status != CL_SUCCESS;
}
