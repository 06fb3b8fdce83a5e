/* Whatever is wrong on one rank, all get the same error, nobody hangs, and the plan goes on working. For 3 ranks. */
#include <string.h>

#include "spy.h"
#include "world.h"

enum { CULPRIT = 1, ROOM = 4096 };

static Case right;
static int passed;
static long calls_left;

static int is_same_everywhere(clfftStatus status) {
    char own[1024] = "", all[MOST_RANKS][sizeof own];
    snprintf(own, sizeof own, "%d %s", status, status ? clfftxMpiGetErrorMessage() : "");
    MPI_Allgather(own, sizeof own, MPI_CHAR, all, sizeof own, MPI_CHAR, MPI_COMM_WORLD);
    for (int other = 0; other < rank_count; other++)
        if (strcmp(own, all[other])) FAIL("rank %d has \"%s\", but rank %d \"%s\"", rank, own, other, all[other]);
    return 1;
}

static void expect(clfftStatus status, clfftStatus wanted, const char *text) {
    if (status != wanted || !strstr(clfftxMpiGetErrorMessage(), text))
        FAIL("wanted %d and \"%s\", but got %d and \"%s\"", wanted, text, status, clfftxMpiGetErrorMessage());
    passed += is_same_everywhere(status);
}

static clfftStatus create(clfftxMpiPlan *plan, const Case *own) {
    return clfftxMpiCreatePlan(plan, MPI_COMM_WORLD, device.queue, &own->settings, &own->boxes[0], &own->boxes[1]);
}

/* The culprit makes the change to `own`. */
#define REFUSED(change, status, text)                  \
    do {                                               \
        Case own = right;                              \
        clfftxMpiPlan plan = (clfftxMpiPlan)&own;      \
        if (rank == CULPRIT) change;                   \
        expect(create(&plan, &own), status, text);     \
        CHECK(!plan);                                  \
    } while (0)

static void bad_plans(void) {
    const clfftStatus invalid = CLFFT_INVALID_ARG_VALUE;
    REFUSED(own.boxes[SIGNAL].start[1]--, invalid, "overlap");
    REFUSED(own.boxes[SPECTRUM].count[0]--, invalid, "gap");
    REFUSED(own.boxes[SIGNAL].count[0]++, invalid, "beyond the array");
    REFUSED(own.boxes[SIGNAL].start[0] = (size_t)-2, invalid, "box");
    REFUSED(own.boxes[SIGNAL].size = 8, invalid, "rank 1: the size field of the input box");
    REFUSED(own.settings.lengths[1]++, invalid, "differ in the lengths");
    REFUSED(own.settings.axisCount--, invalid, "differ in the lengths");
    REFUSED(own.settings.precision = CLFFT_DOUBLE, invalid, "rank 0 has single, and rank 1 has double");
    REFUSED(own.settings.kinds[1] = CLFFTX_DST4, invalid, "differ in the kinds");
    REFUSED(own.settings.options = CLFFTX_MPI_REAL, invalid, "differ in the data");
    REFUSED(own.settings.options = CLFFTX_MPI_IN_PLACE, invalid, "differ in being in place");
    REFUSED(own.settings.options = CLFFTX_ORTHONORMAL, invalid, "differ in being orthonormal");
    REFUSED(own.settings.batchSize = 2, invalid, "differ in the batch");
    REFUSED(own.settings.backwardScale = 2, invalid, "differ in the backward scale");
    REFUSED(own.settings.chunkCount++, invalid, "differ in the chunks");
    REFUSED(own.settings.messageBytes = 64, invalid, "differ in the bytes of a message");
    REFUSED(own.settings.chunkCount = 5000, invalid, "rank 1: 5000 chunks");
    REFUSED(own.settings.lengths[0] = 0, invalid, "rank 1: axis 0 has length 0");
    REFUSED(own.settings.axisCount = 9, invalid, "rank 1: 9 axes");
    REFUSED(own.settings.kinds[0] = (clfftxKind)-1, invalid, "rank 1: -1 is no kind");
    REFUSED(own.settings.options = CLFFTX_SUM_BATCH, invalid, "rank 1: the options");

    clfftxMpiPlan plan;
    const clfftxBox *input = &right.boxes[0], *output = &right.boxes[1];
    expect(create(rank == CULPRIT ? NULL : &plan, &right), CLFFT_INVALID_HOST_PTR, "rank 1: the place for the plan");
    expect(clfftxMpiCreatePlan(&plan, MPI_COMM_WORLD, NULL, rank == 2 ? NULL : &right.settings, input, output),
           CLFFT_INVALID_HOST_PTR, "rank 2: the settings");
    expect(clfftxMpiCreatePlan(&plan, MPI_COMM_NULL, NULL, &right.settings, input, output), invalid, "communicator");
    setenv("CLFFTX_DEVICE", "no such device", 1);
    expect(clfftxMpiCreatePlan(&plan, MPI_COMM_WORLD, rank == CULPRIT ? NULL : device.queue, &right.settings, input, output),
           CLFFT_DEVICE_NOT_FOUND, "rank 1: no device matches");
    expect(clfftxMpiGetBoxes(&right.settings, 3, 3, &(clfftxBox){0}, &(clfftxBox){0}), invalid, "no rank 3");
}

