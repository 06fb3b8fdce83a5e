#include "vkfft_module.h"

#define VKFFT_BACKEND 3 /* OpenCL */
#include <vkFFT.h>

/* VkFFT keeps pointers to the handles and sizes that it is given. */
struct VkfftPlan {
    VkfftRequest request;
    pfUINT input_bytes, output_bytes;
    VkFFTApplication application;
};

static void set_shape(VkFFTConfiguration *config, const VkfftRequest *request) {
    size_t first = request->strided ? 1 : 0;
    config->FFTdim = first + request->rank;
    for (size_t axis = 0; axis < request->rank; axis++) config->size[first + axis] = request->lengths[axis];
    if (request->strided) {
        config->size[0] = request->batch;
        config->omitDimension[0] = 1;
    } else {
        config->numberBatches = request->batch;
    }
}

/* `buffer` is where VkFFT works. For real transforms it is the Hermitian side, in either direction. */
static void set_buffers(VkFFTConfiguration *config, VkfftPlan *plan) {
    VkfftRequest *request = &plan->request;
    int to_real = request->is_real && request->backward;
    config->buffer = to_real ? &request->input : &request->output;
    config->bufferSize = to_real ? &plan->input_bytes : &plan->output_bytes;
    if (request->input == request->output) return;

    config->isInputFormatted = 1;
    config->inverseReturnToInputBuffer = to_real;
    config->inputBuffer = to_real ? &request->output : &request->input;
    config->inputBufferSize = to_real ? &plan->output_bytes : &plan->input_bytes;
    if (!request->is_real) return;
    for (size_t axis = 0, rows = 1; axis < request->rank; axis++) {
        if (axis > 0) rows *= request->lengths[axis];
        config->inputBufferStride[axis] = rows * request->lengths[0];
        config->bufferStride[axis] = rows * (request->lengths[0] / 2 + 1);
    }
}

const char *vkfft_create(const VkfftRequest *request, VkfftPlan **result, size_t *scratch_bytes) {
    VkfftPlan *plan = calloc(1, sizeof *plan);
    if (!plan) return "out of host memory";
    plan->request = *request;
    plan->input_bytes = request->input_bytes;
    plan->output_bytes = request->output_bytes;

    VkFFTConfiguration config = {0};
    config.platform = &plan->request.platform;
    config.device = &plan->request.device;
    config.context = &plan->request.context;
    config.doublePrecision = request->is_double;
    config.performR2C = request->is_real;
    config.performDCT = request->cosine_type;
    config.makeForwardPlanOnly = !request->backward;
    config.makeInversePlanOnly = request->backward;
    set_shape(&config, request);
    set_buffers(&config, plan);

    VkFFTResult status = initializeVkFFT(&plan->application, config);
    if (status != VKFFT_SUCCESS) {
        free(plan);
        return getVkFFTErrorString(status);
    }
    const VkFFTConfiguration *chosen = &plan->application.configuration;
    *scratch_bytes = chosen->allocateTempBuffer ? chosen->tempBufferSize[0] : 0;
    *result = plan;
    return NULL;
}

const char *vkfft_enqueue(VkfftPlan *plan) {
    VkFFTLaunchParams launch = {0};
    launch.commandQueue = &plan->request.queue;
    VkFFTResult status = VkFFTAppend(&plan->application, plan->request.backward ? 1 : -1, &launch);
    return status == VKFFT_SUCCESS ? NULL : getVkFFTErrorString(status);
}

void vkfft_destroy(VkfftPlan *plan) {
    deleteVkFFT(&plan->application);
    free(plan);
}
