#include "files.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void stop(const char *subject, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", subject);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) stop("out of memory", "%zu times %zu bytes", count, size);
    return memory;
}

FILE *open_input(const char *path) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file) stop(path, "%s", strerror(errno));
    return file;
}

char *read_file(const char *path, size_t *size) {
    FILE *file = open_input(path);
    char *data = NULL;
    *size = 0;
    for (size_t capacity = 1 << 16; !feof(file); capacity *= 2) {
        if (!(data = realloc(data, capacity + 1))) stop(path, "too large for the memory");
        *size += fread(data + *size, 1, capacity - *size, file);
        if (ferror(file)) stop(path, "%s", strerror(errno));
    }
    if (!data) stop(path, "has already been read");
    if (file != stdin) fclose(file);
    if (*size >= 3 && memcmp(data, "\xEF\xBB\xBF", 3) == 0) memmove(data, data + 3, *size -= 3);
    data[*size] = '\0';
    if (*size >= 2 && (memcmp(data, "\xFF\xFE", 2) == 0 || memcmp(data, "\xFE\xFF", 2) == 0))
        stop(path, "is UTF-16 text; save it as ASCII or UTF-8");
    return data;
}
