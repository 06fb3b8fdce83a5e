// Mesa's zink builds no pipeline for `i < n ? (float)bytes[i] : 0`. Placing the byte in the mantissa of 2^23 gives
// the same number without a conversion.

#undef get_uchar
#define get_uchar(p) ((real)(as_float(0x4b000000u | *(p)) - 0x1p23f))
#undef get_char
#define get_char(p) ((real)(as_float(0x4b000080u ^ as_uchar(*(p))) - (0x1p23f + 128)))
