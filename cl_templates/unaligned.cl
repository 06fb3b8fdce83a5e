// Replaces the accesses to whole pairs, for buffers that are aligned only as their scalars are.

typedef struct { ushort x, y; } clfftx_half_pair;
typedef struct { float x, y; } clfftx_float_pair;
#if IS_DOUBLE
typedef struct { double x, y; } clfftx_double_pair;
#endif

#undef get_half_pair
#undef put_half_pair
#undef get_float_pair
#undef put_float_pair
#undef get_double_pair
#undef put_double_pair
#undef get_neighbours
#undef put_neighbours

// Through an integer: rusticl 22.3 miscompiles a pointer to a struct that is cast to a scalar's and then advanced.
#define second_part(scalar, p) (__global scalar *)((uintptr_t)(p) + sizeof(*(p)) / 2)
#define get_parts(scalar, p) get_planar(scalar, (__global const scalar *)(p), second_part(scalar, p))
#define put_parts(scalar, p, value) put_planar(scalar, (__global scalar *)(p), second_part(scalar, p), value)
#define get_half_pair(p) get_parts(half, p)
#define put_half_pair(p, value) put_parts(half, p, value)
#define get_float_pair(p) get_parts(float, p)
#define put_float_pair(p, value) put_parts(float, p, value)
#define get_double_pair(p) get_parts(double, p)
#define put_double_pair(p, value) put_parts(double, p, value)
#define get_neighbours(is_aligned, p) ((pair)((p)[0], (p)[1]))
#define put_neighbours(is_aligned, p, value) ((p)[0] = (value).x, (p)[1] = (value).y)
