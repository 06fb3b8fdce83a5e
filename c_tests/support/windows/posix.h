/* What the tests use of POSIX and MinGW lacks. Every file is compiled with it. */
#ifndef POSIX_H
#define POSIX_H

int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);
char *strcasestr(const char *text, const char *part);
double erand48(unsigned short state[3]);

#endif
