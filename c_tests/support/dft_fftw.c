#include "dft.h"

#include <fftw3.h>
#include <pthread.h>

#define LIBRARY_MESSAGE ""
#include "check.h"

void reference_dft(const Shape *shape, Complex *data, int sign) {
    static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER; /* FFTW's serves one thread at a time */
    int lengths[] = {(int)shape->lengths[2], (int)shape->lengths[1], (int)shape->lengths[0]};
    int distance = lengths[0] * lengths[1] * lengths[2];
    pthread_mutex_lock(&planner);
    fftwl_plan plan = fftwl_plan_many_dft(3, lengths, (int)shape->batch, data, NULL, 1, distance, data, NULL, 1,
                                          distance, sign, FFTW_ESTIMATE);
    CHECK(plan);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
    pthread_mutex_unlock(&planner);
}
