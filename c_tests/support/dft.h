/* The right answer: from FFTW in dft_fftw.c, and without it in dft_plain.c. */
#ifndef DFT_H
#define DFT_H

#include <complex.h>

#include "job.h"

typedef long double complex Complex;

/* In place, on a packed batch, with no scale. */
void reference_dft(const Shape *shape, Complex *data, int sign);

#endif
