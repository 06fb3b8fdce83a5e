/* Verification on a driver that miscompiles chosen kernels. */
#include "miscompile.h"

static const char PROFILE[] = "gpu,group=32,local=4096,assembly=0";

static char *first_kernel_is_wrong(const char *source) {
    return spy->compiles == 1 ? with_wrong_scale(source) : NULL;
}

static Shape rows(size_t batch) {
    Shape shape = shape_between(CLFFT_COMPLEX_INTERLEAVED, CLFFT_COMPLEX_INTERLEAVED, 4, 0, 0);
    shape.batch = batch;
    return shape;
}

static clfftPlanHandle verified_plan(Shape shape) {
    clfftPlanHandle plan = make_plan(device.context, shape);
    CHECK_FFT(clfftxSetPlanVerification(plan, CL_TRUE));
    return plan;
}

static clfftxVerdict verdict(clfftPlanHandle plan) {
    clfftxVerdict found;
    CHECK_FFT(clfftxGetPlanVerdict(plan, &found));
    return found;
}

static void check_replaced(clfftPlanHandle plan, Shape shape, const char *flaw) {
    CHECK_EQ(verdict(plan), CLFFTX_MATCHES_HOST);
    CHECK(plan_says(plan, "origin: a plainer form") && file_has("log", flaw));
    check_plan(plan, shape);
}

static void wrong_kernel_is_replaced_while_the_callers_queue_is_blocked(void) {
    setenv("CLFFTX_VERIFY", "1", 1);
    start_miscompiling(PROFILE, first_kernel_is_wrong);
    cl_event gate = new_gate();
    CHECK_CL(clEnqueueBarrierWithWaitList(device.queue, 1, &gate, NULL));
    clfftPlanHandle plan = make_plan(device.context, rows(100));
    CHECK_FFT(bake(plan));
    open_gate(gate);
    check_replaced(plan, rows(100), "wrong on this driver: its relative error is 1.0e-4");

    /* What has been found is remembered. */
    long commands = spy->commands;
    clfftPlanHandle twin = make_plan(device.context, rows(100));
    CHECK_FFT(bake(twin));
    CHECK(spy->commands == commands && verdict(twin) == CLFFTX_MATCHES_HOST);
    CHECK_FFT(clfftDestroyPlan(&plan));
    CHECK_FFT(clfftDestroyPlan(&twin));
    check_nothing_held();
}

static void no_right_form_gives_a_status_and_touches_nothing(void) {
    start_miscompiling("gpu,group=4,local=1024,assembly=0", with_wrong_scale);
    clfftPlanHandle plan = verified_plan(rows(100));
    Job job = job_new(&device, rows(100), 1);
    CHECK_REFUSED(bake(plan), CLFFTX_WRONG_RESULT, "forms of the plan wrongly");
    CHECK_STATUS(enqueue_job(plan, &job, device.queue, NULL, NULL), CLFFTX_WRONG_RESULT);
    job_check_untouched(&job, device.queue);
    job_free(&job);
}

static void option_checks_a_plan_that_was_baked_without_it(void) {
    start_miscompiling(PROFILE, first_kernel_is_wrong);
    clfftPlanHandle plan = make_plan(device.context, rows(100)), copy;
    CHECK_FFT(bake(plan));
    CHECK(verdict(plan) == CLFFTX_UNCHECKED && spy->commands == 0);
    CHECK_FFT(clfftxSetPlanVerification(plan, CL_TRUE));
    CHECK_FFT(bake(plan));
    check_replaced(plan, rows(100), "relative error");
    cl_bool is_on = CL_FALSE;
    CHECK_FFT(clfftCopyPlan(&copy, device.context, plan));
    CHECK_FFT(clfftxGetPlanVerification(copy, &is_on));
    CHECK(is_on);
    CHECK_REFUSED(clfftxGetPlanVerdict(plan, NULL), CLFFT_INVALID_HOST_PTR, "NULL");
}

static char *later_groups_are_wrong(const char *source) {
    if (spy->compiles > 1) return NULL;
    return replaced(source, "const real scale = ", "const real scale = (get_group_id(0) ? 2 : 1) * ");
}

static void grown_batch_is_checked_again(void) {
    start_miscompiling(PROFILE, later_groups_are_wrong);
    clfftPlanHandle plan = verified_plan(rows(1));
    CHECK_FFT(bake(plan));
    CHECK(plan_says(plan, "origin: the planner's estimate"));
    CHECK_FFT(clfftSetPlanBatchSize(plan, 200));
    CHECK_FFT(bake(plan));
    check_replaced(plan, rows(200), "relative error");
}

