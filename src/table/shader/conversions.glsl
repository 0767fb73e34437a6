// From one type to another, as Rust's `as`, and the order of any two numbers. An f64 is the uvec2 of its bits.

// SwiftShader's own conversion rounds twice from 2^31 on. Here only the sum is rounded.
uint f32_of_u32(uint a) { precise float r = float(int(a >> 16)) * 65536.0 + float(int(a & 0xffffu)); return BITS(r); }
uint f32_of_i32(uint a) { return BITS(float(int(a))); }
uint u32_of_f32(uint a) { return a > INFINITE ? 0u : a >= 0x4f800000u ? ~0u : uint(FLOAT(a)); }
uint i32_of_f32(uint a) { return is_nan(a) ? 0u : abs_f32(a) >= 0x4f000000u ? ~SIGN + (a >> 31) : uint(int(FLOAT(a))); }

// Normalized integers, and back.
uint unit_u32(uint a, uint greatest) { return a >= greatest ? ONE : divide_f32(f32_of_u32(a), f32_of_u32(greatest)); }
uint unit_i32(uint a, uint greatest) { return unit_u32(abs_i32(a), greatest) | (a & SIGN); }

uint stored_u32(uint a, uint greatest) {
    uvec2 doubled = shifted_right(whole_product(digits_of(a), greatest), excess(149u, exponent_of(a)));
    return a > INFINITE ? 0u : a >= ONE ? greatest : shifted_right(add_u64(doubled, uvec2(1u, 0u)), 1u).x;
}

uint stored_i32(uint a, uint greatest) { return a >= SIGN ? 0u - stored_u32(abs_f32(a), greatest) : stored_u32(a, greatest); }

// Any number of any type: digits * 2^(exponent - 63), with the first digit set, or one of these.
struct Exact {
    uvec2 digits;
    int exponent;
    bool negative;
};

const int OF_ZERO = -2000, OF_INFINITY = 2000, OF_NAN = 2001;

Exact exact(uvec2 digits, int scale, bool negative) {
    int top = highest_bit(digits);
    return Exact(shifted_left(digits, uint(63 - top)), top < 0 ? OF_ZERO : top + scale, negative);
}

// A float with so many bits in its fraction, and this bias.
Exact exact_float(uvec2 fraction, uint bits, uint biased, uint bias, bool negative) {
    if (biased == 2u * bias + 1u) return Exact(uvec2(0u), is_zero(fraction) ? OF_INFINITY : OF_NAN, negative);
    return exact(fraction | shifted_left(uvec2(min(biased, 1u), 0u), bits), int(max(biased, 1u) - bias - bits), negative);
}

Exact exact_u64(uvec2 a) { return exact(a, 0, false); }
Exact exact_i64(uvec2 a) { return exact(abs_i64(a), 0, a.y >= SIGN); }
Exact exact_u32(uint a) { return exact_u64(extend_u32(a)); }
Exact exact_i32(uint a) { return exact(extend_u32(abs_i32(a)), 0, a >= SIGN); }
Exact exact_f32(uint a) { return exact_float(uvec2(a % LEAST_NORMAL, 0u), 23u, exponent_of(a), 127u, a >= SIGN); }
Exact exact_f64(uvec2 a) { return exact_float(uvec2(a.x, a.y & 0xfffffu), 52u, a.y << 1 >> 21, 1023u, a.y >= SIGN); }

// The magnitude of the nearest such float, ties to even, and what that leaves of `a`.
uvec2 nearest_float(Exact a, uint bits, int bias, out Exact left) {
    int biased = a.exponent + bias;
    uint dropped = 63u - bits + uint(max(1 - biased, 0));
    uvec2 kept = shifted_right(a.digits, dropped), rest = dropped > 64u ? uvec2(0u) : shifted_left(a.digits, 64u - dropped);
    bool rises = is_below(uvec2(0u, SIGN), rest | uvec2(kept.x & 1u, 0u));
    left = a;
    if (dropped <= 64u) left = exact(negated_if(rises, rest), a.exponent - 127 + int(dropped), a.negative != rises);
    // The first digit, and any carry out of it, adds to the exponent.
    uvec2 finite = add_u64(add_u64(shifted_left(uvec2(max(biased, 1) - 1, 0u), bits), kept), uvec2(rises, 0u));
    return biased <= 2 * bias ? finite : shifted_left(uvec2(4 * bias + 2 + int(a.exponent == OF_NAN), 0u), bits - 1u);
}

uint signed_if(bool negative) { return negative ? SIGN : 0u; }
uint f32_of_exact(Exact a) { Exact left; return nearest_float(a, 23u, 127, left).x | signed_if(a.negative); }
uvec2 f64_of_exact(Exact a) { Exact left; return nearest_float(a, 52u, 1023, left) | uvec2(0u, signed_if(a.negative)); }

// The nearest to an integer of three words. Below the two highest, it matters only whether any bit is set.
uint f32_of_words(uint low, uint middle, uint high, bool negative) {
    uvec2 upper = negative ? add_u64(~uvec2(middle, high), uvec2(low == 0u, 0u)) : uvec2(middle, high);
    if (upper.y != 0u) return f32_of_exact(exact(upper | uvec2(low != 0u, 0u), 32, negative));
    return f32_of_exact(exact(uvec2(negative ? 0u - low : low, upper.x), 0, negative));
}

