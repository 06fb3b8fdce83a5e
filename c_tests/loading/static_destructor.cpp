// Uses the library after main has returned, as early OpenCV, ArrayFire and VexCL do.
#include <cstring>

#include "check.h"
#include "job.h"

static TestDevice device;
static clfftPlanHandle plans[2];

// Constructed before the library's first use, so destroyed after all that it sets up.
static struct Owner {
    ~Owner() {
        CHECK_FFT(clfftSetPlanBatchSize(plans[0], 2));
        CHECK_FFT(clfftDestroyPlan(&plans[0]));
        CHECK_FFT(clfftTeardown());
        CHECK_FFT(clfftDestroyPlan(&plans[1]));
        CHECK_STATUS(clfftDestroyPlan(&plans[1]), CLFFT_INVALID_PLAN);
        CHECK(std::strlen(clfftxGetErrorMessage()) > 0);
        CHECK_FFT(clfftTeardown());
    }
} owner;

int main() {
    device = open_test_device();
    Job job = job_new(&device, complex_shape(16, 0, 0), 1);
    for (clfftPlanHandle &plan : plans) {
        CHECK_FFT(clfftCreateDefaultPlan(&plan, device.context, CLFFT_1D, job.shape.lengths));
        job_reset(&job, device.queue);
        CHECK_FFT(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, nullptr, nullptr, job.in, nullptr,
                                        nullptr));
        job_check(&job, device.queue);
    }
    // A message now, so that the thread's storage for it is destroyed before Owner.
    CHECK_STATUS(clfftSetPlanBatchSize(0, 1), CLFFT_INVALID_PLAN);
    job_free(&job);
}
