/* Runs a program's test cases, each in a process of its own. */
#ifndef CASES_H
#define CASES_H

#include <stddef.h>

#include "processes.h"

typedef struct Case {
    const char *name;
    void (*run)(void);
} Case;

#define CASE(function) {#function, function}

/* Runs the cases that the arguments name, or all, and prints "N passed, N failed". */
int run_cases(int argc, char **argv, const Case *cases, size_t count);

#define MAIN(...)                                                   \
    int main(int argc, char **argv) {                               \
        static const Case cases[] = {__VA_ARGS__};                  \
        return run_cases(argc, argv, cases, sizeof cases / sizeof *cases); \
    }

/* Runs `run(index)` in `count` threads that start together, and joins them. */
void run_threads(size_t count, void (*run)(size_t index));

/* The state of erand48, whose numbers POSIX fixes. */
typedef struct Random {
    unsigned short state[3];
} Random;
Random seeded(unsigned seed);
size_t random_below(Random *random, size_t limit);

#define PICK(state, array) ((array)[random_below(state, sizeof(array) / sizeof *(array))])

#endif
