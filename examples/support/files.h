/* Files for the examples. Whatever fails ends the program with a message that names the cause. */
#ifndef FILES_H
#define FILES_H

#include <stdio.h>

/* Prints "subject: message" and exits with status 1. */
void stop(const char *subject, const char *format, ...) __attribute__((noreturn, format(printf, 2, 3)));

/* Zeroed memory. */
void *allocate(size_t count, size_t size);

/* "-" is the standard input. */
FILE *open_input(const char *path);

/* All of a file, without a UTF-8 byte order mark, and followed by a NUL that *size does not count. */
char *read_file(const char *path, size_t *size);

#endif
