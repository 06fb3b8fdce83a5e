/* A forward transform of a cube of complex singles over the ranks, from slabs to slabs of the next axis, against
 * FFTW's, against its bare transfers and exchanges, and against the model.
 * Usage: mpi [--no-fftw] [--chunks COUNT] [LENGTH...]
 *        mpi --forecast
 * The contenders take turns. Each time is the median over the rounds of the slowest rank's. */
#include <clfftx_mpi.h>
#include <fftw3-mpi.h>
#include <math.h>
#include <string.h>

#define LIBRARY_MESSAGE clfftxMpiGetErrorMessage()
#include "check.h"
#include "device.h"
#include "model.h"

enum { ROUNDS = 15 };

static int rank, ranks, has_fftw = 1, is_cpu, chunks;
static TestDevice device;
static size_t bytes, sent_bytes;
static cl_mem input, output, pinned[2];
static char *staged[2];
static fftwf_complex *host[2];
static clfftxMpiPlan plan, returning_plan;
static clfftPlanHandle planes, columns;
static fftwf_plan fftw, returning_fftw;

static void on_buffers(void) { CHECK_FFT(clfftxMpiTransform(plan, CLFFT_FORWARD, device.queue, input, output)); }
static void on_host(void) { CHECK_FFT(clfftxMpiTransformHost(plan, CLFFT_FORWARD, host[0], host[1])); }
static void returning(void) { CHECK_FFT(clfftxMpiTransformHost(returning_plan, CLFFT_FORWARD, host[0], host[1])); }
static void by_fftw(void) { fftwf_execute(fftw); }
static void returning_by_fftw(void) { fftwf_execute(returning_fftw); }

static void locally(clfftPlanHandle local) {
    CHECK_CL(clfftEnqueueTransform(local, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, &input, &output, NULL));
    CHECK_CL(clFinish(device.queue));
}
static void first_work(void) { locally(planes); }
static void last_work(void) { locally(columns); }

static void download(size_t count, void *to) { read_buffer(&device, input, count, to); }
static void upload(size_t count, const void *from) {
    CHECK_CL(clEnqueueWriteBuffer(device.queue, output, CL_TRUE, 0, count, from, 0, NULL, NULL));
}
static void down(void) { download(sent_bytes, staged[0]); }
static void up(void) { upload(sent_bytes, staged[1]); }
static void ends_pinned(void) { upload(bytes, staged[1]), download(bytes, staged[0]); }
static void ends_pageable(void) { upload(bytes, host[0]), download(bytes, host[1]); }

/* On a GPU, a rank's own share stays on the device. */
static void all_to_all(size_t share) {
    int counts[ranks], starts[ranks];
    for (int other = 0; other < ranks; other++)
        counts[other] = other == rank && !is_cpu ? 0 : (int)share, starts[other] = other * (int)share;
    MPI_Alltoallv(staged[0], counts, starts, MPI_DOUBLE, staged[1], counts, starts, MPI_DOUBLE, MPI_COMM_WORLD);
}
static void across(void) { all_to_all(bytes / 8 / ranks); }
static void hundred_latencies(void) {
    for (int turn = 0; turn < 100; turn++) MPI_Allgather(staged[0], 3, MPI_BYTE, staged[1], 3, MPI_BYTE, MPI_COMM_WORLD), all_to_all(1);
}

enum { BUFFERS, HOST, RETURNING, FIRST, LAST, DOWN, ACROSS, UP, LATENCIES, PINNED, PAGEABLE, FFTW, RETURNING_FFTW, JOBS };
static void (*const JOB[JOBS])(void) = {on_buffers, on_host, returning, first_work, last_work, down, across, up,
                                        hundred_latencies, ends_pinned, ends_pageable, by_fftw, returning_by_fftw};

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(double *medians) {
    double times[JOBS][ROUNDS + 1] = {{0}};
    for (int round = 0; round <= ROUNDS; round++)
        for (int job = 0; job < (has_fftw ? JOBS : FFTW); job++) {
            MPI_Barrier(MPI_COMM_WORLD);
            double start = MPI_Wtime();
            JOB[job]();
            times[job][round] = MPI_Wtime() - start;
        }
    MPI_Allreduce(MPI_IN_PLACE, times, JOBS * (ROUNDS + 1), MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int job = 0; job < JOBS; job++) {
        qsort(times[job] + 1, ROUNDS, sizeof(double), ascending);
        medians[job] = 1e3 * times[job][1 + ROUNDS / 2];
    }
}