static char *last_group_overruns(const char *source) {
    return spy->compiles > 1 ? NULL : replaced(source, "const ulong batch_count = ", "const ulong batch_count = 1 + ");
}

static void write_beyond_the_output_is_found(void) {
    start_miscompiling(PROFILE, last_group_overruns);
    clfftPlanHandle plan = verified_plan(rows(101));
    CHECK_FFT(bake(plan));
    check_replaced(plan, rows(101), "writes outside its output");
}

/* Too many points for the host. */
static clfftPlanHandle huge_plan(void) {
    clfftPlanHandle plan = verified_plan(complex_shape(4, 0, 0));
    size_t count = (1 << 22) + 1;
    clfftxAxis loops[] = {{sizeof *loops, count, 4, 4}, {sizeof *loops, 1, 4 * count, 4 * count}};
    CHECK_FFT(clfftxSetPlanLoops(plan, 2, loops));
    return plan;
}

static void huge_plan_is_outvoted_by_other_kernels(void) {
    start_miscompiling("group=32,assembly=0", first_kernel_is_wrong);
    clfftPlanHandle plan = huge_plan();
    CHECK_FFT(bake(plan));
    CHECK(verdict(plan) == CLFFTX_MATCHES_OTHER_KERNELS && plan_says(plan, "origin: a plainer form"));
}

static void kernels_that_are_wrong_alike_do_not_vouch_for_each_other(void) {
    start_miscompiling("local=2048,group=4,assembly=0", with_wrong_scale);
    CHECK_REFUSED(bake(huge_plan()), CLFFTX_WRONG_RESULT, "even a short transform fails");
}

static char *first_energies_are_wrong(const char *source) {
    static atomic_int count;
    const char *store = "put_real(float, energies";
    return strstr(source, store) && count++ == 0 ? replaced(source, store, "if (0) put_real(float, energies") : NULL;
}

static void wrong_energies_are_found(void) {
    start_miscompiling(PROFILE, first_energies_are_wrong);
    clfftPlanHandle plan = verified_plan(rows(100));
    clfftxConvolution weights = {.size = sizeof weights, .spectra = make_buffer(&device, 32, NULL)};
    CHECK_FFT(clfftxSetPlanConvolution(plan, &weights));
    CHECK_FFT(clfftxSetPlanEnergies(plan, make_buffer(&device, 4096, NULL)));
    CHECK_FFT(bake(plan));
    CHECK(verdict(plan) == CLFFTX_MATCHES_OTHER_KERNELS && file_has("log", "in the energies"));
}

static void short_plan_with_energies_is_checked(void) {
    start_miscompiling("", NULL);
    Shape shape = shape_between(CLFFT_COMPLEX_INTERLEAVED, CLFFT_COMPLEX_INTERLEAVED, 64, 0, 0);
    clfftPlanHandle plan = verified_plan(shape);
    clfftxConvolution weights = {.size = sizeof weights, .spectra = make_buffer(&device, 512, NULL)};
    CHECK_FFT(clfftxSetPlanConvolution(plan, &weights));
    CHECK_FFT(clfftxSetPlanEnergies(plan, make_buffer(&device, 4096, NULL)));
    CHECK_FFT(bake(plan));
    CHECK(verdict(plan) == CLFFTX_MATCHES_OTHER_KERNELS);
}

static cl_int forbid_buffers(const char *call) {
    return strcmp(call, "clCreateBuffer") == 0 ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
}

static void plan_without_room_for_a_trial_works_and_says_so(void) {
    start_miscompiling(PROFILE, NULL);
    spy->before = forbid_buffers;
    clfftPlanHandle plan = verified_plan(rows(100));
    CHECK_FFT(bake(plan));
    CHECK(verdict(plan) == CLFFTX_UNCHECKED && file_has("log", "verified: no, it cannot be tried"));
    check_plan(plan, rows(100));
}

MAIN(CASE(wrong_kernel_is_replaced_while_the_callers_queue_is_blocked),
     CASE(no_right_form_gives_a_status_and_touches_nothing), CASE(option_checks_a_plan_that_was_baked_without_it),
     CASE(grown_batch_is_checked_again), CASE(write_beyond_the_output_is_found),
     CASE(huge_plan_is_outvoted_by_other_kernels), CASE(kernels_that_are_wrong_alike_do_not_vouch_for_each_other),
     CASE(wrong_energies_are_found), CASE(short_plan_with_energies_is_checked),
     CASE(plan_without_room_for_a_trial_works_and_says_so))
