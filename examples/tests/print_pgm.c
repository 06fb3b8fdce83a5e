/* Prints a PGM file as the examples read it: its size, then its pixels. */
#include "files.h"
#include "picture.h"

int main(int argc, char **argv) {
    if (argc != 2) stop("usage", "print_pgm FILE");
    Picture picture = read_pgm(argv[1]);
    printf("%zux%zu", picture.width, picture.height);
    for (size_t i = 0; i < picture.width * picture.height; i++) printf(" %d", picture.pixels[i]);
    putchar('\n');
    return 0;
}
