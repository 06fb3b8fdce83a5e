// Handing data from one work-group to another within a launch on NVIDIA's GPUs, as `back/ptx/trail.rs` does it.

#define take_ticket(tickets) const uint ticket = get_group_id(0)
#define if_sound(value) (value)

#define await(is_needed, counter, signals, waiters) \
    if (item == 0 && (is_needed)) { \
        uint seen, polls = 0; \
        for (;;) { \
            asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory"); \
            if (seen >= (signals)) break; \
            do { \
                asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory"); \
                if (++polls == MOST_POLLS) asm volatile("trap;"); \
            } while (seen < (signals)); \
        } \
        asm volatile("red.relaxed.gpu.global.inc.u32 [%0], %1;" :: "l"(counter), "r"((signals) + (waiters) - 1) : "memory"); \
    } \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define signal(is_needed, counter) \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); \
    if (item == 0 && (is_needed)) asm volatile("red.release.gpu.global.add.u32 [%0], 1;" :: "l"(counter) : "memory")
