/* What the tests over ranks share: boxes, arrays that every rank can compute for itself, and their comparison. */
#ifndef WORLD_H
#define WORLD_H

#include <clfftx_mpi.h>
#include <complex.h>

#define LIBRARY_MESSAGE clfftxMpiGetErrorMessage()
#include "check.h"
#include "device.h"

enum { MOST_RANKS = 8, MOST_DIMS = 4, SIGNAL = 0, SPECTRUM = 1 };

/* One side of the whole array, on every rank. Its dims are the axes, then the batch, then ones. */
typedef struct Whole {
    size_t extents[MOST_DIMS], count, scalar_bytes, parts;
    long double complex *values;
} Whole;

typedef struct Case {
    clfftxMpiSettings settings;
    Whole wholes[2];
    clfftxBox boxes[2]; /* this rank's */
} Case;

extern int rank, rank_count;
extern TestDevice device;

void start_world(void);
/* Prints the count of checks. */
void end_world(int passed);

/* A seeded signal, and its spectrum by the sums that define it. The boxes are left to the caller. */
Case make_case(clfftxMpiSettings settings);
void free_case(Case *own);

/* This rank's cell of a grid such as "8 / 2 4 / 0 5", which lists the cells' sizes along each dim. The first dim
 * counts fastest, and ranks beyond the grid hold nothing. NULL stands for the library's own boxes. */
void set_grid(Case *own, int side, const char *grid);

size_t box_bytes(const Case *own, int side);
void fill_box(const Case *own, int side, void *data);
/* Collective. Holds the ranks' data to the accuracy of one device. */
void check_box(const Case *own, int side, const void *data);

/* A portable plan exchanges through pinned memory, as on a GPU. */
void set_portable(int is_portable);
clfftxMpiPlan make_plan(const Case *own, cl_command_queue queue);
/* Both directions, on the host's memory and, if the plan is for `device`, on buffers. */
void check_plan(const Case *own, clfftxMpiPlan plan, int has_buffers);

#endif
