/* The one function of clfftx_mpi.h that takes a type of MPI's. */
#include <clfftx_mpi.h>

int clfftx_mpi_is_running(void);

clfftStatus clfftxMpiCreatePlan(clfftxMpiPlan *plan, MPI_Comm communicator, cl_command_queue queue,
                                const clfftxMpiSettings *settings, const clfftxBox *input, const clfftxBox *output) {
    /* Unless MPI runs, the conversion would end the process, and the handle is never looked at. */
    MPI_Fint handle = clfftx_mpi_is_running() ? MPI_Comm_c2f(communicator) : 0;
    return clfftxMpiCreatePlanFortran(plan, handle, queue, settings, input, output);
}
