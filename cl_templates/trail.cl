// Handing data from one work-group to another within a launch. OpenCL 1.2 does not promise that this works,
// so it is used only with PTX's device-scope fence, or on a CPU's coherent caches.

#if HAS_PTX
#define device_fence() asm volatile("fence.acq_rel.gpu;" ::: "memory")
#define peek(counter) (*(counter))
#else
#define device_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
#define peek(counter) atomic_or(counter, 0u)
#endif

#define take_ticket() \
    __local uint drawn; \
    if (item == 0) drawn = atomic_inc(counters); \
    barrier(CLK_LOCAL_MEM_FENCE); \
    const uint ticket = drawn

#define await(is_needed, counter, target) \
    if (item == 0 && (is_needed)) { \
        while (peek(counter) < (target)) {} \
        device_fence(); \
    } \
    barrier(CLK_GLOBAL_MEM_FENCE)

#define signal(counter) \
    barrier(CLK_GLOBAL_MEM_FENCE); \
    if (item == 0) { \
        device_fence(); \
        atomic_inc(counter); \
    }

// Accesses that the cache evicts first, which leaves it to the data between the passes.
#if HAS_PTX
#if IS_DOUBLE
#define PTX_REAL "f64"
#define PTX_REGISTER "d"
#else
#define PTX_REAL "f32"
#define PTX_REGISTER "f"
#endif
#define get_streamed clfftx_get_streamed
#define put_streamed clfftx_put_streamed
#define get_streamed_pair clfftx_get_streamed_pair
#define put_streamed_pair clfftx_put_streamed_pair
FUNCTION real get_streamed(__global const real *p) {
    real value;
    asm volatile("ld.global.cs." PTX_REAL " %0, [%1];" : "=" PTX_REGISTER(value) : "l"(p));
    return value;
}
FUNCTION pair get_streamed_pair(__global const pair *p) {
    real re, im;
    asm volatile("ld.global.cs.v2." PTX_REAL " {%0, %1}, [%2];" : "=" PTX_REGISTER(re), "=" PTX_REGISTER(im) : "l"(p));
    return (pair)(re, im);
}
FUNCTION void put_streamed(__global real *p, real value) {
    asm volatile("st.global.cs." PTX_REAL " [%0], %1;" : : "l"(p), PTX_REGISTER(value));
}
FUNCTION void put_streamed_pair(__global pair *p, pair value) {
    const real re = value.x, im = value.y;
    asm volatile("st.global.cs.v2." PTX_REAL " [%0], {%1, %2};" : : "l"(p), PTX_REGISTER(re), PTX_REGISTER(im));
}
#endif
