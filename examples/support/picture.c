#include "picture.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"

enum { MAX_SIDE = 1 << 20 };

Picture blank_picture(size_t width, size_t height) {
    return (Picture){width, height, allocate(width, height)};
}

static uint32_t noise(size_t x, size_t y) {
    uint32_t bits = (uint32_t)(x * 0x9E3779B1u + y * 0x85EBCA77u + 1);
    bits = (bits ^ bits >> 15) * 0xC2B2AE3Du;
    return bits ^ bits >> 13;
}

Picture draw_scene(size_t width, size_t height, size_t left, size_t top) {
    Picture picture = blank_picture(width, height);
    for (size_t y = top; y < top + height; y++)
        for (size_t x = left; x < left + width; x++) {
            uint32_t tile = noise(x / 64, y / 64);
            int in_disc = hypot(x % 64 - 31.5, y % 64 - 31.5) < 6 + tile % 25;
            int shade = in_disc ? 130 + (tile >> 8) % 110 : 20 + (tile >> 16) % 70;
            picture.pixels[(y - top) * width + x - left] = (unsigned char)(shade + noise(x, y) % 16);
        }
    return picture;
}

typedef struct Reader {
    const char *path;
    const unsigned char *next, *end;
} Reader;

static void skip_comment(Reader *reader) {
    if (*reader->next != '#') return;
    while (reader->next < reader->end && *reader->next != '\n' && *reader->next != '\r') reader->next++;
}

static void skip_blanks(Reader *reader) {
    for (skip_comment(reader); isspace(*reader->next); skip_comment(reader)) reader->next++;
}

static size_t read_number(Reader *reader, const char *what, size_t least, size_t most) {
    skip_blanks(reader);
    if (reader->next == reader->end) stop(reader->path, "ends where %s should be", what);
    const char *word = (const char *)reader->next;
    size_t length = strcspn(word, " \t\n\v\f\r#"), value = strtoul(word, NULL, 10);
    if (length == 0 || strspn(word, "0123456789") != length || value < least || value > most)
        stop(reader->path, "%s is \"%.*s\", not a number from %zu to %zu", what, (int)(length < 20 ? length : 20),
             word, least, most);
    reader->next += length;
    return value;
}

/* Moves from the end of the header to the first of `bytes` bytes of binary pixels. */
static void find_raster(Reader *reader, size_t bytes) {
    skip_comment(reader);
    size_t left = (size_t)(reader->end - reader->next);
    /* One blank ends the header. CR LF counts as one only when the file's size proves it. */
    size_t blanks = left == bytes + 2 && memcmp(reader->next, "\r\n", 2) == 0 ? 2 : 1;
    if (left < blanks + bytes) stop(reader->path, "is cut short by %zu bytes", blanks + bytes - left);
    if (blanks == 1 && left > bytes + 2 && memcmp(reader->next, "\r\n", 2) == 0 && reader->next[bytes + 1] != 'P')
        stop(reader->path, "has CR LF line ends and too many bytes; was it copied as text?");
    reader->next += blanks;
}

static size_t read_binary_pixel(Reader *reader, size_t white) {
    size_t value = *reader->next++;
    if (white > 255) value = value << 8 | *reader->next++;
    if (value > white) stop(reader->path, "a pixel is %zu, above the header's maximum of %zu", value, white);
    return value;
}

static int starts_picture(const Reader *reader) {
    return reader->next[0] == 'P' && (reader->next[1] == '2' || reader->next[1] == '5');
}

Picture read_pgm(const char *path) {
    size_t size;
    unsigned char *data = (unsigned char *)read_file(path, &size);
    Reader reader = {path, data, data + size};
    skip_blanks(&reader);
    if (reader.next == reader.end) stop(path, "is empty");
    if (!starts_picture(&reader))
        stop(path, "is not a grey PGM, which starts with P5 or P2; `ffmpeg -i FILE grey.pgm` converts most pictures");
    int binary = reader.next[1] == '5';
    reader.next += 2;
    size_t width = read_number(&reader, "the width", 1, MAX_SIDE);
    size_t height = read_number(&reader, "the height", 1, MAX_SIDE);
    size_t white = read_number(&reader, "the maximum grey value", 1, 65535);
    if (width > size / height) stop(path, "is cut short: %zu bytes cannot hold %zux%zu pixels", size, width, height);
    if (binary) find_raster(&reader, width * height * (white > 255 ? 2 : 1));

    Picture picture = blank_picture(width, height);
    for (size_t i = 0; i < width * height; i++) {
        size_t value = binary ? read_binary_pixel(&reader, white) : read_number(&reader, "a pixel", 0, white);
        picture.pixels[i] = (unsigned char)((value * 255 + white / 2) / white);
    }
    skip_blanks(&reader);
    if (reader.next != reader.end && !starts_picture(&reader))
        stop(path, "holds more than the %zux%zu pixels that its header states", width, height);
    free(data);
    return picture;
}

void write_pgm(const char *path, Picture picture) {
    FILE *file = fopen(path, "wb");
    if (!file || fprintf(file, "P5\n%zu %zu\n255\n", picture.width, picture.height) < 0 ||
        fwrite(picture.pixels, picture.width, picture.height, file) != picture.height || fclose(file) != 0)
        stop(path, "%s", strerror(errno));
}
