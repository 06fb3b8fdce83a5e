// Handing data from one work-group to another within a launch. OpenCL 1.2 does not promise that this works,
// so it takes the device-scope atomics of OpenCL C 2.0 and 3.0.
//
// A wait ends after MOST_POLLS. OpenCL C cannot fail a launch, so the group sets the alarm, which stays set for the
// host to find, and it and every later group store only NaN.

#define RELAXED memory_order_relaxed, memory_scope_device
#define device_fence() atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device)
#define peek(counter) atomic_load_explicit((volatile __global atomic_uint *)(counter), RELAXED)
#define increment(counter) atomic_fetch_add_explicit((volatile __global atomic_uint *)(counter), 1u, RELAXED)
#define overwrite(counter, value) atomic_store_explicit((volatile __global atomic_uint *)(counter), value, RELAXED)

// Once one wait has run out, the others need not.
#define may_poll_again(polls) (polls < MOST_POLLS && (polls % 256 != 0 || !peek(counters + ALARM_WORD)))
#define if_sound(value) times(value, one_or_nan)

// The last of a counter's uses leaves it zero for the next launch.
FUNCTION uint clfftx_count(volatile __global uint *counter, uint uses) {
    const uint before = increment(counter);
    if (before + 1 == uses) overwrite(counter, 0u);
    return before;
}

#define take_ticket(tickets) \
    __local uint drawn; \
    __local real one_or_nan; \
    if (item == 0) { \
        one_or_nan = peek(counters + ALARM_WORD) ? NAN : 1.0f; \
        drawn = clfftx_count(counters, tickets); \
    } \
    barrier(CLK_LOCAL_MEM_FENCE); \
    const uint ticket = drawn

// A group that gives up does not count itself, which others would take for a signal.
#define await(is_needed, counter, signals, waiters) \
    if (item == 0 && (is_needed)) { \
        uint seen, polls = 0; \
        while ((seen = peek(counter)) < (signals) && (++polls, may_poll_again(polls))) {} \
        if (seen < (signals)) { \
            overwrite(counters + ALARM_WORD, 1u); \
            one_or_nan = NAN; \
        } else { \
            device_fence(); \
            clfftx_count(counter, (signals) + (waiters)); \
        } \
    } \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// PoCL 3.1 miscompiles the branch unless a barrier follows it.
#define signal(is_needed, counter) \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); \
    if (item == 0 && (is_needed)) { \
        device_fence(); \
        increment(counter); \
    } \
    if (BARRIER_AFTER_BRANCH) barrier(CLK_LOCAL_MEM_FENCE)
