// The steps of an expression. Each takes and gives bits, and guards what GLSL leaves undefined.
#define FLOAT uintBitsToFloat
#define BITS floatBitsToUint
#define SIGN 0x80000000u
#define ONE 0x3f800000u
#define INFINITE 0x7f800000u
#define NOT_A_NUMBER 0x7fc00000u

bool is_nan(uint a) { return (a & ~SIGN) > INFINITE; }
bool is_negative(uint a) { return a > SIGN; }

// `precise` rounds each step by itself, so that a result does not depend on what was fused.
uint add_f32(uint a, uint b) { precise float r = FLOAT(a) + FLOAT(b); return BITS(r); }
uint subtract_f32(uint a, uint b) { precise float r = FLOAT(a) - FLOAT(b); return BITS(r); }
uint multiply_f32(uint a, uint b) { precise float r = FLOAT(a) * FLOAT(b); return BITS(r); }
uint divide_f32(uint a, uint b) { precise float r = FLOAT(a) / FLOAT(b); return BITS(r); }
uint abs_f32(uint a) { return a & ~SIGN; }
uint minimum_f32(uint a, uint b) { return is_nan(a) ? b : is_nan(b) ? a : FLOAT(b) < FLOAT(a) ? b : a; }
uint maximum_f32(uint a, uint b) { return is_nan(a) ? b : is_nan(b) ? a : FLOAT(b) > FLOAT(a) ? b : a; }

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

uint sin_f32(uint a) { return abs_f32(a) >= INFINITE ? NOT_A_NUMBER : BITS(sin(FLOAT(a))); }
uint cos_f32(uint a) { return abs_f32(a) >= INFINITE ? NOT_A_NUMBER : BITS(cos(FLOAT(a))); }
uint tan_f32(uint a) { return divide_f32(sin_f32(a), cos_f32(a)); }
uint sqrt_f32(uint a) { return is_negative(a) ? NOT_A_NUMBER : a >= INFINITE ? a : BITS(sqrt(FLOAT(a))); }

uint exp_f32(uint a) {
    float x = FLOAT(a);
    return is_nan(a) ? a : x > 88.7228 ? INFINITE : x < -104.0 ? 0u : BITS(exp(x));
}

uint log_f32(uint a) {
    return a << 1 == 0u ? SIGN | INFINITE : is_negative(a) ? NOT_A_NUMBER : a >= INFINITE ? a : BITS(log(FLOAT(a)));
}

uint pow_f32(uint a, uint b) {
    float x = FLOAT(abs_f32(a)), y = FLOAT(b);
    bool whole = abs_f32(b) >= 0x4b000000u || trunc(y) == y;
    uint count = abs_f32(b) < 0x4b800000u && whole ? uint(abs(y)) : 1u << 24;
    uint magnitude = exp_f32(multiply_f32(b, log_f32(abs_f32(a))));
    // Small whole powers are products, so that they are exact where they can be.
    float product = 1.0;
    [[unroll]] for (uint bit = 1u; bit < 32u; bit *= 2u, x *= x) product = (count & bit) != 0u ? product * x : product;
    if (count < 32u && b < SIGN) magnitude = BITS(product);
    if (abs_f32(a) == ONE) magnitude = ONE;
    if (b << 1 == 0u || a == ONE) return ONE;
    if (is_nan(a) || is_nan(b) || (is_negative(a) && abs_f32(a) != INFINITE && !whole)) return NOT_A_NUMBER;
    return magnitude | (a & count << 31);
}

// SwiftShader's own conversion rounds twice from 2^31 on. Here only the sum is rounded.
uint f32_of_u32(uint a) { precise float r = float(int(a >> 16)) * 65536.0 + float(int(a & 0xffffu)); return BITS(r); }
uint f32_of_i32(uint a) { return BITS(float(int(a))); }
uint u32_of_f32(uint a) { return a > INFINITE ? 0u : a >= 0x4f800000u ? ~0u : uint(FLOAT(a)); }
uint i32_of_f32(uint a) { return is_nan(a) ? 0u : abs_f32(a) >= 0x4f000000u ? ~SIGN + (a >> 31) : uint(int(FLOAT(a))); }