static clfftPlanHandle local_plan(size_t axis_count, const clfftxAxis *axes, clfftxAxis loop) {
    clfftPlanHandle local;
    CHECK_CL(clfftCreateDefaultPlan(&local, device.context, CLFFT_1D, &axes->length));
    CHECK_CL(clfftxSetPlanAxes(local, axis_count, axes) | clfftxSetPlanLoops(local, 1, &loop));
    CHECK_CL(clfftSetResultLocation(local, CLFFT_OUTOFPLACE));
    return local;
}

/* One wave, whose spectrum is a peak at (1, 2, 3). */
static void fill(size_t n, const clfftxBox *box) {
    for (size_t at = 0; at < bytes / 8; at++) {
        double angle = 2 * M_PI * ((at % n + 2 * (at / n % n) + 3 * (box->start[2] + at / n / n)) % n) / n;
        host[0][at][0] = (float)cos(angle), host[0][at][1] = (float)sin(angle);
    }
    CHECK_CL(clEnqueueWriteBuffer(device.queue, input, CL_TRUE, 0, bytes, host[0], 0, NULL, NULL));
}

static void check_peak(size_t n, const clfftxBox *box) {
    double squares = 0;
    for (size_t at = 0; at < bytes / 8; at++) {
        size_t y = box->start[1] + at / n % box->count[1], z = box->start[2] + at / n / box->count[1];
        double peak = at % n == 1 && y == 2 && z == 3 ? pow(n, 3) : 0;
        squares += pow(host[1][at][0] - peak, 2) + pow(host[1][at][1], 2);
    }
    CHECK(sqrt(squares) < 3.5e-7 * pow(n, 3));
}

