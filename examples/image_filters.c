/* Stencils on an 8-bit picture with a row pitch and an offset, each as one fused filter: a
 * Gaussian pyramid, signed 16-bit X and Y differences, and a wide blur. Pixels beyond the edge are 0.
 *
 * Usage: image_filters [PICTURE.pgm]
 * Checks every result against the direct stencil, and writes it into the current folder.
 */
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "files.h"
#include "picture.h"
#include "plans.h"

enum { LEVELS = 2, BLUR_RADIUS = 15 };

/* Pixel (x, y) is element offset + x * strides[0] + y * strides[1] of the buffer. */
typedef struct Image {
    cl_mem buffer;
    size_t width, height, offset, strides[2];
} Image;

/* Each output pixel is the sum of weight(dx, dy) times the input pixel at (x + dx, y + dy). */
typedef struct Stencil {
    int radius;
    double (*weight)(int dx, int dy);
} Stencil;

static double binomial(int dx, int dy) {
    static const int taps[5] = {1, 4, 6, 4, 1};
    return taps[dx + 2] * taps[dy + 2] / 256.0;
}
static double x_difference(int dx, int dy) { return dy == 0 ? dx : 0; }
static double y_difference(int dx, int dy) { return dx == 0 ? dy : 0; }
/* A lens out of focus. It has 709 taps and does not separate, yet costs the FFT no more than 2 taps. */
static double disc(int dx, int dy) { return dx * dx + dy * dy <= BLUR_RADIUS * BLUR_RADIUS ? 1 / 709.0 : 0; }

static TestDevice device;

static cl_mem make_taps(size_t count, const Stencil *stencils) {
    int radius = stencils[0].radius;
    size_t made = 0;
    float *taps = allocate(count * (2 * radius + 1) * (2 * radius + 1), sizeof *taps);
    for (size_t s = 0; s < count; s++)
        for (int dy = -radius; dy <= radius; dy++)
            for (int dx = -radius; dx <= radius; dx++) taps[made++] = (float)stencils[s].weight(dx, dy);
    cl_mem buffer = make_buffer(&device, made * sizeof *taps, taps);
    free(taps);
    return buffer;
}

/* Applies `count` stencils of one radius in one call. The results lie packed, one after the other. */
static Image convolve(Image input, size_t count, const Stencil *stencils, clfftxStorage storage) {
    size_t side = 2 * (size_t)stencils[0].radius + 1;
    size_t pixels = input.width * input.height, bytes = count * pixels * (storage == CLFFTX_U8 ? 1 : 2);
    Image output = {make_buffer(&device, bytes, NULL), input.width, input.height, 0, {1, input.width}};
    clfftxFilter filter = {.size = sizeof filter, .taps = make_taps(count, stencils), .lengths = {side, side},
                           .mode = CLFFTX_SAME, .flags = CLFFTX_CORRELATE, .filterCount = count};

    clfftPlanHandle plan = make_real_plan(&device, CLFFT_2D, (size_t[]){input.width, input.height});
    CHECK_FFT(clfftxSetPlanFilter(plan, &filter));
    CHECK_FFT(clfftxPackPlan(plan));
    CHECK_FFT(clfftxSetPlanStorage(plan, CLFFTX_INPUT, CLFFTX_U8));
    CHECK_FFT(clfftxSetPlanStorage(plan, CLFFTX_OUTPUT, storage));
    CHECK_FFT(clfftSetPlanInStride(plan, CLFFT_2D, input.strides));
    CHECK_FFT(clfftxEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, &input.buffer,
                                     input.offset, &output.buffer, output.offset, NULL));
    CHECK_FFT(clfftDestroyPlan(&plan));
    clReleaseMemObject(filter.taps);
    return output;
}

/* Costs nothing: the next transform just reads with doubled strides. */
static Image every_second_pixel(Image image) {
    return (Image){image.buffer, (image.width + 1) / 2, (image.height + 1) / 2, image.offset,
                   {2 * image.strides[0], 2 * image.strides[1]}};
}

