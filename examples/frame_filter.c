/* Filters raw 8-bit grey frames in the spectrum, with a function of yours, to the standard output.
 *
 * Usage: frame_filter WIDTHxHEIGHT FILE.cl FUNCTION [INPUT...]
 *
 * The function gets each bin of the first input, which by default is "-", the standard input. For each
 * further input it gets a buffer with the spectrum of that input's frame. See frame_filters.cl.
 *
 *   ffmpeg -i in.mp4 -s 640x360 -pix_fmt gray -f rawvideo - |
 *       frame_filter 640x360 frame_filters.cl sharpen |
 *       ffmpeg -f rawvideo -pix_fmt gray -s 640x360 -i - out.mp4
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "files.h"
#include "plans.h"

enum { MAX_INPUTS = 1 + CLFFTX_MAX_BUFFERS, MAX_SIDE = 65536 };

/* The user's code behind the frame's size, with its own line numbers for the compiler's messages. */
static char *load_source(const char *path, const size_t lengths[2]) {
    size_t size;
    char *code = read_file(path, &size), *source = allocate(size + 100, 1);
    sprintf(source, "#define WIDTH %zu\n#define HEIGHT %zu\n#line 1\n%s\n", lengths[0], lengths[1], code);
    free(code);
    return source;
}

/* Returns 0 at the end of the input. */
static int read_frame(FILE *input, const char *path, size_t bytes, unsigned char *frame) {
    size_t got = fread(frame, 1, bytes, input);
    if (ferror(input)) stop(path, "%s", strerror(errno));
    if (got != 0 && got != bytes)
        stop(path, "ends %zu bytes into a frame of %zu; is it raw 8-bit grey of that size?", got, bytes);
    return got != 0;
}

int main(int argc, char **argv) {
    size_t lengths[2], count = argc > 4 ? (size_t)argc - 4 : 1;
    char rest;
    if (argc < 4) stop("usage", "frame_filter WIDTHxHEIGHT FILE.cl FUNCTION [INPUT...]");
    if (sscanf(argv[1], "%9zux%9zu%c", &lengths[0], &lengths[1], &rest) != 2 || lengths[0] - 1 >= MAX_SIDE ||
        lengths[1] - 1 >= MAX_SIDE)
        stop(argv[1], "is not a frame size such as 640x360");
    if (count > MAX_INPUTS) stop("too many inputs", "the limit is %d", MAX_INPUTS);
    const char *paths[MAX_INPUTS];
    FILE *inputs[MAX_INPUTS];
    for (size_t i = 0; i < count; i++) inputs[i] = open_input(paths[i] = argc > 4 ? argv[4 + i] : "-");
    char *source = load_source(argv[2], lengths);

    /* Frames keep the standard output to themselves; all that is printed goes to the standard error. */
    if (isatty(STDOUT_FILENO)) stop("output", "is a terminal; send the frames to a pipe or a file");
    FILE *output = fdopen(dup(STDOUT_FILENO), "wb");
    CHECK(output && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0);

    TestDevice device = open_test_device();
    size_t bytes = lengths[0] * lengths[1];
    unsigned char *frame = allocate(bytes, 1);
    cl_mem pixels = make_buffer(&device, bytes, NULL), result = make_buffer(&device, bytes, NULL);
    clfftxSpectrumFunction function = {.size = sizeof function, .name = argv[3], .source = source};
    while (function.bufferCount < count - 1)
        function.buffers[function.bufferCount++] = make_buffer(&device, bin_count(lengths) * sizeof(cl_float2), NULL);

    clfftPlanHandle forward = make_real_plan(&device, CLFFT_2D, lengths);
    clfftPlanHandle filter = make_real_plan(&device, CLFFT_2D, lengths);
    CHECK_FFT(clfftxSetPlanStorage(forward, CLFFTX_INPUT, CLFFTX_U8));
    CHECK_FFT(clfftxSetPlanStorage(filter, CLFFTX_INPUT, CLFFTX_U8));
    CHECK_FFT(clfftxSetPlanStorage(filter, CLFFTX_OUTPUT, CLFFTX_U8));
    if (clfftxSetPlanSpectrumFunction(filter, &function) || clfftxPackPlan(filter) ||
        clfftBakePlan(filter, 1, &device.queue, NULL, NULL))
        stop(argv[2], "cannot use %s with %zu further inputs: %s", argv[3], count - 1, clfftxGetErrorMessage());

    size_t frames = 0;
    for (int more = 1;; frames++) {
        /* The first input goes last, when the spectra of the others are there. */
        for (size_t i = count; i-- > 0 && (more = read_frame(inputs[i], paths[i], bytes, frame));) {
            CHECK_CL(clEnqueueWriteBuffer(device.queue, pixels, CL_TRUE, 0, bytes, frame, 0, NULL, NULL));
            enqueue(&device, i ? forward : filter, pixels, i ? function.buffers[i - 1] : result);
        }
        if (!more) break;
        read_buffer(&device, result, bytes, frame);
        if (fwrite(frame, 1, bytes, output) != bytes || fflush(output) != 0) stop("output", "%s", strerror(errno));
    }
    printf("Filtered %zu frames%s.\n", frames, count > 1 ? ", to the end of the shortest input" : "");

    CHECK_FFT(clfftDestroyPlan(&forward));
    CHECK_FFT(clfftDestroyPlan(&filter));
    for (size_t i = 0; i < function.bufferCount; i++) clReleaseMemObject(function.buffers[i]);
    clReleaseMemObject(pixels);
    clReleaseMemObject(result);
    close_test_device(&device);
    free(frame);
    free(source);
    return 0;
}
