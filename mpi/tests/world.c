#include "world.h"

#include <math.h>
#include <string.h>

enum { GUARD_BYTES = 64, UNTOUCHED = 0xA5 };

int rank, rank_count;
TestDevice device;

void start_world(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    CHECK(rank_count <= MOST_RANKS);
    device = rank == 0 ? open_test_device() : open_device_silently();
    setenv("CLFFTX_DEVICE", device.name, 1);
}

void end_world(int passed) {
    close_test_device(&device);
    MPI_Finalize();
    CHECK(passed > 0);
    if (rank == 0) printf("%d checks hold on %d ranks.\n", passed, rank_count);
}

/* ---- The right answer ---- */

/* What element j of n adds to bin k. */
static long double complex weight(clfftxKind kind, long double j, long double k, long double n) {
    switch (kind) {
    case CLFFTX_DCT1: return (j == 0 || j == n - 1 ? 1 : 2) * cosl(M_PIl * j * k / (n - 1));
    case CLFFTX_DCT2: return 2 * cosl(M_PIl * (j + 0.5L) * k / n);
    case CLFFTX_DCT3: return (j == 0 ? 1 : 2) * cosl(M_PIl * j * (k + 0.5L) / n);
    case CLFFTX_DCT4: return 2 * cosl(M_PIl * (j + 0.5L) * (k + 0.5L) / n);
    case CLFFTX_DST1: return 2 * sinl(M_PIl * (j + 1) * (k + 1) / (n + 1));
    case CLFFTX_DST2: return 2 * sinl(M_PIl * (j + 0.5L) * (k + 1) / n);
    case CLFFTX_DST3: return (j == n - 1 ? 1 : 2) * sinl(M_PIl * (j + 1) * (k + 0.5L) / n);
    case CLFFTX_DST4: return 2 * sinl(M_PIl * (j + 0.5L) * (k + 0.5L) / n);
    default: return cexpl(-2 * I * M_PIl * j * k / n);
    }
}

/* Keeps the first `bins` of the axis. */
static Whole transformed(Whole from, size_t axis, clfftxKind kind, size_t bins) {
    Whole to = from;
    size_t length = from.extents[axis], inner = 1;
    for (size_t dim = 0; dim < axis; dim++) inner *= from.extents[dim];
    to.extents[axis] = bins;
    to.count = from.count / length * bins;
    to.values = calloc(to.count, sizeof *to.values);
    for (size_t k = 0; k < bins; k++)
        for (size_t j = 0; j < length; j++) {
            long double complex factor = weight(kind, j, k, length);
            for (size_t line = 0; line < from.count / length; line++)
                to.values[(line / inner * bins + k) * inner + line % inner] +=
                    factor * from.values[(line / inner * length + j) * inner + line % inner];
        }
    return to;
}

Case make_case(clfftxMpiSettings settings) {
    settings.size = sizeof settings;
    int is_real = (settings.options & CLFFTX_MPI_REAL) != 0;
    Whole signal = {{1, 1, 1, 1}, 1, settings.precision == CLFFT_DOUBLE ? 8 : 4, is_real ? 1 : 2, NULL};
    CHECK(settings.axisCount < MOST_DIMS);
    memcpy(signal.extents, settings.lengths, settings.axisCount * sizeof(size_t));
    if (settings.batchSize) signal.extents[settings.axisCount] = settings.batchSize;
    for (int dim = 0; dim < MOST_DIMS; dim++) signal.count *= signal.extents[dim];
    signal.values = calloc(signal.count, sizeof *signal.values);
    unsigned short seed[3] = {1, 2, (unsigned short)signal.count};
    for (size_t at = 0; at < signal.count; at++) {
        signal.values[at] = (float)(erand48(seed) - 0.5);
        if (!is_real) signal.values[at] += I * (float)(erand48(seed) - 0.5);
    }

    Whole spectrum = signal;
    for (size_t axis = 0; axis < settings.axisCount; axis++) {
        int is_halved = spectrum.parts == 1 && settings.kinds[axis] == CLFFTX_DFT;
        size_t length = settings.lengths[axis];
        Whole next = transformed(spectrum, axis, settings.kinds[axis], is_halved ? length / 2 + 1 : length);
        if (axis > 0) free(spectrum.values);
        spectrum = next;
        if (is_halved) spectrum.parts = 2;
    }
    for (size_t at = 0; settings.forwardScale != 0 && at < spectrum.count; at++)
        spectrum.values[at] *= settings.forwardScale;
    clfftxBox nothing = {.size = sizeof nothing};
    return (Case){settings, {signal, spectrum}, {nothing, nothing}};
}

void free_case(Case *own) {
    free(own->wholes[SIGNAL].values);
    free(own->wholes[SPECTRUM].values);
}

/* ---- Boxes ---- */

