/* Stands for a copy of clFFT inside a program's shared library. It transforms nothing, so the answer shows who
 * gave it. As in clFFT, some of its functions call others. */
#include <clFFT.h>

enum { OWN_HANDLE = 1000000 };

clfftStatus clfftCreateDefaultPlan(clfftPlanHandle *plan, cl_context context, clfftDim dim, const size_t *lengths) {
    (void)context, (void)dim, (void)lengths;
    *plan = OWN_HANDLE;
    return clfftSetPlanScale(*plan, CLFFT_FORWARD, 1);
}

clfftStatus clfftSetPlanScale(clfftPlanHandle plan, clfftDirection direction, cl_float scale) {
    (void)direction, (void)scale;
    return plan == OWN_HANDLE ? CLFFT_SUCCESS : CLFFT_INVALID_PLAN;
}

clfftStatus clfftEnqueueTransform(clfftPlanHandle plan, clfftDirection direction, cl_uint queueCount,
                                  cl_command_queue *queues, cl_uint waitCount, const cl_event *waits,
                                  cl_event *events, cl_mem *input, cl_mem *output, cl_mem temporary) {
    (void)queueCount, (void)queues, (void)waitCount, (void)waits, (void)events, (void)input, (void)output;
    (void)temporary;
    return clfftSetPlanScale(plan, direction, 1);
}
