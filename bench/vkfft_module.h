/* VkFFT is header-only and slow to compile, so it sits in a module of its own behind this interface. */
#ifndef BENCH_VKFFT_MODULE_H
#define BENCH_VKFFT_MODULE_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem input, output; /* the same buffer in place */
    size_t input_bytes, output_bytes;
    size_t rank, lengths[3], batch;
    int is_double, is_real, backward;
    int strided;     /* the batch is the contiguous axis */
    int cosine_type; /* 0 for the DFT */
} VkfftRequest;

typedef struct VkfftPlan VkfftPlan;

/* Both return NULL, or the name of VkFFT's error. */
const char *vkfft_create(const VkfftRequest *request, VkfftPlan **plan, size_t *scratch_bytes);
const char *vkfft_enqueue(VkfftPlan *plan);
void vkfft_destroy(VkfftPlan *plan);

#ifdef __cplusplus
}
#endif

#endif