static void bad_transforms(clfftxMpiPlan plan) {
    static char input[ROOM], output[ROOM], zeros[ROOM];
    int is_bad = rank == CULPRIT;
    cl_mem source = make_buffer(&device, ROOM, NULL), target = make_buffer(&device, ROOM, NULL);
    cl_mem small = make_buffer(&device, 8, NULL);
    fill_box(&right, SIGNAL, input);
    expect(clfftxMpiTransformHost(plan, is_bad ? CLFFT_BACKWARD : CLFFT_FORWARD, input, output), CLFFT_INVALID_OPERATION,
           "rank 0 transforms forward, but rank 1 backward");
    expect(clfftxMpiTransformHost(plan, is_bad ? ENDDIRECTION : CLFFT_BACKWARD, input, output), CLFFT_INVALID_ARG_VALUE,
           "rank 1: 2 is no direction");
    expect(clfftxMpiTransformHost(plan, CLFFT_FORWARD, is_bad ? NULL : input, output), CLFFT_INVALID_HOST_PTR,
           "rank 1: the input is NULL");
    expect(clfftxMpiTransformHost(plan, CLFFT_FORWARD, input, is_bad ? input : output), CLFFT_INVALID_MEM_OBJECT,
           "rank 1: the input is the output");
    expect(clfftxMpiTransformHost(plan, CLFFT_FORWARD, input, is_bad ? input + 8 : output), CLFFT_INVALID_MEM_OBJECT,
           "rank 1: the input overlaps the output");
    CHECK(memcmp(output, zeros, ROOM) == 0);
    expect(clfftxMpiTransform(plan, CLFFT_FORWARD, device.queue, source, is_bad ? small : target),
           CLFFT_INVALID_BUFFER_SIZE, "rank 1: the output buffer");
    expect(clfftxMpiTransform(plan, CLFFT_FORWARD, device.queue, source, is_bad ? source : target),
           CLFFT_INVALID_MEM_OBJECT, "rank 1: the input overlaps the output");
    expect(clfftxMpiTransform(plan, CLFFT_FORWARD, is_bad ? NULL : device.queue, source, target),
           CLFFT_INVALID_COMMAND_QUEUE, "rank 1: a queue is NULL");
    expect(clfftxMpiTransform(plan, CLFFT_FORWARD, device.queue, NULL, target), CLFFT_INVALID_MEM_OBJECT, "NULL");
    expect(clfftxMpiTransformHost(NULL, CLFFT_FORWARD, input, output), CLFFT_INVALID_PLAN, "the plan is NULL");
    check_plan(&right, plan, 1);
    CHECK_CL(clReleaseMemObject(source) | clReleaseMemObject(target) | clReleaseMemObject(small));
}

