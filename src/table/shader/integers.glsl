// Arithmetic on integers. One of 64 bits is a uvec2, low word first.
#define SIGN 0x80000000u

uint add_u32(uint a, uint b) { return a + b; }
uint subtract_u32(uint a, uint b) { return a - b; }
uint multiply_u32(uint a, uint b) { return a * b; }
uint divide_u32(uint a, uint b) { uint q = a / max(b, 1u); return b == 0u ? 0u : q; }
uint abs_u32(uint a) { return a; }
uint minimum_u32(uint a, uint b) { return min(a, b); }
uint maximum_u32(uint a, uint b) { return max(a, b); }

#define add_i32 add_u32
#define subtract_i32 subtract_u32
#define multiply_i32 multiply_u32
uint abs_i32(uint a) { return a >= SIGN ? 0u - a : a; }
uint divide_i32(uint a, uint b) { uint q = divide_u32(abs_i32(a), abs_i32(b)); return (a ^ b) >= SIGN ? 0u - q : q; }
uint minimum_i32(uint a, uint b) { return uint(min(int(a), int(b))); }
uint maximum_i32(uint a, uint b) { return uint(max(int(a), int(b))); }

uvec2 extend_u32(uint a) { return uvec2(a, 0u); }
uvec2 extend_i32(uint a) { return uvec2(a, int(a) >> 31); }
bool is_zero(uvec2 a) { return (a.x | a.y) == 0u; }
bool is_below(uvec2 a, uvec2 b) { return a.y == b.y ? a.x < b.x : a.y < b.y; }
int highest_bit(uvec2 a) { return a.y != 0u ? 32 + findMSB(a.y) : findMSB(a.x); }

// From 64 on, both shifts give 0.
uvec2 shifted_right(uvec2 a, uint by) {
    uint within = by & 31u, high = a.y >> within;
    return by >= 32u ? uvec2(by >= 64u ? 0u : high, 0u) : uvec2(a.x >> within | a.y << 1 << (31u - within), high);
}

uvec2 shifted_left(uvec2 a, uint by) {
    uint within = by & 31u, low = a.x << within;
    return by >= 32u ? uvec2(0u, by >= 64u ? 0u : low) : uvec2(low, a.y << within | a.x >> 1 >> (31u - within));
}

uvec2 whole_product(uint a, uint b) { uvec2 product; umulExtended(a, b, product.y, product.x); return product; }

uvec2 add_u64(uvec2 a, uvec2 b) { return a + b + uvec2(0u, a.x + b.x < b.x); }
uvec2 subtract_u64(uvec2 a, uvec2 b) { return a - b - uvec2(0u, a.x < b.x); }
uvec2 multiply_u64(uvec2 a, uvec2 b) { return whole_product(a.x, b.x) + uvec2(0u, a.x * b.y + a.y * b.x); }
uvec2 abs_u64(uvec2 a) { return a; }
uvec2 minimum_u64(uvec2 a, uvec2 b) { return is_below(b, a) ? b : a; }
uvec2 maximum_u64(uvec2 a, uvec2 b) { return is_below(a, b) ? b : a; }

uvec2 divide_u64(uvec2 a, uvec2 b) {
    int bit = is_zero(b) ? -1 : highest_bit(a) - highest_bit(b);
    uvec2 quotient = uvec2(0u);
    for (b = shifted_left(b, uint(bit)); bit >= 0; bit--, b = shifted_right(b, 1u)) {
        bool fits = !is_below(a, b);
        a = fits ? subtract_u64(a, b) : a;
        quotient = shifted_left(quotient, 1u) | uvec2(fits, 0u);
    }
    return quotient;
}

#define add_i64 add_u64
#define subtract_i64 subtract_u64
#define multiply_i64 multiply_u64
uvec2 negated_if(bool negates, uvec2 a) { return negates ? subtract_u64(uvec2(0u), a) : a; }
uvec2 biased(uvec2 a) { return a ^ uvec2(0u, SIGN); }
uvec2 abs_i64(uvec2 a) { return negated_if(a.y >= SIGN, a); }
uvec2 divide_i64(uvec2 a, uvec2 b) { return negated_if((a.y ^ b.y) >= SIGN, divide_u64(abs_i64(a), abs_i64(b))); }
uvec2 minimum_i64(uvec2 a, uvec2 b) { return is_below(biased(b), biased(a)) ? b : a; }
uvec2 maximum_i64(uvec2 a, uvec2 b) { return is_below(biased(a), biased(b)) ? b : a; }

// A shift by the width or more moves every bit out.
uint shift_left_u32(uint a, uint by) { return by < 32u ? a << (by & 31u) : 0u; }
uint shift_right_u32(uint a, uint by) { return by < 32u ? a >> (by & 31u) : 0u; }
uint shift_right_i32(uint a, uint by) { return uint(int(a) >> min(by, 31u)); }
uvec2 shift_left_u64(uvec2 a, uvec2 by) { return shifted_left(a, by.y == 0u ? by.x : 64u); }
uvec2 shift_right_u64(uvec2 a, uvec2 by) { return shifted_right(a, by.y == 0u ? by.x : 64u); }
uvec2 shift_right_i64(uvec2 a, uvec2 by) { uint sign = extend_i32(a.y).y; return shift_right_u64(a ^ sign, by) ^ sign; }
#define shift_left_i32 shift_left_u32
#define shift_left_i64 shift_left_u64

#define ALIKE_FOR_INTEGERS(T, TYPE) \
    TYPE remainder_##T(TYPE a, TYPE b) { return subtract_##T(a, multiply_##T(divide_##T(a, b), b)); } \
    TYPE clamp_##T(TYPE a, TYPE low, TYPE high) { return minimum_##T(maximum_##T(a, low), high); } \
    TYPE floor_##T(TYPE a) { return a; } \
    TYPE ceil_##T(TYPE a) { return a; } \
    TYPE round_##T(TYPE a) { return a; }
ALIKE_FOR_INTEGERS(u32, uint)
ALIKE_FOR_INTEGERS(i32, uint)
ALIKE_FOR_INTEGERS(u64, uvec2)
ALIKE_FOR_INTEGERS(i64, uvec2)

// Whether adding `last` to the sum before it went past the type's range, and so gave `sum`.
bool wrapped_u32(uint last, uint sum) { return sum < last; }
bool wrapped_i32(uint last, uint sum) { return (((sum - last) ^ sum) & (last ^ sum)) >= SIGN; }
bool wrapped_u64(uvec2 last, uvec2 sum) { return is_below(sum, last); }
bool wrapped_i64(uvec2 last, uvec2 sum) { return ((subtract_u64(sum, last).y ^ sum.y) & (last.y ^ sum.y)) >= SIGN; }

// Whether a sum of three words is beyond the type's range.
bool exceeds_u64(uint low, uint middle, uint high) { return high != 0u; }
bool exceeds_i64(uint low, uint middle, uint high) { return high != extend_i32(middle).y; }
bool exceeds_u32(uint low, uint middle, uint high) { return (middle | high) != 0u; }
bool exceeds_i32(uint low, uint middle, uint high) { return uvec2(middle, high) != extend_i32(low).yy; }
