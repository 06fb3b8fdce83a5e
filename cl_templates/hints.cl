// Accesses with hints for the caches of NVIDIA's GPUs.

#if TRAILS
// Evicted first, which leaves the cache to the data between the passes.
#define LOAD_HINT ".cs"
#define STORE_HINT ".cs"
#else
// A narrow load fetches what the neighbouring groups will ask for, and stores do not displace the twiddles.
#define LOAD_HINT ".L2::256B"
#define STORE_HINT ".L1::no_allocate"
#endif

#if IS_DOUBLE
#define PTX_REAL "f64"
#define PTX_REGISTER "d"
#else
#define PTX_REAL "f32"
#define PTX_REGISTER "f"
#endif
#define get_hinted clfftx_get_hinted
#define put_hinted clfftx_put_hinted
#define get_hinted_pair clfftx_get_hinted_pair
#define put_hinted_pair clfftx_put_hinted_pair
FUNCTION real get_hinted(__global const real *p) {
    real value;
    asm volatile("ld.global" LOAD_HINT "." PTX_REAL " %0, [%1];" : "=" PTX_REGISTER(value) : "l"(p));
    return value;
}
FUNCTION pair get_hinted_pair(__global const pair *p) {
    real re, im;
    asm volatile("ld.global" LOAD_HINT ".v2." PTX_REAL " {%0, %1}, [%2];" : "=" PTX_REGISTER(re), "=" PTX_REGISTER(im) : "l"(p));
    return (pair)(re, im);
}
FUNCTION void put_hinted(__global real *p, real value) {
    asm volatile("st.global" STORE_HINT "." PTX_REAL " [%0], %1;" : : "l"(p), PTX_REGISTER(value));
}
FUNCTION void put_hinted_pair(__global pair *p, pair value) {
    const real re = value.x, im = value.y;
    asm volatile("st.global" STORE_HINT ".v2." PTX_REAL " [%0], {%1, %2};" : : "l"(p), PTX_REGISTER(re), PTX_REGISTER(im));
}

// Costs nothing, but no load is moved across it.
#define issue_loads() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
