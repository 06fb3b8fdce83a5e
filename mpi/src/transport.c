/* Every call of MPI. Only this file knows its types, so a communicator comes as its Fortran handle. */
#include <mpi.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* One message for each rank: counts[rank] runs of bytes, whose offsets and lengths follow one another. */
typedef struct Runs {
    const int *counts;
    const ptrdiff_t *offsets;
    const int *lengths;
} Runs;

_Static_assert(sizeof(MPI_Aint) == sizeof(ptrdiff_t) && sizeof(MPI_Fint) == sizeof(int), "MPI's integers differ");

int clfftx_mpi_is_running(void) {
    int has_started, has_ended;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    return has_started && !has_ended;
}

/* 0 if MPI was started before. */
int clfftx_mpi_start(void) {
    int has_started, level;
    MPI_Initialized(&has_started);
    return !has_started && MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level) == MPI_SUCCESS;
}

void clfftx_mpi_end(void) {
    MPI_Finalize();
}

int clfftx_mpi_world(void) {
    return MPI_Comm_c2f(MPI_COMM_WORLD);
}

/* 0 for MPI_COMM_NULL and for an intercommunicator. */
int clfftx_mpi_locate(int communicator, int *rank, int *size) {
    MPI_Comm comm = MPI_Comm_f2c(communicator);
    int is_inter;
    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter) return 0;
    return MPI_Comm_rank(comm, rank) == MPI_SUCCESS && MPI_Comm_size(comm, size) == MPI_SUCCESS;
}

/* Returns the bytes of the name, of which there are at most `capacity`. */
int clfftx_mpi_machine(char *name, int capacity) {
    char whole[MPI_MAX_PROCESSOR_NAME];
    int length = 0;
    MPI_Get_processor_name(whole, &length);
    if (length > capacity) length = capacity;
    memcpy(name, whole, length);
    return length;
}

/* A rank whose MPI fails cannot tell the others, so from here on that ends the job. */
int clfftx_mpi_duplicate(int communicator) {
    MPI_Comm comm = MPI_Comm_f2c(communicator), own;
    if (MPI_Comm_dup(comm, &own) != MPI_SUCCESS) MPI_Abort(comm, EXIT_FAILURE);
    MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
    return MPI_Comm_c2f(own);
}

void clfftx_mpi_free(int communicator) {
    MPI_Comm comm = MPI_Comm_f2c(communicator);
    MPI_Comm_free(&comm);
}

void clfftx_mpi_gather(int communicator, const void *own, int bytes, void *all) {
    MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, MPI_Comm_f2c(communicator));
}

/* Each message is one element of a type of its own, which holds its offsets in full width. */
static void describe(const Runs *runs, int size, int *counts, MPI_Datatype *types) {
    size_t first = 0;
    for (int rank = 0; rank < size; first += runs->counts[rank++]) {
        counts[rank] = runs->counts[rank] > 0;
        types[rank] = MPI_BYTE;
        if (!counts[rank]) continue;
        const MPI_Aint *offsets = (const MPI_Aint *)runs->offsets + first;
        if (MPI_Type_create_hindexed(runs->counts[rank], runs->lengths + first, offsets, MPI_BYTE, &types[rank]) ||
            MPI_Type_commit(&types[rank]))
            MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

void clfftx_mpi_exchange(int communicator, int size, const void *source, const Runs *sent, void *target,
                         const Runs *received) {
    MPI_Comm comm = MPI_Comm_f2c(communicator);
    int *counts = calloc(3 * (size_t)size, sizeof *counts);
    MPI_Datatype *types = calloc(2 * (size_t)size, sizeof *types);
    if (!counts || !types) MPI_Abort(comm, EXIT_FAILURE);
    const int *zeros = counts + 2 * size;
    describe(sent, size, counts, types);
    describe(received, size, counts + size, types + size);
    MPI_Alltoallw(source, counts, zeros, types, target, counts + size, zeros, types + size, comm);
    for (int at = 0; at < 2 * size; at++)
        if (counts[at]) MPI_Type_free(&types[at]);
    free(types);
    free(counts);
}
