// The storage types that storage.cl lacks: signed bytes, bfloat16, and pairs of integers.

#define get_char get_float
#define put_char(p, value) (*(p) = convert_char_sat_rte(value))

typedef ushort clfftx_bfloat;
typedef ushort2 clfftx_bfloat2;
#define from_bfloat(bits) ((real)as_float((uint)(bits) << 16))
#define to_bfloat clfftx_to_bfloat
FUNCTION ushort to_bfloat(real value) {
    const float single = (float)value;
    uint bits = as_uint(single);
#if IS_DOUBLE
    // Rounding to odd first keeps the second rounding from meeting a false tie.
    bits = (bits - (fabs((real)single) > fabs(value))) | ((real)single != value);
#endif
    return isnan(single) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
#define get_clfftx_bfloat(p) from_bfloat(*(p))
#define put_clfftx_bfloat(p, value) (*(p) = to_bfloat(value))

#ifdef get_parts
typedef struct { char x, y; } clfftx_char_pair;
typedef struct { uchar x, y; } clfftx_uchar_pair;
typedef struct { short x, y; } clfftx_short_pair;
typedef struct { ushort x, y; } clfftx_ushort_pair;
typedef struct { clfftx_bfloat x, y; } clfftx_clfftx_bfloat_pair;
#define get_char_pair(p) get_parts(char, p)
#define put_char_pair(p, value) put_parts(char, p, value)
#define get_uchar_pair(p) get_parts(uchar, p)
#define put_uchar_pair(p, value) put_parts(uchar, p, value)
#define get_short_pair(p) get_parts(short, p)
#define put_short_pair(p, value) put_parts(short, p, value)
#define get_ushort_pair(p) get_parts(ushort, p)
#define put_ushort_pair(p, value) put_parts(ushort, p, value)
#define get_clfftx_bfloat_pair(p) get_parts(clfftx_bfloat, p)
#define put_clfftx_bfloat_pair(p, value) put_parts(clfftx_bfloat, p, value)
#else
#define get_char_pair(p) to_pair(*(p))
#define put_char_pair(p, value) (*(p) = convert_char2_sat_rte(value))
#define get_uchar_pair(p) to_pair(*(p))
#define put_uchar_pair(p, value) (*(p) = convert_uchar2_sat_rte(value))
#define get_short_pair(p) to_pair(*(p))
#define put_short_pair(p, value) (*(p) = convert_short2_sat_rte(value))
#define get_ushort_pair(p) to_pair(*(p))
#define put_ushort_pair(p, value) (*(p) = convert_ushort2_sat_rte(value))
#define get_clfftx_bfloat_pair(p) to_pair(as_float2(convert_uint2(*(p)) << 16))
#define put_clfftx_bfloat_pair(p, value) (*(p) = (ushort2)(to_bfloat((value).x), to_bfloat((value).y)))
#endif
