/* A user's program. It transforms 17 points, which clFFT refuses, so that only clfftx can pass. */
#include <clFFT.h>

#define LIBRARY_MESSAGE ""
#include "check.h"
#include "device.h"

int main(void) {
    enum { POINTS = 17 };
    float data[POINTS][2];
    size_t length = POINTS;
    clfftPlanHandle plan;
    for (int i = 0; i < POINTS; i++) data[i][0] = 1, data[i][1] = 0;
    TestDevice device = open_test_device();
    cl_mem buffer = make_buffer(&device, sizeof data, data);
    CHECK_FFT(clfftCreateDefaultPlan(&plan, device.context, CLFFT_1D, &length));
    CHECK_FFT(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, &buffer, NULL, NULL));
    read_buffer(&device, buffer, sizeof data, data);
    printf("Bin 0 is %.3f.\n", data[0][0]);
    for (int i = 1; i < POINTS; i++) CHECK(data[i][0] * data[i][0] + data[i][1] * data[i][1] < 1e-10);
    return 0;
}
