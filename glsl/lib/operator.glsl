// What a scan or a reduction combines, and how.
//
// Min and max work on keys, which order as unsigned integers whatever the scalar type. That makes
// NaN, infinities and denormals behave alike on every driver.
#ifndef OPERATOR_GLSL
#define OPERATOR_GLSL

#pragma constant uint OPERATOR
#pragma number OPERATOR_SUM 0
#pragma number OPERATOR_MIN 1
#pragma number OPERATOR_MAX 2
#pragma constant uint SCALAR
#pragma number SCALAR_U32 0
#pragma number SCALAR_I32 1
#pragma number SCALAR_F32 2
#pragma constant bool SEGMENTED // flags restart the sum

const bool ADDS = OPERATOR == OPERATOR_SUM;
const bool FLOATS = SCALAR == SCALAR_F32;
const uint SIGN = 0x80000000u;
// For floats it is -0, because adding +0 would turn that into +0.
const uint IDENTITY = ADDS ? (FLOATS ? SIGN : 0u) : ~0u;
// What is written where no element has been combined.
const uint EMPTY = ADDS ? 0u : ~0u;
// The keys beyond infinity, which belong to NaN. Skipping them makes infinity the identity.
const uint NAN_KEYS = 0x007fffffu;

uint encode(uint bits) {
    if (ADDS) return bits;
    uint key = bits;
    if (SCALAR == SCALAR_I32) key ^= SIGN;
    if (FLOATS) key ^= uint(int(bits) >> 31) | SIGN;
    if (OPERATOR == OPERATOR_MAX) key = ~key;
    if (FLOATS) key = (bits & ~SIGN) > 0x7f800000u ? IDENTITY : key + NAN_KEYS;
    return key;
}

uint decode(uint key) {
    if (ADDS) return key;
    if (FLOATS) key -= NAN_KEYS;
    if (OPERATOR == OPERATOR_MAX) key = ~key;
    if (FLOATS) key ^= uint(int(~key) >> 31) | SIGN;
    if (SCALAR == SCALAR_I32) key ^= SIGN;
    return key;
}

uint combine(uint a, uint b) {
    if (!ADDS) return min(a, b);
    if (FLOATS) return floatBitsToUint(uintBitsToFloat(a) + uintBitsToFloat(b));
    return a + b;
}

// A run of elements, combined. If a segment starts within it, the value covers only the elements
// from the last start on.
struct Sum {
    uint value;
    bool restarts;
};

#define NOTHING Sum(IDENTITY, false)

// The run made of a and then b.
Sum join(Sum a, Sum b) {
    bool restarts = SEGMENTED && b.restarts;
    return Sum(restarts ? b.value : combine(a.value, b.value), a.restarts || restarts);
}

// A Sum in memory is its value, then `restarts` if the scan is segmented.
const uint SUM_WORDS = SEGMENTED ? 2u : 1u;

#define LOAD_SUM(NAME, index) \
    Sum(WORD(NAME, (index) * SUM_WORDS), SEGMENTED && WORD(NAME, (index) * SUM_WORDS + 1u) != 0u)

#define STORE_SUM(NAME, index, sum) { \
    WORD(NAME, (index) * SUM_WORDS) = sum.value; \
    if (SEGMENTED) WORD(NAME, (index) * SUM_WORDS + 1u) = uint(sum.restarts); \
}

#endif
