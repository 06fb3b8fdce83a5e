/* A program written against clAmdFft.h: finds the notes of a chord in one second of noisy sound. */
#include <clAmdFft.h>
#include <math.h>
#include <time.h>

#include "check.h"
#include "device.h"

enum { SAMPLES = 48000, BINS = SAMPLES / 2 + 1, REPEATS = 100 };

static const struct {
    int hertz;
    double amplitude;
} notes[] = {{440, 1.0}, {554, 0.5}, {659, 0.25}};

static float sound[SAMPLES], spectrum[BINS][2];

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void record_sound(void) {
    for (int t = 0; t < SAMPLES; t++) {
        double sample = (double)rand() / RAND_MAX - 0.5;
        for (size_t n = 0; n < COUNT(notes); n++)
            sample += notes[n].amplitude * sin(2 * M_PI * notes[n].hertz * t / SAMPLES);
        sound[t] = (float)sample;
    }
}

/* The relative error of a sample of the bins, against direct sums. */
static double spectrum_error(void) {
    double error = 0, norm = 0;
    for (long k = 0; k < BINS; k += 110) {
        double re = 0, im = 0;
        for (long t = 0; t < SAMPLES; t++) {
            double angle = -2 * M_PI * (k * t % SAMPLES) / SAMPLES;
            re += sound[t] * cos(angle);
            im += sound[t] * sin(angle);
        }
        error += pow(spectrum[k][0] - re, 2) + pow(spectrum[k][1] - im, 2);
        norm += re * re + im * im;
    }
    return sqrt(error / norm);
}

static void print_and_check_peaks(void) {
    size_t found = 0;
    for (int k = 0; k < BINS; k++) {
        double amplitude = hypot(spectrum[k][0], spectrum[k][1]) * 2 / SAMPLES;
        if (amplitude < 0.1) continue;
        printf("Peak at %d Hz, amplitude %.2f\n", k, amplitude);
        CHECK(found < COUNT(notes) && notes[found].hertz == k);
        found++;
    }
    CHECK_EQ(found, COUNT(notes));
}

static void transform(clAmdFftPlanHandle plan, cl_command_queue queue, cl_mem input, cl_mem output, int times) {
    while (times--)
        CHECK_FFT(clAmdFftEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, 0, NULL, NULL, &input, &output, NULL));
    CHECK_CL(clFinish(queue));
}

int main(void) {
    TestDevice device = open_test_device();
    size_t length = SAMPLES;
    clAmdFftSetupData setup;
    clAmdFftPlanHandle plan;

    record_sound();
    cl_mem input = make_buffer(&device, sizeof sound, sound);
    cl_mem output = make_buffer(&device, sizeof spectrum, NULL);

    double start = milliseconds();
    CHECK_FFT(clAmdFftInitSetupData(&setup));
    CHECK_FFT(clAmdFftSetup(&setup));
    CHECK_FFT(clAmdFftCreateDefaultPlan(&plan, device.context, CLFFT_1D, &length));
    CHECK_FFT(clAmdFftSetLayout(plan, CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED));
    CHECK_FFT(clAmdFftSetResultLocation(plan, CLFFT_OUTOFPLACE));
    CHECK_FFT(clAmdFftBakePlan(plan, 1, &device.queue, NULL, NULL));
    transform(plan, device.queue, input, output, 1);
    double warm = milliseconds();
    transform(plan, device.queue, input, output, REPEATS);
    double end = milliseconds();

    read_buffer(&device, output, sizeof spectrum, spectrum);
    print_and_check_peaks();
    double error = spectrum_error();
    printf("Error against direct sums: %.1e\n", error);
    CHECK(error < 1e-6);
    printf("%d samples: %.0f ms to plan and run once, then %.3f ms a transform\n", SAMPLES, warm - start,
           (end - warm) / REPEATS);

    CHECK_FFT(clAmdFftDestroyPlan(&plan));
    CHECK_FFT(clAmdFftTeardown());
    CHECK_CL(clReleaseMemObject(input));
    CHECK_CL(clReleaseMemObject(output));
    close_test_device(&device);
    return 0;
}
