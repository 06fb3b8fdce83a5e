/* One message of more than 2^31 bytes: rank 0 holds the whole signal, and rank 1 the whole spectrum. The signal is
 * two waves of a cosine transform, so the spectrum is two peaks. It takes 2 ranks.
 * Usage: huge DEPTH. From 1025 planes on the message also has more than 2^31 elements, and takes some 50 GiB. */
#include <math.h>

#include "world.h"

enum { WIDTH = 2048, HEIGHT = 1024 };
static size_t depth;
static const size_t PEAKS[2][3] = {{3, 5, 7}, {2000, 1001, 256}};
static double waves[2][3][WIDTH];

static double wanted(int side, size_t x, size_t y, size_t z) {
    double sum = 0;
    for (int peak = 0; peak < 2; peak++) {
        if (side == SIGNAL) sum += waves[peak][0][x] * waves[peak][1][y] * waves[peak][2][z];
        else if (x == PEAKS[peak][0] && y == PEAKS[peak][1] && z == PEAKS[peak][2]) sum += 1.0 * WIDTH * HEIGHT * depth;
    }
    return sum;
}

/* Fills the side, or compares it. */
static void visit(int side, float *data, int fills) {
    double errors = 0, squares = 0;
    for (size_t z = 0; z < depth; z++)
        for (size_t y = 0; y < HEIGHT; y++)
            for (size_t x = 0; x < WIDTH; x++, data++) {
                double right = wanted(side, x, y, z);
                if (fills) *data = (float)right;
                errors += (*data - right) * (*data - right), squares += right * right;
            }
    if (!fills) printf("The %s is off by %.1e.\n", side == SIGNAL ? "signal" : "spectrum", sqrt(errors / squares));
    CHECK(sqrt(errors / squares) < 5e-7);
}

int main(int words, char **arguments) {
    start_world();
    depth = words > 1 ? strtoul(arguments[1], NULL, 10) : 0;
    CHECK(depth > 256 && depth <= WIDTH);
    CHECK_EQ(rank_count, 2);
    Case own = {.settings = {.size = sizeof own.settings, .axisCount = 3, .lengths = {WIDTH, HEIGHT, depth},
                             .kinds = {CLFFTX_DCT2, CLFFTX_DCT2, CLFFTX_DCT2}, .precision = CLFFT_SINGLE,
                             .options = CLFFTX_MPI_REAL, .chunkCount = 1}};
    for (int side = SIGNAL; side <= SPECTRUM; side++)
        own.boxes[side] = (clfftxBox){.size = sizeof(clfftxBox), .count = {WIDTH, HEIGHT, side == rank ? depth : 0}};
    for (int peak = 0; peak < 2; peak++)
        for (int axis = 0; axis < 3; axis++)
            for (size_t at = 0; at < own.settings.lengths[axis]; at++)
                waves[peak][axis][at] = cos(M_PI * (at + 0.5) * PEAKS[peak][axis] / own.settings.lengths[axis]);

    size_t count = (size_t)WIDTH * HEIGHT * depth;
    float *data = calloc(count, sizeof *data), *none = NULL;
    CHECK(data && count * sizeof *data > 1ul << 31);
    clfftxMpiPlan plan = make_plan(&own, device.queue);
    if (rank == SIGNAL) visit(SIGNAL, data, 1);
    CHECK_FFT(clfftxMpiTransformHost(plan, CLFFT_FORWARD, rank == 0 ? data : none, rank == 0 ? none : data));
    if (rank == SPECTRUM) visit(SPECTRUM, data, 0);
    for (size_t at = 0; rank == SIGNAL && at < count; at++) data[at] = NAN;
    CHECK_FFT(clfftxMpiTransformHost(plan, CLFFT_BACKWARD, rank == 0 ? none : data, rank == 0 ? data : none));
    if (rank == SIGNAL) visit(SIGNAL, data, 0);
    CHECK_FFT(clfftxMpiDestroyPlan(&plan));
    free(data);
    end_world(1);
}
