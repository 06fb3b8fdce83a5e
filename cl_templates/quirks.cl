// Intel's CPU runtime, known by an extension of its own, miscompiles some loaded values that live across a
// barrier: those of `restrict` tables, and those loaded and used under the same condition. Branches that it
// cannot see through keep the two sides apart.

#ifdef cl_intel_vec_len_hint
#define restrict
#define barrier(fences) \
    do { \
        volatile int never = 0; \
        if (never) never = 0; \
        barrier(fences); \
        if (never) never = 0; \
    } while (0)
#endif
