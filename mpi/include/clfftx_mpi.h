/* clfftx_mpi.h: transforms of an array that is spread over the ranks of an MPI
 * job. Compile with mpicc, and link with -lclfftx_mpi.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Each rank holds one box of the input and one of the output, each packed with
 * the first axis contiguous. The boxes of a side must cover the array once. They
 * may be of any size, and empty.
 *
 * Creating a plan and transforming are collective: all ranks call them in the
 * same order. Such a call succeeds on every rank, or gives all the same status
 * and message, and the plan stays usable. Only a rank that cannot reach the
 * others fails alone: one with a NULL plan or a null communicator, or whose MPI
 * does not run. An error within MPI itself ends the job.
 *
 * A plan serves one thread at a time, which must be allowed to call MPI. Set the
 * `size` field of every struct to its sizeof, and zero what you do not use.
 */
#ifndef CLFFTX_MPI_H
#define CLFFTX_MPI_H

#include <mpi.h>

#include "clfftx.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clfftxMpiPlan_ *clfftxMpiPlan;

/* The input is real. So is the output, if all axes have cosine or sine kinds.
 * Else it is complex, with length/2 + 1 bins along the first CLFFTX_DFT axis. */
#define CLFFTX_MPI_REAL 0x100u
/* The input and the output may be the same memory. Each box starts at its start. */
#define CLFFTX_MPI_IN_PLACE 0x200u

/* The whole array's forward transform. All ranks give the same. */
typedef struct clfftxMpiSettings_ {
    size_t size;
    size_t axisCount;
    size_t lengths[CLFFTX_MAX_AXES];
    clfftxKind kinds[CLFFTX_MAX_AXES];
    clfftPrecision precision;
    size_t options; /* CLFFTX_MPI_REAL, CLFFTX_MPI_IN_PLACE, CLFFTX_ORTHONORMAL */
    /* So many arrays; 0 stands for 1. With several, entry axisCount of each box
     * is its range of them. */
    size_t batchSize;
    /* 0: the default, with which backward undoes forward. */
    double forwardScale;
    double backwardScale;
    /* An exchange is cut into so many chunks, up to 1024, of which one travels
     * while the next is computed. 0: chosen by the size. */
    size_t chunkCount;
    /* What is longer travels in several messages. 0: the most, which is 1 GiB. */
    size_t messageBytes;
} clfftxMpiSettings;

/* Why this thread's last failed call of this header failed; "" if none has. The
 * text stays valid until the thread's next failure. */
const char *clfftxMpiGetErrorMessage(void);

/* The boxes of one of `rankCount` ranks, of those that need the fewest
 * exchanges: slabs while there are planes for all, and else pencils. It is not
 * collective. */
clfftStatus clfftxMpiGetBoxes(const clfftxMpiSettings *settings, int rankCount, int rank, clfftxBox *input,
                              clfftxBox *output);

/* Builds the kernels of both directions, in the queue's context and on its
 * device. With a NULL queue it is the best device, or that of CLFFTX_DEVICE; where
 * a machine has several of that name, the ranks take them in turn. The plan has
 * its own duplicate of the communicator, and keeps none of the arguments. */
clfftStatus clfftxMpiCreatePlan(clfftxMpiPlan *plan, MPI_Comm communicator, cl_command_queue queue,
                                const clfftxMpiSettings *settings, const clfftxBox *input, const clfftxBox *output);
/* The same, for a communicator as Fortran has it. */
clfftStatus clfftxMpiCreatePlanFortran(clfftxMpiPlan *plan, MPI_Fint communicator, cl_command_queue queue,
                                       const clfftxMpiSettings *settings, const clfftxBox *input,
                                       const clfftxBox *output);

/* Frees the plan, and sets *plan to NULL. It waits for no other rank, and may
 * follow MPI_Finalize. */
clfftStatus clfftxMpiDestroyPlan(clfftxMpiPlan *plan);

/* Forward goes from the plan's input box to its output box, and backward the
 * other way. The call starts when the queue has finished what it holds, and
 * returns when the result is complete. The buffer of an empty box may be NULL.
 * A queue of another context or device moves the plan there, which compiles. */
clfftStatus clfftxMpiTransform(clfftxMpiPlan plan, clfftDirection direction, cl_command_queue queue, cl_mem input,
                               cl_mem output);

/* The same on the host's memory, which must have room for the boxes. The two
 * arrays are apart, or with CLFFTX_MPI_IN_PLACE may be one. */
clfftStatus clfftxMpiTransformHost(clfftxMpiPlan plan, clfftDirection direction, const void *input, void *output);

/* How often the data changes hands going forward. */
clfftStatus clfftxMpiGetExchangeCount(clfftxMpiPlan plan, size_t *count);

/* The stages in words, for people, in the manner of clfftxDescribePlan. */
clfftStatus clfftxMpiDescribePlan(clfftxMpiPlan plan, size_t capacity, char *text, size_t *needed);

#ifdef __cplusplus
}
#endif

#endif
