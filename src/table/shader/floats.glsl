// Arithmetic on the bits of f32, correctly rounded. Vulkan promises that of sums and products, and
// of a quotient or a root only that it is near. A denormal may count as zero.
#define FLOAT uintBitsToFloat
#define BITS floatBitsToUint
#define LEAST_NORMAL 0x00800000u
#define ONE 0x3f800000u
#define INFINITE 0x7f800000u
#define NOT_A_NUMBER 0x7fc00000u

// Zero, which no compiler can tell. Given a float that it knows, or the same one twice, lavapipe
// folds x * 0 and x - x to 0, and leaves x / 0 undefined. So whatever makes a float mixes this in.
uint unseen = excess(pc.len, pc.capacity);

uint abs_f32(uint a) { return a & ~SIGN; }
bool is_nan(uint a) { return abs_f32(a) > INFINITE; }
uint exponent_of(uint a) { return abs_f32(a) >> 23; }
uint digits_of(uint a) { return a & (LEAST_NORMAL - 1u) | LEAST_NORMAL; }

// Orders all floats but NaN as unsigned integers, with -0 first among the zeros.
uint key_of(uint a) { return a ^ (uint(int(a) >> 31) | SIGN); }

// `precise` rounds each step by itself, so that a result does not depend on what was fused.
uint add_f32(uint a, uint b) { precise float r = FLOAT(a) + FLOAT(b); return BITS(r); }
uint subtract_f32(uint a, uint b) { return add_f32(a, b ^ (SIGN | unseen)); }
uint multiply_f32(uint a, uint b) { precise float r = FLOAT(a) * FLOAT(b); return BITS(r); }
uint minimum_f32(uint a, uint b) { return is_nan(a) || (key_of(b) < key_of(a) && !is_nan(b)) ? b : a; }
uint maximum_f32(uint a, uint b) { return is_nan(a) || (key_of(b) > key_of(a) && !is_nan(b)) ? b : a; }

uint clamp_f32(uint a, uint low, uint high) {
    return max(abs_f32(a), max(abs_f32(low), abs_f32(high))) > INFINITE ? NOT_A_NUMBER : minimum_f32(maximum_f32(a, low), high);
}

// From 2^23 on, every float is whole. A zero keeps the sign of what it was.
uint made_whole(uint a, float whole) { return exponent_of(a) >= 150u ? a : abs_f32(BITS(whole)) | a & SIGN; }
uint floor_f32(uint a) { return made_whole(a, floor(FLOAT(a))); }
uint ceil_f32(uint a) { return made_whole(a, ceil(FLOAT(a))); }
uint round_f32(uint a) { return made_whole(a, roundEven(FLOAT(a))); }

// Long division of the digits, eight bits at a time.
uint remainder_f32(uint a, uint b) {
    uint divisor = digits_of(b), rest = digits_of(a) % divisor;
    for (int bits = int(exponent_of(a) - exponent_of(b)); bits > 0; bits -= 8) rest = (rest << min(bits, 8)) % divisor;
    uint digits = BITS(float(int(rest)));
    uint magnitude = rest == 0u || exponent_of(digits) + exponent_of(b) <= 150u ? 0u : digits + ((exponent_of(b) - 150u) << 23);
    if (exponent_of(a) == 255u || exponent_of(b) == 0u || is_nan(b)) return NOT_A_NUMBER;
    return abs_f32(a) < abs_f32(b) ? a : magnitude | a & SIGN;
}

// The device's estimate of the digits is put right by their remainder, which is exact.
uint divide_f32(uint a, uint b) {
    uint divisor = digits_of(b), dividend = a << 23, scale = (a & INFINITE) - (b & INFINITE) + 126u * LEAST_NORMAL;
    float numerator = FLOAT(a & (LEAST_NORMAL - 1u) | ONE), denominator = FLOAT(divisor | ONE), inverse = 1.0 / denominator;
    bool is_doubled = numerator < denominator;
    if (is_doubled) {
        numerator *= 2.0;
        dividend *= 2u;
        scale -= LEAST_NORMAL;
    }
    uint digits = BITS(numerator * inverse) - (ONE - LEAST_NORMAL), rest = dividend - digits * divisor;
    uint more = uint(int(floor(float(int(rest)) * (inverse * (1.0 / 8388608.0)))));
    digits += more + uint(2 * int(rest - more * divisor) > int(divisor));

    uint magnitude = scale + digits;
    // Between 2^-62 and 2^63, operands have a normal quotient.
    [[dont_flatten]] if (max(2u * a - 130u * LEAST_NORMAL, 2u * b - 130u * LEAST_NORMAL) >= 250u * LEAST_NORMAL) {
        uint above = exponent_of(a), below = exponent_of(b), exponent = above - below + 126u - uint(is_doubled);
        // Of the quotients just below the normal ones, only the greatest rounds up to them.
        bool rounds_up = exponent == ~0u && digits_of(a) == 2u * LEAST_NORMAL - 1u && divisor == LEAST_NORMAL;
        if (exponent >= 254u) magnitude = int(exponent) > 0 ? INFINITE : rounds_up ? LEAST_NORMAL : 0u;
        if (above == 0u || below == 255u) magnitude = 0u;
        if (above == 255u || below == 0u) magnitude = INFINITE;
        if (is_nan(a) || is_nan(b) || (above == below && above - 1u >= 254u)) magnitude = NOT_A_NUMBER;
    }
    return magnitude | (a ^ b) & SIGN;
}

// Likewise.
uint sqrt_f32(uint a) {
    uint doubled = ~exponent_of(a) & 1u, square = digits_of(a) << (23u + doubled);
    float scaled = FLOAT((digits_of(a) | ONE) + doubled * LEAST_NORMAL), inverse = inversesqrt(scaled);
    uint digits = BITS(scaled * inverse) - (ONE - LEAST_NORMAL);
    digits += uint(int(floor(float(int(square - digits * digits)) * (inverse * (1.0 / 16777216.0)))));
    digits += uint(int(square - digits * digits) > int(digits));
    uint root = ((exponent_of(a) + 125u) / 2u << 23) + digits;
    return exponent_of(a) == 0u ? a & SIGN : a > INFINITE ? NOT_A_NUMBER : a == INFINITE ? a : root;
}

// Powers of two that take a row whose greatest magnitude is `a` to about 1, and back.
uint scale_up(uint a) { return clamp(exponent_of(a), 1u, 253u) << 23; }
uint scale_down(uint a) { return 2u * ONE - scale_up(a); }
