#include "fixture.h"

TestDevice device;

void open_device(void) { device = open_test_device(); }

void avoid_retries(void) { setenv("CLFFTX_DEVICE_PROFILE", "group=32,assembly=0", 1); }

cl_command_queue new_queue(cl_command_queue_properties properties) {
    cl_int status;
    cl_command_queue queue = clCreateCommandQueue(device.context, device.id, properties, &status);
    CHECK_CL(status);
    return queue;
}

cl_event new_gate(void) {
    cl_int status;
    cl_event gate = clCreateUserEvent(device.context, &status);
    CHECK_CL(status);
    return gate;
}

void open_gate(cl_event gate) {
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_CL(clReleaseEvent(gate));
}

void apply_shape(clfftPlanHandle plan, Shape shape) {
    CHECK_FFT(clfftSetPlanPrecision(plan, shape.precision));
    CHECK_FFT(clfftSetResultLocation(plan, shape.location));
    CHECK_FFT(clfftSetLayout(plan, shape.in.layout, shape.out.layout));
    CHECK_FFT(clfftSetPlanBatchSize(plan, shape.batch));
    CHECK_FFT(clfftSetPlanInStride(plan, shape.dim, shape.in.strides));
    CHECK_FFT(clfftSetPlanOutStride(plan, shape.dim, shape.out.strides));
    CHECK_FFT(clfftSetPlanDistance(plan, shape.in.distance, shape.out.distance));
    if (shape.scale) CHECK_FFT(clfftSetPlanScale(plan, shape.direction, (float)shape.scale));
}

clfftPlanHandle make_plan(cl_context context, Shape shape) {
    clfftPlanHandle plan;
    CHECK_FFT(clfftCreateDefaultPlan(&plan, context, shape.dim, shape.lengths));
    apply_shape(plan, shape);
    return plan;
}

clfftStatus bake(clfftPlanHandle plan) { return clfftBakePlan(plan, 1, &device.queue, NULL, NULL); }

size_t temporary_bytes(clfftPlanHandle plan) {
    size_t bytes;
    CHECK_FFT(clfftGetTmpBufSize(plan, &bytes));
    return bytes;
}

clfftStatus enqueue_job(clfftPlanHandle plan, Job *job, cl_command_queue queue, cl_event after, cl_event *done) {
    return clfftEnqueueTransform(plan, job->shape.direction, 1, &queue, after ? 1 : 0, after ? &after : NULL, done,
                                 job->in, job->out, NULL);
}

void run_job(clfftPlanHandle plan, Job *job, cl_command_queue queue) {
    job_reset(job, queue);
    CHECK_FFT(enqueue_job(plan, job, queue, NULL, NULL));
    job_check(job, queue);
}

void check_plan(clfftPlanHandle plan, Shape shape) {
    Job job = job_new(&device, shape, 1);
    run_job(plan, &job, device.queue);
    job_free(&job);
}

void check_shape(Shape shape) {
    clfftPlanHandle plan = make_plan(device.context, shape);
    check_plan(plan, shape);
    CHECK_FFT(clfftDestroyPlan(&plan));
}

void find_two_devices(cl_device_id ids[2]) {
    cl_uint count;
    setenv("CLFFTX_TEST_DEVICE", "Portable Computing Language", 1);
    setenv("POCL_DEVICES", "pthread basic cpu cpu-minimal", 1); /* the old names and the new */
    open_device();
    close_test_device(&device);
    CHECK_CL(clGetDeviceIDs(device.platform, CL_DEVICE_TYPE_ALL, 2, ids, &count));
    CHECK(count >= 2);
}
