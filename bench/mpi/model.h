/* The time of a transform over ranks, from bandwidths and latency. */
#ifndef MODEL_H
#define MODEL_H

/* One rank's seconds for the parts of a stage, each by itself: the transform, the bytes that leave the device, their
 * way between the ranks, and the bytes that reach the device. */
typedef struct Stage {
    double work, down, across, up;
} Stage;

/* `latency` is that of one chunk's collectives. Unless the parts overlap, one processor does them all. */
double stage_seconds(Stage stage, int chunks, double latency, int overlaps);
/* The library's rule. */
int chunk_count(double box_bytes, int ranks);
void print_forecast(void);

#endif
