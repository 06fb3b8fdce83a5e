// Handing data from one work-group to another within a launch. OpenCL 1.2 does not promise that this works,
// so it is used only with PTX's device-scope fence, or on a CPU's coherent caches.

#if HAS_DEVICE_FENCE
#define device_fence() asm volatile("fence.acq_rel.gpu;" ::: "memory")
#define peek(counter) (*(counter))
#else
#define device_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
#define peek(counter) atomic_or(counter, 0u)
#endif

// The last of a counter's uses leaves it zero for the next launch.
FUNCTION uint clfftx_count(volatile __global uint *counter, uint uses) {
    const uint before = atomic_inc(counter);
    if (before + 1 == uses) atomic_xchg(counter, 0u);
    return before;
}

#define take_ticket(tickets) \
    __local uint drawn; \
    if (item == 0) drawn = clfftx_count(counters, tickets); \
    barrier(CLK_LOCAL_MEM_FENCE); \
    const uint ticket = drawn

// Handing over a place to write needs no fence: loads are over once their values have been used.
#define await(is_needed, counter, signals, waiters, carries_data) \
    if (item == 0 && (is_needed)) { \
        while (peek(counter) < (signals)) {} \
        if (carries_data) device_fence(); \
        clfftx_count(counter, (signals) + (waiters)); \
    } \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// PoCL 3.1 miscompiles the branch unless a barrier follows it.
#define signal(is_needed, counter, carries_data) \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); \
    if (item == 0 && (is_needed)) { \
        if (carries_data) device_fence(); \
        atomic_inc(counter); \
    } \
    if (BARRIER_AFTER_BRANCH) barrier(CLK_LOCAL_MEM_FENCE)
