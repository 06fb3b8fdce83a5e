#ifndef FORWARD_H
#define FORWARD_H

/* The function of forward.c that is exported as `symbol`, or NULL. */
__attribute__((visibility("hidden"))) void *find_forwarder(const char *symbol);

#endif