// The high and the low part of an f64.
uvec2 fround(uvec2 bits) {
    Exact a = exact_f64(bits), left;
    uint high = nearest_float(a, 23u, 127, left).x;
    return uvec2(high | signed_if(a.negative), high >= INFINITE || left.exponent == OF_ZERO ? 0u : f32_of_exact(left));
}

// The whole part of the magnitude, or `most` if that is less. NaN gives 0.
uvec2 truncated(Exact a, uvec2 most) {
    if (a.exponent > 63) return a.exponent == OF_NAN ? uvec2(0u) : most;
    return minimum_u64(shifted_right(a.digits, uint(63 - a.exponent)), most);
}

uvec2 u64_of_exact(Exact a) { return truncated(a, uvec2(a.negative ? 0u : ~0u)); }
uvec2 i64_of_exact(Exact a) { return negated_if(a.negative, truncated(a, a.negative ? uvec2(0u, SIGN) : uvec2(~0u, ~SIGN))); }
uint u32_of_exact(Exact a) { return truncated(a, uvec2(a.negative ? 0u : ~0u, 0u)).x; }
uint i32_of_exact(Exact a) { return negated_if(a.negative, truncated(a, uvec2(~SIGN + uint(a.negative), 0u))).x; }

// How a compares with b: one of these, or 0 if either is NaN.
const uint LESS = 1u, EQUAL = 2u, GREATER = 4u;

uint order_u32(uint a, uint b) { return a < b ? LESS : a == b ? EQUAL : GREATER; }
uint order_i32(uint a, uint b) { return int(a) < int(b) ? LESS : a == b ? EQUAL : GREATER; }
uint order_u64(uvec2 a, uvec2 b) { return a.y == b.y ? order_u32(a.x, b.x) : order_u32(a.y, b.y); }
uint order_i64(uvec2 a, uvec2 b) { return order_u64(biased(a), biased(b)); }

uint order_f32(uint a, uint b) {
    return is_nan(a) || is_nan(b) ? 0u : order_i32(a >= SIGN ? SIGN - a : a, b >= SIGN ? SIGN - b : b);
}

uint order_exact(Exact a, Exact b) {
    if (a.exponent == OF_NAN || b.exponent == OF_NAN) return 0u;
    uint sizes = a.exponent == b.exponent ? order_u64(a.digits, b.digits) : order_i32(a.exponent, b.exponent);
    if (a.negative == b.negative) return a.negative ? GREATER >> sizes / 2u : sizes;
    return max(a.exponent, b.exponent) == OF_ZERO ? EQUAL : a.negative ? LESS : GREATER;
}

// Row numbers. No table has a row ~0u.
uint id_of_u32(uint a) { return a; }
uint id_of_i32(uint a) { return a >= SIGN ? ~0u : a; }
uint id_of_u64(uvec2 a) { return a.y != 0u ? ~0u : a.x; }
#define id_of_i64 id_of_u64
uint id_of_f32(uint a) { uint id = u32_of_f32(a); return f32_of_u32(id) == a || a == SIGN ? id : ~0u; }
uint id_of_f64(uvec2 a) { uint id = u32_of_exact(exact_f64(a)); return order_exact(exact_u32(id), exact_f64(a)) == EQUAL ? id : ~0u; }

// A u64 that is in the same order as `a`, or twice the word `for_nan`. And back.
uvec2 key_u64(uvec2 a, uint for_nan) { return a; }
uvec2 key_i64(uvec2 a, uint for_nan) { return biased(a); }
uvec2 key_f64(uvec2 a, uint for_nan) { return exact_f64(a).exponent == OF_NAN ? uvec2(for_nan) : a.y >= SIGN ? ~a : biased(a); }
uvec2 u64_of_key(uvec2 key) { return key; }
uvec2 i64_of_key(uvec2 key) { return biased(key); }

uvec2 f64_of_key(uvec2 key) {
    key = minimum_u64(maximum_u64(key, uvec2(~0u, 0x000fffffu)), uvec2(0u, 0xfff00000u));
    return key.y >= SIGN ? biased(key) : ~key;
}

// The place of `a` among the keys of a sort, from the other end if `flip` is all ones. Zeros are equal, and NaNs last.
uvec2 rank_u32(uint a, uint flip) { return extend_u32(a ^ flip); }
uvec2 rank_i32(uint a, uint flip) { return rank_u32(a ^ SIGN, flip); }
uvec2 rank_f32(uint a, uint flip) { return extend_u32(is_nan(a) ? ~0u : key_of(a == SIGN ? 0u : a) ^ flip); }
uvec2 rank_u64(uvec2 a, uint flip) { return a ^ flip; }
uvec2 rank_i64(uvec2 a, uint flip) { return biased(a) ^ flip; }
uvec2 rank_f64(uvec2 a, uint flip) { return key_f64(is_zero(biased(a)) ? uvec2(0u) : a, ~flip) ^ flip; }
