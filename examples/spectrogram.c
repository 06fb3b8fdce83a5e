/* Draws the spectrogram of a sound file. One call cuts the samples into frames, tapers and transforms them, adds
 * the channels' power, and stores its decibels as the picture's bytes, with the highest frequency on top.
 *
 * Usage: spectrogram SOUND.wav PICTURE.png
 */
#include <math.h>
#include <png.h>
#include <sndfile.h>

#include "files.h"
#include "plans.h"

enum { LENGTH = 1024, HEIGHT = LENGTH / 2 + 1, USUAL_WIDTH = 1200, LEAST_HOP = LENGTH / 8, MOST_HOP = LENGTH / 2 };
/* A sine of full amplitude is this many decibels above black. */
enum { RANGE = 100 };

/* Interleaved channels, followed by silence for the last frame. */
static float *read_sound(const char *path, SF_INFO *info) {
    SNDFILE *file = sf_open(path, SFM_READ, info);
    if (!file) stop(path, "%s", sf_strerror(NULL));
    float *samples = allocate((size_t)info->frames + LENGTH, info->channels * sizeof *samples);
    info->frames = sf_readf_float(file, samples, info->frames);
    if (sf_error(file)) stop(path, "%s", sf_strerror(file));
    if (info->frames == 0) stop(path, "holds no samples");
    sf_close(file);
    return samples;
}

/* From black through blue and red to white. */
static void write_picture(const char *path, size_t width, const unsigned char *levels) {
    unsigned char colours[256][3];
    for (int level = 0; level < 256; level++) {
        double x = fmin(1, (double)level / RANGE);
        double parts[3] = {2.2 * x - 0.4, 2 * x - 1, fmax(0.6 * sin(M_PI * fmin(1, x / 0.7)), 4 * x - 3)};
        for (int part = 0; part < 3; part++)
            colours[level][part] = (unsigned char)(255 * fmin(1, fmax(0, parts[part])));
    }
    png_image image = {.version = PNG_IMAGE_VERSION, .width = (png_uint_32)width, .height = HEIGHT,
                       .format = PNG_FORMAT_RGB_COLORMAP, .colormap_entries = 256};
    if (!png_image_write_to_file(&image, path, 0, levels, 0, colours)) stop(path, "%s", image.message);
}

int main(int argc, char **argv) {
    if (argc != 3) stop("usage", "spectrogram SOUND.wav PICTURE.png");
    SF_INFO info = {0};
    float *samples = read_sound(argv[1], &info);
    size_t count = (size_t)info.frames, channels = (size_t)info.channels, length = LENGTH;
    size_t hop = (size_t)fmin(fmax(count / USUAL_WIDTH + 1, LEAST_HOP), MOST_HOP), width = (count - 1) / hop + 1;

    TestDevice device = open_test_device();
    cl_mem input = make_buffer(&device, (count + LENGTH) * channels * sizeof *samples, samples);
    cl_mem output = make_buffer(&device, width * HEIGHT, NULL), taper = make_hann_taper(&device, LENGTH);
    clfftxAxis axis = {sizeof axis, LENGTH, channels, -width};
    clfftxAxis frames_and_channels[2] = {{sizeof axis, width, hop * channels, 1}, {sizeof axis, channels, 1, 0}};
    clfftPlanHandle plan = make_real_plan(&device, CLFFT_1D, &length);
    CHECK_FFT(clfftxSetPlanAxes(plan, 1, &axis));
    CHECK_FFT(clfftxSetPlanLoops(plan, 2, frames_and_channels));
    CHECK_FFT(clfftxSetPlanTapers(plan, CLFFTX_INPUT, 1, &taper));
    CHECK_FFT(clfftxSetPlanScale(plan, CLFFT_FORWARD, pow(10, RANGE / 20.0) * 4 / LENGTH / sqrt(channels)));
    CHECK_FFT(clfftxSetPlanMeasure(plan, CLFFTX_DECIBELS, 0));
    CHECK_FFT(clfftxSetPlanOptions(plan, CLFFTX_SUM_BATCH));
    CHECK_FFT(clfftxSetPlanStorage(plan, CLFFTX_OUTPUT, CLFFTX_U8));
    CHECK_FFT(clfftxEnqueueTransform(plan, CLFFT_FORWARD, 1, &device.queue, 0, NULL, NULL, &input, 0, &output,
                                     (HEIGHT - 1) * width, NULL));
    unsigned char *levels = allocate(width, HEIGHT);
    read_buffer(&device, output, width * HEIGHT, levels);
    write_picture(argv[2], width, levels);

    size_t loudest = 0;
    for (size_t at = 0; at < width * HEIGHT; at++)
        if (levels[at] > levels[loudest]) loudest = at;
    printf("%s: %zux%d, loudest at %.0f Hz with %d dB\n", argv[2], width, HEIGHT,
           (double)(HEIGHT - 1 - loudest / width) * info.samplerate / LENGTH, levels[loudest] - RANGE);

    CHECK_FFT(clfftDestroyPlan(&plan));
    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseMemObject(taper);
    close_test_device(&device);
    free(levels);
    free(samples);
    return 0;
}
