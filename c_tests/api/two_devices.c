/* Several devices in one context. Always on PoCL, which can pose as two. */
#include "fixture.h"

static void a_plan_for_each_device(void) {
    cl_device_id ids[2];
    cl_command_queue queues[2];
    clfftPlanHandle plans[2];
    find_two_devices(ids);
    CHECK((device.context = clCreateContext(NULL, 2, ids, NULL, NULL, NULL)));

    Job job = job_new(&device, shape_needing_scratch(), 1);
    for (int d = 0; d < 2; d++) {
        device.id = ids[d];
        device.queue = queues[d] = new_queue(0);
        plans[d] = make_plan(device.context, job.shape);
        CHECK_FFT(bake(plans[d]));
    }
    for (int d = 0; d < 2; d++) {
        CHECK_REFUSED(enqueue_job(plans[d], &job, queues[!d], NULL, NULL), CLFFT_DEVICE_MISMATCH, "device");
        run_job(plans[d], &job, queues[d]);
    }

    /* Baking again moves a plan to the other device. */
    CHECK_FFT(clfftBakePlan(plans[1], 2, queues, NULL, NULL));
    cl_event done[2] = {NULL, NULL};
    job_reset(&job, queues[0]);
    CHECK_FFT(clfftEnqueueTransform(plans[1], CLFFT_FORWARD, 2, queues, 0, NULL, done, job.in, NULL, NULL));
    CHECK_CL(clWaitForEvents(1, &done[1]));
    job_check(&job, queues[1]);
    for (int d = 0; d < 2; d++) CHECK_CL(clReleaseEvent(done[d]));
    job_free(&job);
}

MAIN(CASE(a_plan_for_each_device))
