#include "model.h"

#include <math.h>
#include <stdio.h>

/* An H100's copy and bus, as measured, with the bus busy both ways. The network is assumed: 200 Gbit/s for each GPU,
 * of which an all-to-all gets half. */
static const double COPY = 1490e9, BUS = 27e9, NETWORK = 12.5e9, MESSAGE_SECONDS = 2e-6, HOP_SECONDS = 5e-6;

double stage_seconds(Stage stage, int chunks, double latency, int overlaps) {
    double all = stage.work + stage.down + stage.across + stage.up;
    double slowest = overlaps ? fmax(fmax(stage.work, stage.across), fmax(stage.down, stage.up)) : all;
    return slowest + (all - slowest) / chunks + chunks * latency;
}

int chunk_count(double box_bytes, int ranks) {
    return (int)fmin(fmax(box_bytes / fmax(4 << 20, (128 << 10) * (double)ranks), 1), 32);
}

/* Complex singles, from slabs to slabs. Each axis takes one sweep of the device's memory. */
static double forecast(double length, int ranks) {
    double bytes = 8 * pow(length, 3) / ranks, sent = bytes * (ranks - 1) / ranks;
    Stage first = {2 * bytes / COPY, sent / BUS, sent / NETWORK, sent / BUS};
    double latency = (ranks - 1) * MESSAGE_SECONDS + log2(ranks) * HOP_SECONDS;
    return stage_seconds(first, chunk_count(bytes, ranks), latency, 1) + bytes / COPY;
}

void print_forecast(void) {
    printf("| Forecast, ms | 4 GPUs | 16 | 64 | 256 | 1024 |\n|---|--:|--:|--:|--:|--:|\n");
    for (int length = 512; length <= 4096; length *= 2) {
        printf("| %d^3 |", length);
        for (int ranks = 4; ranks <= 1024; ranks *= 4) {
            if (8 * pow(length, 3) / ranks > 16.0 * (1 << 30)) printf(" too large |");
            else if (ranks > length) printf(" |");
            else printf(" %.*f |", forecast(length, ranks) < 0.01, 1e3 * forecast(length, ranks));
        }
        printf("\n");
    }
}