// Normalized integers. The ends of the range are exact, however the device divides.
uint unit_u32(uint a, uint greatest) { return a >= greatest ? ONE : divide_f32(f32_of_u32(a), f32_of_u32(greatest)); }
uint unit_i32(uint a, uint greatest) { return unit_u32(abs_i32(a), greatest) | (a & SIGN); }

// Row numbers. No table has a row ~0u.
uint id_of_u32(uint a) { return a; }
uint id_of_i32(uint a) { return a >= SIGN ? ~0u : a; }
uint id_of_f32(uint a) { uint id = u32_of_f32(a); return f32_of_u32(id) == a || a == SIGN ? id : ~0u; }

// Negative if a < b, 0 if they are equal, positive if a > b, and NaN if b is.
float order_u32(uint a, uint b) { return a < b ? -1.0 : float(a > b); }
float order_i32_u32(uint a, uint b) { return a >= SIGN ? -1.0 : order_u32(a, b); }

// Rounding `a` keeps the order unless it gives `b`, which is then a whole number.
float order_rounded(float a, uint b, float if_equal) {
    return is_nan(b) ? FLOAT(b) : a < FLOAT(b) ? -1.0 : a > FLOAT(b) ? 1.0 : if_equal;
}

float order_u32_f32(uint a, uint b) {
    return order_rounded(FLOAT(f32_of_u32(a)), b, b == 0x4f800000u ? -1.0 : order_u32(a, u32_of_f32(b)));
}

float order_i32_f32(uint a, uint b) {
    return order_rounded(float(int(a)), b, b == 0x4f000000u ? -1.0 : order_u32(a ^ SIGN, i32_of_f32(b) ^ SIGN));
}

// 64-bit integers, low word first. Shifts are from 0 to 63.
uvec2 shifted_right(uvec2 a, uint by) {
    return by >= 32u ? uvec2(a.y >> (by & 31u), 0u) : uvec2(a.x >> by | a.y << 1 << (31u - by), a.y >> by);
}

uvec2 shifted_left(uvec2 a, uint by) {
    return by >= 32u ? uvec2(0u, a.x << (by & 31u)) : uvec2(a.x << by, a.y << by | a.x >> 1 >> (31u - by));
}

uvec2 minus(uvec2 a, uvec2 b) { return a - b - uvec2(0u, a.x < b.x); }

// The f32 nearest to digits * 2^scale, ties to even. It leaves in `digits` the distance to that,
// and says in `above` whether it rounded up.
uint nearest_f32(inout uvec2 digits, int scale, out bool above) {
    bool zero = (digits.x | digits.y) == 0u;
    int dropped = max((digits.y != 0u ? 32 + findMSB(digits.y) : findMSB(digits.x)) - 23, -149 - scale);
    uint by = uint(clamp(dropped, 0, 62));
    uint kept = shifted_right(digits, by).x;
    uvec2 down = minus(digits, shifted_left(uvec2(kept, 0u), by));
    uvec2 up = minus(shifted_left(uvec2(1u, 0u), by), down);
    above = up == down ? (kept & 1u) != 0u : minus(up, down).y >= SIGN;
    digits = above ? up : down;
    // The leading digit, and any carry out of it, adds to the exponent.
    uint exponent = uint(min(scale + dropped + 149, 254));
    return zero ? 0u : min((exponent << 23) + (kept << uint(clamp(-dropped, 0, 31))) + uint(above), INFINITE);
}

// The high and the low part of an f64.
uvec2 fround(uint low_word, uint high_word) {
    uint negative = high_word & SIGN, exponent = high_word >> 20 & 0x7ffu;
    uvec2 digits = uvec2(low_word, high_word & 0xfffffu);
    if (exponent == 0x7ffu) return uvec2((digits.x | digits.y) == 0u ? negative | INFINITE : NOT_A_NUMBER, 0u);
    digits.y |= min(exponent, 1u) << 20;
    int scale = int(max(exponent, 1u)) - 1075;
    bool above, unused;
    uint high = nearest_f32(digits, scale, above);
    bool nothing_left = high == INFINITE || (digits.x | digits.y) == 0u;
    uint low = nearest_f32(digits, scale, unused) | (above ? negative ^ SIGN : negative);
    return uvec2(negative | high, nothing_left ? 0u : low);
}
