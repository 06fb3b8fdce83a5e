// Reading and writing one element of a buffer, as a pair.

#define to_pair JOIN(convert_, pair)

#define get_float(p) ((real)*(p))
#define get_double(p) (*(p))
#define get_half(p) ((real)vload_half(0, p))
#define get_uchar get_float
#define get_ushort get_float
#define get_short get_float
#define put_float(p, value) (*(p) = (float)(value))
#define put_double(p, value) (*(p) = (value))
#define put_half(p, value) vstore_half_rte(value, 0, p)
#define put_uchar(p, value) (*(p) = convert_uchar_sat_rte(value))
#define put_ushort(p, value) (*(p) = convert_ushort_sat_rte(value))
#define put_short(p, value) (*(p) = convert_short_sat_rte(value))

#define get_real(scalar, p) ((pair)(get_##scalar(p), (real)0))
#define put_real(scalar, p, value) put_##scalar(p, (value).x)
#define get_planar(scalar, re, im) ((pair)(get_##scalar(re), get_##scalar(im)))
#define put_planar(scalar, re, im, value) (put_##scalar(re, (value).x), put_##scalar(im, (value).y))

#if IS_DOUBLE
#define get_float_pair(p) convert_double2(*(p))
#define put_float_pair(p, value) (*(p) = convert_float2(value))
#else
#define get_float_pair get_double
#define put_float_pair put_double
#endif
#define get_double_pair get_double
#define put_double_pair put_double

// Two halves move as one word, which vload_half2 on global memory does not promise.
#define get_half_pair clfftx_get_half_pair
#define put_half_pair clfftx_put_half_pair
FUNCTION pair get_half_pair(__global const uint *p) {
    const uint word = *p;
    return to_pair(vload_half2(0, (const half *)&word));
}
FUNCTION void put_half_pair(__global uint *p, pair value) {
    uint word;
    vstore_half2_rte(value, 0, (half *)&word);
    *p = word;
}

// Two neighbouring reals move at once, unless the enqueue's offset is odd.
#define get_neighbours(is_aligned, p) ((is_aligned) ? *(__global pair *)(p) : (pair)((p)[0], (p)[1]))
#define put_neighbours(is_aligned, p, value) \
    do { if (is_aligned) *(__global pair *)(p) = (value); else (p)[0] = (value).x, (p)[1] = (value).y; } while (0)

#define get_user_in clfftx_get_user_in
#define put_user_out clfftx_put_user_out
#define user_spectrum clfftx_user_spectrum
