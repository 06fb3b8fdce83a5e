/* Solves Poisson's equation u_xx + u_yy = f on the unit square in one call, and checks the answer.
 *
 * Samples lie at cell centres. The left and right walls have u_x = 0, as the cosines of a DCT-II do; the
 * top and bottom have u = 0, as the sines of a DST-II do. Those waves are the eigenvectors of the
 * five-point Laplacian, so solving is one division for each bin.
 */
#include <clfftx.h>
#include <math.h>

#include "check.h"
#include "device.h"

#define NX 96
#define NY 80
#define QUOTED(text) #text
#define TEXT(macro) QUOTED(macro)

static const char *const SOURCE =
    "float eigenvalue(long half_waves, float cells) {\n"
    "    float root = 2 * cells * sinpi(half_waves / (2 * cells));\n"
    "    return -root * root;\n"
    "}\n"
    "float solve(float value, const long *bin, long transform) {\n"
    "    return value / (eigenvalue(bin[0], " TEXT(NX) ") + eigenvalue(bin[1] + 1, " TEXT(NY) "));\n"
    "}\n";

/* The known answer. One cell beyond a wall it mirrors, evenly in x and oddly in y. */
static double u(int column, int row) {
    double x = (column + 0.5) / NX, y = (row + 0.5) / NY;
    return exp(cos(M_PI * x) + cos(3 * M_PI * y) - 2) * sin(M_PI * y);
}

int main(void) {
    static float grid[NY][NX];
    for (int j = 0; j < NY; j++)
        for (int i = 0; i < NX; i++)
            grid[j][i] = (float)((u(i - 1, j) - 2 * u(i, j) + u(i + 1, j)) * NX * NX +
                                 (u(i, j - 1) - 2 * u(i, j) + u(i, j + 1)) * NY * NY);

    TestDevice device = open_test_device();
    cl_mem buffer = make_buffer(&device, sizeof grid, grid);
    size_t lengths[2] = {NX, NY};
    clfftxKind kinds[2] = {CLFFTX_DCT2, CLFFTX_DST2};
    clfftxSpectrumFunction function = {.size = sizeof function, .name = "solve", .source = SOURCE};
    clfftPlanHandle plan;
    CHECK_FFT(clfftCreateDefaultPlan(&plan, device.context, CLFFT_2D, lengths));
    CHECK_FFT(clfftxSetPlanKinds(plan, 2, kinds));
    CHECK_FFT(clfftxSetPlanSpectrumFunction(plan, &function));
    CHECK_FFT(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, &buffer, NULL, NULL));
    read_buffer(&device, buffer, sizeof grid, grid);

    double squares = 0;
    for (int j = 0; j < NY; j++)
        for (int i = 0; i < NX; i++) squares += pow(grid[j][i] - u(i, j), 2);
    printf("The root mean square error on %dx%d cells is %.1e.\n", NX, NY, sqrt(squares / (NX * NY)));
    CHECK(sqrt(squares / (NX * NY)) < 1e-6);

    CHECK_FFT(clfftDestroyPlan(&plan));
    clReleaseMemObject(buffer);
    close_test_device(&device);
    return 0;
}
