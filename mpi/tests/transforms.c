/* Transforms over the ranks, against the sums that define them.
 * Usage: transforms               the listed cases for this number of ranks
 *        transforms FIRST COUNT   seeded random ones: any kinds, and boxes that form no grid */
#include <string.h>

#include "world.h"

#define REAL CLFFTX_MPI_REAL
#define IN_PLACE CLFFTX_MPI_IN_PLACE
#define ARRAY(type, count, ...) .precision = CLFFT_##type, .axisCount = count, .lengths = {__VA_ARGS__}

static const struct {
    int ranks;
    const char *name, *input, *output;
    size_t exchanges;
    clfftxMpiSettings settings;
} LISTED[] = {
    {1, "alone", NULL, NULL, 0, {ARRAY(SINGLE, 2, 4, 3), .options = IN_PLACE}},
    {2, "slabs, in chunks", NULL, NULL, 1, {ARRAY(SINGLE, 3, 4, 6, 8), .chunkCount = 4}},
    {2, "real, in place, back to the same rows", "6 / 2 2", "4 / 2 2", 2,
     {ARRAY(DOUBLE, 2, 6, 4), .options = REAL | IN_PLACE}},
    {2, "a batch", NULL, NULL, 0, {ARRAY(SINGLE, 2, 4, 3), .batchSize = 2, .options = IN_PLACE}},
    {3, "uneven and empty, in many messages", "5 / 1 0 3", "0 2 3 / 4", 1,
     {ARRAY(SINGLE, 2, 5, 4), .kinds = {CLFFTX_DCT2, CLFFTX_DST1}, .options = REAL, .messageBytes = 7}},
    {3, "from one rank to another", "4 / 3", "4 / 0 0 3", 1,
     {ARRAY(SINGLE, 2, 4, 3), .forwardScale = 0.25, .backwardScale = 1 / 3.0}},
    {4, "pencils", "4 / 2 2 / 2 2", "2 1 / 2 2 / 4", 2, {ARRAY(SINGLE, 3, 4, 4, 4), .options = REAL, .chunkCount = 2}},
    {4, "bricks", "1 3 / 3 1", "2 2 / 1 3", 3, {ARRAY(DOUBLE, 2, 4, 4), .messageBytes = 24}},
};

/* Through the device's own memory, through pinned memory, and with each on some of the ranks. */
static void check_each_way(const Case *own, const size_t *exchanges) {
    for (int way = 0; way < 3; way++) {
        size_t count;
        set_portable(way == 2 ? rank % 2 : way);
        clfftxMpiPlan plan = make_plan(own, device.queue);
        CHECK_FFT(clfftxMpiGetExchangeCount(plan, &count));
        if (exchanges) CHECK_EQ(count, *exchanges);
        check_plan(own, plan, 1);
        CHECK_FFT(clfftxMpiDestroyPlan(&plan));
        CHECK(!plan);
    }
}

static size_t below(size_t limit) {
    return (size_t)lrand48() % limit;
}

/* Cuts the box in two at random, until each of the ranks from `first` on has its own. */
static void share_out(clfftxBox box, size_t dims, int first, int count, const int *order, clfftxBox *own) {
    if (count == 1) {
        if (order[first] == rank) *own = box;
        return;
    }
    size_t dim = below(dims), cut = below(box.count[dim] + 1);
    int lower = 1 + (int)below((size_t)count - 1);
    clfftxBox upper = box;
    upper.start[dim] += cut, upper.count[dim] -= cut, box.count[dim] = cut;
    share_out(box, dims, first, lower, order, own);
    share_out(upper, dims, first + lower, count - lower, order, own);
}

static Case random_case(long seed) {
    srand48(seed);
    clfftxMpiSettings settings = {.axisCount = 2 + below(2), .chunkCount = below(5)};
    settings.precision = below(2) && device.has_double ? CLFFT_DOUBLE : CLFFT_SINGLE;
    settings.options = (below(2) ? REAL : 0) | (below(3) ? 0 : IN_PLACE);
    settings.batchSize = below(4) ? 0 : 1 + below(3);
    settings.messageBytes = below(3) ? 0 : 16 + below(200);
    for (size_t axis = 0, dfts = below(3); axis < settings.axisCount; axis++) {
        settings.kinds[axis] = below(2) < dfts ? CLFFTX_DFT : (clfftxKind)(1 + below(8));
        settings.lengths[axis] = 1 + (settings.kinds[axis] == CLFFTX_DCT1) + below(9);
    }
    Case own = make_case(settings);
    for (int side = SIGNAL; side <= SPECTRUM; side++) {
        clfftxBox whole = {.size = sizeof whole};
        int order[MOST_RANKS] = {0};
        memcpy(whole.count, own.wholes[side].extents, sizeof own.wholes[side].extents);
        for (int at = 0; at < rank_count; at++) {
            size_t other = below((size_t)at + 1);
            order[at] = order[other], order[other] = at;
        }
        size_t dims = settings.axisCount + (settings.batchSize > 1);
        if (below(4)) share_out(whole, dims, 0, rank_count, order, &own.boxes[side]);
        else set_grid(&own, side, NULL);
    }
    return own;
}

int main(int count, char **arguments) {
    int passed = 0;
    start_world();
    for (size_t at = 0; count == 1 && at < COUNT(LISTED); at++) {
        if (LISTED[at].ranks != rank_count) continue;
        if (rank == 0) printf("%s\n", LISTED[at].name), fflush(stdout);
        Case own = make_case(LISTED[at].settings);
        set_grid(&own, SIGNAL, LISTED[at].input);
        set_grid(&own, SPECTRUM, LISTED[at].output);
        check_each_way(&own, &LISTED[at].exchanges);
        free_case(&own), passed++;
    }
    for (long at = 0; count == 3 && at < atol(arguments[2]); at++) {
        if (rank == 0) printf("seed %ld\n", atol(arguments[1]) + at), fflush(stdout);
        Case own = random_case(atol(arguments[1]) + at);
        check_each_way(&own, NULL);
        free_case(&own), passed++;
    }
    end_world(passed);
}
