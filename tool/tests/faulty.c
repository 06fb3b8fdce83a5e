/* Stands in front of the library, to show that the tool notices a wrong result and a crash. */
#include <clfftx.h>
#include <signal.h>

clfftStatus clfftEnqueueTransform(clfftPlanHandle plan, clfftDirection direction, cl_uint queueCount,
                                  cl_command_queue *queues, cl_uint waitCount, const cl_event *waits,
                                  cl_event *events, cl_mem *input, cl_mem *output, cl_mem temporary) {
    size_t length;
    clfftGetPlanLength(plan, CLFFT_1D, &length);
    if (length == 97) raise(SIGKILL);
    if (length == 83) clfftSetPlanScale(plan, direction, 1.00001f);
    if (length == 24) return CLFFT_SUCCESS;
    return clfftxEnqueueTransform(plan, direction, queueCount, queues, waitCount, waits, events, input, 0, output, 0,
                                  temporary);
}
