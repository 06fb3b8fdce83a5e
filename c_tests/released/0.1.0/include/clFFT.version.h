/* The version of the clFFT API that clfftx implements.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */
#ifndef CLFFT_VERSION_H
#define CLFFT_VERSION_H

#define clfftVersionMajor 2
#define clfftVersionMinor 12
#define clfftVersionPatch 2

#endif
