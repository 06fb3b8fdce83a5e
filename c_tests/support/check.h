/* Checks that name their place and end the program with status 1. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define FAIL(...)                                       \
    do {                                                \
        fprintf(stderr, "%s:%d: ", __FILE__, __LINE__); \
        fprintf(stderr, __VA_ARGS__);                   \
        fputc('\n', stderr);                            \
        exit(1);                                        \
    } while (0)

#define CHECK(condition)                                     \
    do {                                                     \
        if (!(condition)) FAIL("not true: %s", #condition);  \
    } while (0)

#define CHECK_EQ_BECAUSE(actual, expected, cause)                                               \
    do {                                                                                        \
        long long actual_ = (long long)(actual), expected_ = (long long)(expected);             \
        if (actual_ != expected_)                                                               \
            FAIL("%s is %lld, not %lld. %s", #actual, actual_, expected_, (const char *)(cause)); \
    } while (0)

#define CHECK_EQ(actual, expected) CHECK_EQ_BECAUSE(actual, expected, "")
#define CHECK_CL(call) CHECK_EQ(call, 0)

/* A program that does not link clfftx defines LIBRARY_MESSAGE as "". */
#ifndef LIBRARY_MESSAGE
#include <clfftx.h>
#define LIBRARY_MESSAGE clfftxGetErrorMessage()
#endif

#define CHECK_STATUS(call, status) CHECK_EQ_BECAUSE(call, status, LIBRARY_MESSAGE)
#define CHECK_FFT(call) CHECK_STATUS(call, 0)

#endif