static void prepare(size_t n) {
    clfftxMpiSettings settings = {.size = sizeof settings, .axisCount = 3, .lengths = {n, n, n},
                                  .precision = CLFFT_SINGLE, .chunkCount = chunks};
    clfftxBox from = {.size = sizeof from}, to = from;
    size_t slab = n / ranks, axis = sizeof(clfftxAxis);
    if (n < 4 || n % ranks) FAIL("the length must be a multiple of the ranks, and at least 4");
    bytes = 8 * n * n * slab, sent_bytes = bytes / ranks * (ranks - 1);
    CHECK_FFT(clfftxMpiGetBoxes(&settings, ranks, rank, &from, &to));
    CHECK_FFT(clfftxMpiCreatePlan(&plan, MPI_COMM_WORLD, device.queue, &settings, &from, &to));
    CHECK_FFT(clfftxMpiCreatePlan(&returning_plan, MPI_COMM_WORLD, device.queue, &settings, &from, &from));
    planes = local_plan(2, (clfftxAxis[]){{axis, n, 1, 1}, {axis, n, n, n}}, (clfftxAxis){axis, slab, n * n, n * n});
    columns = local_plan(1, &(clfftxAxis){axis, n, n * slab, n * slab}, (clfftxAxis){axis, n * slab, 1, 1});
    input = make_buffer(&device, bytes, NULL), output = make_buffer(&device, bytes, NULL);
    for (int side = 0; side < 2; side++) {
        cl_int status;
        host[side] = fftwf_alloc_complex(bytes / 8);
        pinned[side] = clCreateBuffer(device.context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
        staged[side] = clEnqueueMapBuffer(device.queue, pinned[side], CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                          NULL, NULL, &status);
        CHECK(host[side] && status == CL_SUCCESS);
        memset(staged[side], 0, bytes);
    }
    for (int returns = 0; has_fftw && returns < 2; returns++)
        *(returns ? &returning_fftw : &fftw) = fftwf_mpi_plan_dft_3d(
            n, n, n, host[0], host[1], MPI_COMM_WORLD, FFTW_FORWARD, FFTW_MEASURE | (returns ? 0 : FFTW_MPI_TRANSPOSED_OUT));
    fill(n, &from);
    on_host(), check_peak(n, &to);
    returning(), check_peak(n, &from);
    on_buffers(), read_buffer(&device, output, bytes, host[1]), check_peak(n, &to);
}

static void release(void) {
    CHECK_FFT(clfftxMpiDestroyPlan(&plan) | clfftxMpiDestroyPlan(&returning_plan));
    CHECK_CL(clfftDestroyPlan(&planes) | clfftDestroyPlan(&columns) | clReleaseMemObject(input) | clReleaseMemObject(output));
    for (int side = 0; side < 2; side++) {
        CHECK_CL(clEnqueueUnmapMemObject(device.queue, pinned[side], staged[side], 0, NULL, NULL));
        CHECK_CL(clReleaseMemObject(pinned[side]));
        fftwf_free(host[side]);
    }
    if (has_fftw) fftwf_destroy_plan(fftw), fftwf_destroy_plan(returning_fftw);
}

static void report(size_t n, const double *ms) {
    int count = chunks ? chunks : chunk_count(bytes, ranks);
    Stage first = {ms[FIRST], is_cpu ? 0 : ms[DOWN], ms[ACROSS], is_cpu ? 0 : ms[UP]};
    double bare = first.down + first.across + first.up;
    double model = stage_seconds(first, count, ms[LATENCIES] / 100, !is_cpu) + ms[LAST];
    printf("%zu^3 on %d ranks, %d chunks, in ms\n", n, ranks, count);
    printf("  parts: planes %.2f, down %.2f, across %.2f, up %.2f, columns %.2f, latency %.4f\n", first.work, first.down,
           first.across, first.up, ms[LAST], ms[LATENCIES] / 100);
    printf("  on buffers %.2f: %.2f times the bare %.2f, and %.2f times the model's %.2f\n", ms[BUFFERS],
           ms[BUFFERS] / bare, bare, ms[BUFFERS] / model, model);
    printf("  on the host %.2f, and back to the same slabs %.2f\n", ms[HOST], ms[RETURNING]);
    if (!is_cpu)
        printf("  on the host: %.2f times the bare %.2f from its own memory, and %.2f times the %.2f from pinned memory\n",
               ms[HOST] / (bare + ms[PAGEABLE]), bare + ms[PAGEABLE], ms[HOST] / (bare + ms[PINNED]), bare + ms[PINNED]);
    if (has_fftw)
        printf("  FFTW %.2f, and back to the same slabs %.2f: clfftx has %.2f and %.2f times its speed\n", ms[FFTW],
               ms[RETURNING_FFTW], ms[FFTW] / ms[HOST], ms[RETURNING_FFTW] / ms[RETURNING]);
    fflush(stdout);
}

static void run(size_t n) {
    double ms[JOBS];
    prepare(n);
    measure(ms);
    if (rank == 0) report(n, ms);
    release();
}

int main(int count, char **arguments) {
    cl_device_type type;
    int lengths = 0;
    if (count == 2 && strcmp(arguments[1], "--forecast") == 0) return print_forecast(), 0;
    MPI_Init(&count, &arguments);
    fftwf_mpi_init();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks < 2) FAIL("start it with mpirun, on 2 ranks or more");
    device = rank == 0 ? open_test_device() : open_device_silently();
    CHECK_CL(clGetDeviceInfo(device.id, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    is_cpu = !(type & CL_DEVICE_TYPE_GPU);
    for (int at = 1; at < count; at++) {
        if (strcmp(arguments[at], "--no-fftw") == 0) has_fftw = 0;
        else if (strcmp(arguments[at], "--chunks") == 0 && at + 1 < count) chunks = atoi(arguments[++at]);
        else run(strtoul(arguments[at], NULL, 10)), lengths++;
    }
    if (!lengths) run(256);
    close_test_device(&device);
    MPI_Finalize();
}