void set_grid(Case *own, int side, const char *grid) {
    clfftxBox boxes[2] = {{.size = sizeof(clfftxBox)}, {.size = sizeof(clfftxBox)}}, *box = &boxes[side];
    if (!grid) CHECK_FFT(clfftxMpiGetBoxes(&own->settings, rank_count, rank, &boxes[SIGNAL], &boxes[SPECTRUM]));
    int rest = rank;
    for (int dim = 0; grid; dim++) {
        size_t sizes[MOST_RANKS], cells = 0;
        for (int used; sscanf(grid, "%zu%n", &sizes[cells], &used) == 1; grid += used) cells++;
        for (size_t cell = 0; cell < rest % cells; cell++) box->start[dim] += sizes[cell];
        box->count[dim] = sizes[rest % cells];
        rest /= (int)cells;
        grid = strchr(grid, '/') ? strchr(grid, '/') + 1 : NULL;
        if (!grid && rest) box->count[0] = 0;
    }
    own->boxes[side] = *box;
}

static size_t dim_count(const Case *own) {
    return own->settings.axisCount + (own->settings.batchSize > 1);
}

static size_t box_count(const Case *own, int side) {
    size_t count = 1;
    for (size_t dim = 0; dim < dim_count(own); dim++) count *= own->boxes[side].count[dim];
    return count;
}

size_t box_bytes(const Case *own, int side) {
    return box_count(own, side) * own->wholes[side].parts * own->wholes[side].scalar_bytes;
}

/* The right value of one scalar of the box. */
static long double scalar(const Case *own, int side, size_t number) {
    const Whole *whole = &own->wholes[side];
    const clfftxBox *box = &own->boxes[side];
    size_t rest = number / whole->parts, at = 0, stride = 1;
    for (size_t dim = 0; dim < dim_count(own); stride *= whole->extents[dim++]) {
        at += (box->start[dim] + rest % box->count[dim]) * stride;
        rest /= box->count[dim];
    }
    return number % whole->parts ? cimagl(whole->values[at]) : creall(whole->values[at]);
}

void fill_box(const Case *own, int side, void *data) {
    for (size_t at = 0, count = box_count(own, side) * own->wholes[side].parts; at < count; at++) {
        if (own->wholes[side].scalar_bytes == 8) ((double *)data)[at] = (double)scalar(own, side, at);
        else ((float *)data)[at] = (float)scalar(own, side, at);
    }
}

void check_box(const Case *own, int side, const void *data) {
    int is_double = own->wholes[side].scalar_bytes == 8;
    double squares[2] = {0, 0};
    for (size_t at = 0, count = box_count(own, side) * own->wholes[side].parts; at < count; at++) {
        long double right = scalar(own, side, at), given = is_double ? ((double *)data)[at] : ((float *)data)[at];
        squares[0] += (double)((given - right) * (given - right));
        squares[1] += (double)(right * right);
    }
    MPI_Allreduce(MPI_IN_PLACE, squares, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    double error = sqrt(squares[0] / squares[1]);
    if (!(error <= (is_double ? 9e-16 : 3.5e-7))) FAIL("the %s is off by %g", side ? "spectrum" : "signal", error);
}

/* ---- Plans ---- */

void set_portable(int is_portable) {
    setenv("CLFFTX_PORTABLE", is_portable ? "1" : "0", 1);
}

clfftxMpiPlan make_plan(const Case *own, cl_command_queue queue) {
    clfftxMpiPlan plan;
    CHECK_FFT(clfftxMpiCreatePlan(&plan, MPI_COMM_WORLD, queue, &own->settings, &own->boxes[0], &own->boxes[1]));
    return plan;
}

static void check_run(const Case *own, clfftxMpiPlan plan, int from, int on_buffers) {
    int to = !from, is_in_place = (own->settings.options & CLFFTX_MPI_IN_PLACE) != 0;
    clfftDirection direction = from == SIGNAL ? CLFFT_FORWARD : CLFFT_BACKWARD;
    size_t read = box_bytes(own, from), written = box_bytes(own, to), used = read > written ? read : written;
    size_t room = used + GUARD_BYTES;
    unsigned char *memory = memset(malloc(3 * room), UNTOUCHED, 3 * room);
    unsigned char *input = memory, *output = is_in_place ? input : memory + room, *original = memory + 2 * room;
    fill_box(own, from, input);
    fill_box(own, from, original);
    if (on_buffers) {
        cl_mem source = make_buffer(&device, room, input);
        cl_mem target = is_in_place ? source : make_buffer(&device, room, output);
        CHECK_FFT(clfftxMpiTransform(plan, direction, device.queue, read ? source : NULL, written ? target : NULL));
        read_buffer(&device, source, room, input);
        read_buffer(&device, target, room, output);
        CHECK_CL(clReleaseMemObject(source));
        if (!is_in_place) CHECK_CL(clReleaseMemObject(target));
    } else {
        CHECK_FFT(clfftxMpiTransformHost(plan, direction, read ? input : NULL, written ? output : NULL));
    }
    check_box(own, to, output);
    CHECK(is_in_place || memcmp(input, original, room) == 0);
    for (size_t at = is_in_place ? used : written; at < room; at++) CHECK_EQ(output[at], UNTOUCHED);
    free(memory);
}

void check_plan(const Case *own, clfftxMpiPlan plan, int has_buffers) {
    for (int on_buffers = 0; on_buffers <= has_buffers; on_buffers++)
        for (int from = SIGNAL; from <= SPECTRUM; from++) check_run(own, plan, from, on_buffers);
}