static cl_int fail_one_call(const char *call) {
    (void)call;
    return calls_left-- == 0 ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

/* Fails the culprit's first call of OpenCL, then its second, and so on. A call that succeeds must be right. */
static void fail_each_call(clfftxMpiPlan plan) {
    static char input[ROOM], output[ROOM];
    int failures = 0;
    fill_box(&right, SIGNAL, input);
    for (long call = 0, was_reached = 1; was_reached; call++) {
        clfftxMpiPlan made = NULL;
        memset(output, 0, ROOM);
        calls_left = call, spy->before = rank == CULPRIT ? fail_one_call : NULL;
        clfftStatus status = plan ? clfftxMpiTransformHost(plan, CLFFT_FORWARD, input, output) : create(&made, &right);
        spy->before = NULL, was_reached = calls_left < 0;
        MPI_Bcast(&was_reached, 1, MPI_LONG, CULPRIT, MPI_COMM_WORLD);
        failures += is_same_everywhere(status) && status;
        if (status) CHECK(strstr(clfftxMpiGetErrorMessage(), "rank 1: "));
        if (status && !plan) continue;
        if (status || made) CHECK_FFT(clfftxMpiTransformHost(made ? made : plan, CLFFT_FORWARD, input, output));
        check_box(&right, SPECTRUM, output);
        if (made) CHECK_FFT(clfftxMpiDestroyPlan(&made));
    }
    if (rank == 0) printf("%d failures of the driver, %s\n", failures, plan ? "in a transform" : "at planning");
    CHECK(failures > 20);
    passed++;
}

/* The plan's messages are its own, and it outlives the caller's communicator. */
static void own_communicator(void) {
    MPI_Comm callers;
    MPI_Request request;
    clfftxMpiPlan plan;
    int word = 0;
    char text[400];
    size_t needed;
    MPI_Comm_dup(MPI_COMM_WORLD, &callers);
    MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, callers, &request);
    CHECK_FFT(clfftxMpiCreatePlan(&plan, callers, device.queue, &right.settings, &right.boxes[0], &right.boxes[1]));
    MPI_Send(&rank, 1, MPI_INT, rank, 0, callers);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(word, rank);
    MPI_Comm_free(&callers);
    check_plan(&right, plan, 1);
    CHECK_FFT(clfftxMpiDescribePlan(plan, sizeof text, text, &needed));
    CHECK(strstr(text, "exchange in 3 chunks") && strstr(text, "pinned") && needed == strlen(text) + 1);
    for (int turn = 0; turn < rank_count; turn++, MPI_Barrier(MPI_COMM_WORLD))
        if (turn == rank) CHECK_FFT(clfftxMpiDestroyPlan(&plan));
    passed++;
}

int main(void) {
    clfftxMpiPlan plan = NULL, unmade;
    start_spy();
    right = make_case((clfftxMpiSettings){.precision = CLFFT_SINGLE, .axisCount = 2, .lengths = {9, 9}, .chunkCount = 3});
    CHECK_STATUS(create(&unmade, &right), CLFFT_INVALID_OPERATION);
    start_world();
    CHECK_EQ(rank_count, 3);
    set_grid(&right, SIGNAL, NULL);
    set_grid(&right, SPECTRUM, NULL);
    bad_plans();
    for (int is_portable = 0; is_portable <= 1; is_portable++) {
        set_portable(is_portable);
        if (plan) CHECK_FFT(clfftxMpiDestroyPlan(&plan));
        plan = make_plan(&right, device.queue);
        bad_transforms(plan);
        fail_each_call(plan);
    }
    fail_each_call(NULL);
    own_communicator();
    end_world(passed);

    static char data[2][ROOM];
    CHECK_STATUS(clfftxMpiTransformHost(plan, CLFFT_FORWARD, data[0], data[1]), CLFFT_INVALID_OPERATION);
    CHECK_STATUS(create(&unmade, &right), CLFFT_INVALID_OPERATION);
    CHECK_FFT(clfftxMpiDestroyPlan(&plan));
    CHECK_STATUS(clfftxMpiDestroyPlan(&plan), CLFFT_INVALID_PLAN);
}
