/* Finds how far one picture is shifted against another, by phase correlation: the product of the two
 * spectra, with only its phase kept, transforms back into a spike at the shift.
 *
 * Usage: registration [FIRST.pgm SECOND.pgm]
 * Without pictures it registers two views of a drawn scene, and checks the answer.
 */
#include "files.h"
#include "picture.h"
#include "plans.h"

enum { KNOWN_RIGHT = 23, KNOWN_DOWN = -9 };

static long signed_shift(size_t index, size_t length) {
    return (long)index - (index > length / 2 ? (long)length : 0);
}

int main(int argc, char **argv) {
    if (argc != 1 && argc != 3) stop("usage", "registration [FIRST.pgm SECOND.pgm]");
    Picture first = argc == 3 ? read_pgm(argv[1]) : draw_scene(320, 240, 100, 100);
    Picture second = argc == 3 ? read_pgm(argv[2]) : draw_scene(320, 240, 100 - KNOWN_RIGHT, 100 - KNOWN_DOWN);
    if (first.width != second.width || first.height != second.height)
        stop(argv[2], "is %zux%zu, but %s is %zux%zu", second.width, second.height, argv[1], first.width, first.height);
    size_t lengths[2] = {first.width, first.height}, pixels = first.width * first.height;

    TestDevice device = open_test_device();
    cl_mem inputs[2] = {make_buffer(&device, pixels, first.pixels), make_buffer(&device, pixels, second.pixels)};
    cl_mem output = make_buffer(&device, pixels * sizeof(float), NULL);
    /* Fades the pictures out towards their edges, which would otherwise match best at no shift. */
    cl_mem tapers[2] = {make_hann_taper(&device, lengths[0]), make_hann_taper(&device, lengths[1])};
    clfftxConvolution correlation = {.size = sizeof correlation,
                                     .spectra = make_buffer(&device, bin_count(lengths) * sizeof(cl_float2), NULL),
                                     .flags = CLFFTX_CONJUGATE_FILTER | CLFFTX_CROSS_POWER};
    clfftPlanHandle plan = make_real_plan(&device, CLFFT_2D, lengths);
    CHECK_FFT(clfftxSetPlanStorage(plan, CLFFTX_INPUT, CLFFTX_U8));
    CHECK_FFT(clfftxSetPlanTapers(plan, CLFFTX_INPUT, 2, tapers));
    enqueue(&device, plan, inputs[0], correlation.spectra);
    CHECK_FFT(clfftxSetPlanConvolution(plan, &correlation));
    CHECK_FFT(clfftxPackPlan(plan));
    enqueue(&device, plan, inputs[1], output);
    float *values = allocate(pixels, sizeof *values);
    read_buffer(&device, output, pixels * sizeof(float), values);

    size_t peak = 0;
    for (size_t i = 0; i < pixels; i++)
        if (values[i] > values[peak]) peak = i;
    long right = signed_shift(peak % lengths[0], lengths[0]), down = signed_shift(peak / lengths[0], lengths[1]);
    printf("The second picture is shifted by x %+ld, y %+ld; the match is %.2f of 1.\n", right, down, values[peak]);
    if (argc == 1) CHECK(right == KNOWN_RIGHT && down == KNOWN_DOWN && values[peak] > 0.5 && values[peak] <= 1);

    CHECK_FFT(clfftDestroyPlan(&plan));
    cl_mem buffers[] = {inputs[0], inputs[1], output, tapers[0], tapers[1], correlation.spectra};
    for (size_t i = 0; i < COUNT(buffers); i++) clReleaseMemObject(buffers[i]);
    close_test_device(&device);
    free(first.pixels);
    free(second.pixels);
    free(values);
    return 0;
}
