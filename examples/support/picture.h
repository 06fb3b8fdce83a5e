/* 8-bit grey pictures on the host. Free `pixels` when done. */
#ifndef PICTURE_H
#define PICTURE_H

#include <stddef.h>

typedef struct Picture {
    size_t width, height;
    unsigned char *pixels; /* packed rows */
} Picture;

Picture blank_picture(size_t width, size_t height);

/* The view from (left, top) of an endless scene of discs on a fine grain. */
Picture draw_scene(size_t width, size_t height, size_t left, size_t top);

/* The first picture of a binary or plain PGM file of any depth, scaled to 8 bits. */
Picture read_pgm(const char *path);
void write_pgm(const char *path, Picture picture);

#endif