/* Rows aligned to 64 bytes behind a header, as a camera or a decoder might leave them. */
static Image upload(Picture picture) {
    size_t offset = 37, pitch = (picture.width / 64 + 1) * 64, bytes = offset + pitch * picture.height;
    unsigned char *data = memset(allocate(bytes, 1), 255, bytes);
    for (size_t y = 0; y < picture.height; y++)
        memcpy(data + offset + y * pitch, picture.pixels + y * picture.width, picture.width);
    Image image = {make_buffer(&device, bytes, data), picture.width, picture.height, offset, {1, pitch}};
    free(data);
    return image;
}

static long direct(Picture source, Stencil stencil, size_t x, size_t y) {
    double sum = 0;
    for (int dy = -stencil.radius; dy <= stencil.radius; dy++)
        for (int dx = -stencil.radius; dx <= stencil.radius; dx++)
            if (x + dx < source.width && y + dy < source.height)
                sum += stencil.weight(dx, dy) * source.pixels[(y + dy) * source.width + x + dx];
    return lrint(sum);
}

/* Compares `image` with the direct stencil on `source`, writes it with signed values around mid-grey,
 * and returns the direct result. */
static Picture check_and_write(const char *path, Image image, clfftxStorage storage, Picture source, Stencil stencil) {
    size_t step = image.strides[0], last = (image.width - 1) * step + (image.height - 1) * image.strides[1];
    size_t bytes = (image.offset + last + 1) * (storage == CLFFTX_U8 ? 1 : 2);
    void *data = allocate(bytes, 1);
    read_buffer(&device, image.buffer, bytes, data);
    Picture shown = blank_picture(image.width, image.height), exact = blank_picture(image.width, image.height);
    long worst = 0;
    for (size_t y = 0; y < image.height; y++)
        for (size_t x = 0; x < image.width; x++) {
            size_t at = image.offset + x * step + y * image.strides[1];
            long value = storage == CLFFTX_U8 ? ((uint8_t *)data)[at] : ((int16_t *)data)[at];
            long expected = direct(source, stencil, x * step, y * step);
            if (labs(value - expected) > worst) worst = labs(value - expected);
            shown.pixels[y * image.width + x] = (uint8_t)(storage == CLFFTX_U8 ? value : 128 + value / 2);
            exact.pixels[y * image.width + x] = (uint8_t)expected;
        }
    write_pgm(path, shown);
    printf("%s: %zux%zu, at most %ld from the direct stencil\n", path, image.width, image.height, worst);
    CHECK(worst <= 1);
    free(shown.pixels);
    free(data);
    return exact;
}

int main(int argc, char **argv) {
    if (argc > 2) stop("usage", "image_filters [PICTURE.pgm]");
    Picture picture = argc == 2 ? read_pgm(argv[1]) : draw_scene(301, 225, 0, 0);
    device = open_test_device();
    Image image = upload(picture);

    Stencil differences[2] = {{1, x_difference}, {1, y_difference}};
    Image gradient = convolve(image, 2, differences, CLFFTX_S16);
    free(check_and_write("difference-x.pgm", gradient, CLFFTX_S16, picture, differences[0]).pixels);
    gradient.offset = picture.width * picture.height;
    free(check_and_write("difference-y.pgm", gradient, CLFFTX_S16, picture, differences[1]).pixels);
    clReleaseMemObject(gradient.buffer);

    Stencil lens = {BLUR_RADIUS, disc};
    Image blurred = convolve(image, 1, &lens, CLFFTX_U8);
    free(check_and_write("blur.pgm", blurred, CLFFTX_U8, picture, lens).pixels);
    clReleaseMemObject(blurred.buffer);

    Stencil gaussian = {2, binomial};
    for (int level = 1; level <= LEVELS; level++) {
        char path[32];
        snprintf(path, sizeof path, "pyramid-%d.pgm", level);
        Image smaller = every_second_pixel(convolve(image, 1, &gaussian, CLFFTX_U8));
        Picture exact = check_and_write(path, smaller, CLFFTX_U8, picture, gaussian);
        clReleaseMemObject(image.buffer);
        free(picture.pixels);
        image = smaller;
        picture = exact;
    }
    clReleaseMemObject(image.buffer);
    free(picture.pixels);
    close_test_device(&device);
    return 0;
}
