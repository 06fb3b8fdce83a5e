// Accesses to data that passes through once. NVIDIA's caches evict it first, which leaves them to the data between
// trailing passes.

#if IS_DOUBLE
#define PTX_REAL "f64"
#define PTX_REGISTER "d"
#else
#define PTX_REAL "f32"
#define PTX_REGISTER "f"
#endif

#define get_streamed clfftx_get_streamed
#define put_streamed clfftx_put_streamed
FUNCTION real get_streamed(__global const real *p) {
    real x;
    asm volatile("ld.global.cs." PTX_REAL " %0, [%1];" : "=" PTX_REGISTER(x) : "l"(p) : "memory");
    return x;
}
FUNCTION void put_streamed(__global real *p, real x) {
    asm volatile("st.global.cs." PTX_REAL " [%0], %1;" :: "l"(p), PTX_REGISTER(x) : "memory");
}

#define get_streamed_pair clfftx_get_streamed_pair
#define put_streamed_pair clfftx_put_streamed_pair
FUNCTION pair get_streamed_pair(__global const pair *p) {
    real x, y;
    asm volatile("ld.global.cs.v2." PTX_REAL " {%0, %1}, [%2];" : "=" PTX_REGISTER(x), "=" PTX_REGISTER(y) : "l"(p) : "memory");
    return (pair)(x, y);
}
FUNCTION void put_streamed_pair(__global pair *p, pair value) {
    const real x = value.x, y = value.y;
    asm volatile("st.global.cs.v2." PTX_REAL " [%0], {%1, %2};" :: "l"(p), PTX_REGISTER(x), PTX_REGISTER(y) : "memory");
}

#define get_streamed_neighbours(is_aligned, p) \
    ((is_aligned) ? get_streamed_pair((__global pair *)(p)) : (pair)((p)[0], (p)[1]))
#define put_streamed_neighbours(is_aligned, p, value) \
    do { if (is_aligned) put_streamed_pair((__global pair *)(p), value); else (p)[0] = (value).x, (p)[1] = (value).y; } while (0)
