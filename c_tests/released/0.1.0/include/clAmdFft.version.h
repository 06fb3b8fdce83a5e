/* The version of the clAmdFft API that clfftx implements.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */
#ifndef CLAMDFFT_VERSION_H
#define CLAMDFFT_VERSION_H

#define clAmdFftVersionMajor 1
#define clAmdFftVersionMinor 10
#define clAmdFftVersionPatch 321

#endif
