/* Solves Poisson's equation u_xx + u_yy + u_zz = f in a channel, on any number of ranks, and checks the answer.
 *
 *     mpirun -n 4 build/examples/mpi/poisson [CELLS]
 *
 * The unit cube is periodic in x and y, and has walls with u = 0 in z, as the sines of a DST-II do. Those waves are
 * the eigenvectors of the seven-point Laplacian, so solving is one division for each bin, on whichever rank holds it.
 */
#include <clfftx_mpi.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define EACH(index, box, axis) for (long index = (box).start[axis]; index < (long)((box).start[axis] + (box).count[axis]); index++)
#define EACH_CELL(box) EACH(k, box, 2) EACH(j, box, 1) EACH(i, box, 0)

static long cells = 64;

/* The known answer, at a cell's centre. One cell beyond a wall it mirrors oddly. */
static double u(long i, long j, long k) {
    double x = (i + 0.5) / cells, y = (j + 0.5) / cells, z = (k + 0.5) / cells;
    return exp(sin(2 * M_PI * x) + cos(4 * M_PI * y) + cos(M_PI * z) - 3) * sin(M_PI * z);
}

static double eigenvalue(double waves) {
    return -pow(2 * cells * sin(M_PI * waves / cells), 2);
}

/* All ranks get the same error, so all leave together. */
static void check(clfftStatus status) {
    if (status == CLFFT_SUCCESS) return;
    fprintf(stderr, "%s\n", clfftxMpiGetErrorMessage());
    MPI_Finalize();
    exit(EXIT_FAILURE);
}

int main(int count, char **arguments) {
    int rank, ranks;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (count > 1) cells = atol(arguments[1]);

    clfftxMpiSettings settings = {
        .size = sizeof settings,
        .axisCount = 3,
        .lengths = {cells, cells, cells},
        .kinds = {CLFFTX_DFT, CLFFTX_DFT, CLFFTX_DST2},
        .precision = CLFFT_SINGLE,
        .options = CLFFTX_MPI_REAL,
    };
    clfftxBox space = {.size = sizeof space}, waves = {.size = sizeof waves};
    clfftxMpiPlan plan;
    check(clfftxMpiGetBoxes(&settings, ranks, rank, &space, &waves));
    check(clfftxMpiCreatePlan(&plan, MPI_COMM_WORLD, NULL, &settings, &space, &waves));
    float *grid = malloc(space.count[0] * space.count[1] * space.count[2] * sizeof *grid), *cell = grid;
    float complex *bins = malloc(waves.count[0] * waves.count[1] * waves.count[2] * sizeof *bins), *bin = bins;

    EACH_CELL(space) {
        double around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1);
        *cell++ = (float)((around - 6 * u(i, j, k)) * cells * cells);
    }
    check(clfftxMpiTransformHost(plan, CLFFT_FORWARD, grid, bins));
    EACH_CELL(waves) *bin++ /= (float)(eigenvalue(i) + eigenvalue(j) + eigenvalue((k + 1) / 2.0));
    check(clfftxMpiTransformHost(plan, CLFFT_BACKWARD, bins, grid));

    double squares = 0;
    cell = grid;
    EACH_CELL(space) squares += pow(*cell++ - u(i, j, k), 2);
    MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    double error = sqrt(squares / pow(cells, 3));
    if (rank == 0) printf("The root mean square error on %ld^3 cells and %d ranks is %.1e.\n", cells, ranks, error);

    check(clfftxMpiDestroyPlan(&plan));
    free(grid);
    free(bins);
    MPI_Finalize();
    return error < 1e-6 ? EXIT_SUCCESS : EXIT_FAILURE;
}
