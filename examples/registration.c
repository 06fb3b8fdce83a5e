/* Finds how far one picture is shifted against another, by phase correlation: the product of the two
 * spectra, with only its phase kept, transforms back into a spike at the shift.
 *
 * Usage: registration [FIRST.pgm SECOND.pgm]
 * Without pictures it registers two views of a drawn scene, and checks the answer.
 */
#include <math.h>

#include "files.h"
#include "picture.h"
#include "plans.h"

enum { KNOWN_RIGHT = 23, KNOWN_DOWN = -9 };

/* Fades the picture out towards its edges, which would otherwise match best at no shift. */
static float *faded(Picture picture) {
    float *values = allocate(picture.width * picture.height, sizeof *values);
    for (size_t y = 0, i = 0; y < picture.height; y++)
        for (size_t x = 0; x < picture.width; x++, i++) {
            double window = sin(M_PI * (x + 0.5) / picture.width) * sin(M_PI * (y + 0.5) / picture.height);
            values[i] = (float)(picture.pixels[i] * window * window);
        }
    free(picture.pixels);
    return values;
}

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
    float *reference = faded(first), *values = faded(second);

    TestDevice device = open_test_device();
    cl_mem input = make_buffer(&device, pixels * sizeof(float), values);
    cl_mem output = make_buffer(&device, pixels * sizeof(float), NULL);
    clfftxConvolution correlation = {.size = sizeof correlation,
                                     .spectra = make_spectra(&device, lengths, 1, reference),
                                     .flags = CLFFTX_CONJUGATE_FILTER | CLFFTX_CROSS_POWER};
    clfftPlanHandle plan = make_filter_plan(&device, lengths);
    CHECK_FFT(clfftxSetPlanConvolution(plan, &correlation));
    enqueue(&device, plan, input, output);
    read_buffer(&device, output, pixels * sizeof(float), values);

    size_t peak = 0;
    for (size_t i = 0; i < pixels; i++)
        if (values[i] > values[peak]) peak = i;
    long right = signed_shift(peak % lengths[0], lengths[0]), down = signed_shift(peak / lengths[0], lengths[1]);
    printf("The second picture is shifted by x %+ld, y %+ld; the match is %.2f of 1.\n", right, down, values[peak]);
    if (argc == 1) CHECK(right == KNOWN_RIGHT && down == KNOWN_DOWN && values[peak] > 0.5 && values[peak] <= 1);

    CHECK_FFT(clfftDestroyPlan(&plan));
    clReleaseMemObject(correlation.spectra);
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    close_test_device(&device);
    free(reference);
    free(values);
    return 0;
}
