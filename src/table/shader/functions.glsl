// The functions of f32, within 4 units in the last place. GLSL's own can be off by any amount. The
// polynomials are Chebyshev fits.

// Four words of the bits of 2 / pi, which follow 26 zeros. Some compilers would put an array in memory.
uvec4 two_over_pi(uint first) {
    const uvec4 HIGH = uvec4(0x28u, 0xbe60db93u, 0x91054a7fu, 0x09d5f47du), LOW = uvec4(0x4d377036u, 0xd8a5664fu, 0x10e4107fu, 0x9458eaf7u);
    return first == 0u ? HIGH : first == 1u ? uvec4(HIGH.yzw, LOW.x) : first == 2u ? uvec4(HIGH.zw, LOW.xy) : first == 3u ? uvec4(HIGH.w, LOW.xyz) : LOW;
}

// Of the bits of 2 / pi, only 96 matter to any one exponent (Payne and Hanek, 1983).
float reduced_far(uint a, out uint quarters) {
    uint first = min(excess(exponent_of(a), 126u), 128u), word = first / 32u, bit = first % 32u, digits = digits_of(a);
    uvec4 words = two_over_pi(word);
    uvec3 window = words.xyz << bit | words.yzw >> 1 >> (31u - bit);
    uvec2 turns = add_u64(whole_product(digits, window.y), uvec2(whole_product(digits, window.z).y, digits * window.x));

    // What follows the first two bits is a signed fraction. No float brings it below 2^-31.
    uvec2 fraction = shifted_left(turns, 2u);
    uint negative = uint(int(fraction.y) >> 31);
    fraction ^= negative;
    uint zeros = uint(31 - findMSB(fraction.y)), leading = fraction.y << zeros | fraction.x >> 1 >> (31u - zeros);
    uint distance = BITS(float(int(whole_product(leading, 0xc90fdaa2u).y >> 1))) - ((zeros + 30u) << 23);
    quarters = (turns.y + (1u << 29)) >> 30;
    return FLOAT(distance | negative & SIGN);
}

// The distance from |a| to the nearest multiple of pi / 2, and the low bits of which one that is. NaN unless `a` is finite.
float reduced(uint a, out uint quarters) {
    // The first three parts of pi / 2 have 12 bits, and so exact products, fused or not (Cody and Waite, 1980).
    // Adding 1.5 * 2^23 leaves the nearest whole number in the low bits.
    precise float x = abs(FLOAT(a)), rounded = fma(x, 0.636619772, 12582912.0), k = rounded - 12582912.0;
    precise float r = fma(k, 8.706138032721356e-10, fma(k, 4.453584551811218e-6, fma(k, -1.57080078125, x))) - k * 6.22337217e-14;
    quarters = BITS(rounded);
    [[dont_flatten]] if (abs_f32(a) > BITS(6400.0)) r = abs_f32(a) >= INFINITE ? FLOAT(NOT_A_NUMBER | unseen) : reduced_far(a, quarters);
    return r;
}

// The sine of r and so many quarter turns.
uint turned_sine(float r, uint quarters) {
    float z = r * r;
    float sine = r + r * z * (-0.166666667 + z * (0.00833333187 + z * (-0.000198400844 + z * 2.72496201e-6)));
    float cosine = 1.0 + z * (-0.5 + z * (0.0416666647 + z * (-0.00138883019 + z * 2.45476898e-5)));
    return BITS(quarters % 2u == 0u ? sine : cosine) ^ quarters >> 1 << 31;
}

uint sin_f32(uint a) {
    uint quarters;
    float r = reduced(a, quarters);
    return turned_sine(r, quarters) ^ a & SIGN;
}

uint cos_f32(uint a) {
    uint quarters;
    float r = reduced(a, quarters);
    return turned_sine(r, quarters + 1u);
}

uint tan_f32(uint a) {
    uint quarters;
    float r = reduced(a, quarters), z = r * r;
    float tail = 0.0216198728 + z * (0.0099665446 + z * (0.00117829986 + z * 0.00384730429));
    uint tangent = BITS(r + r * z * (0.33333334 + z * (0.133332302 + z * (0.0539946242 + z * tail))));
    if (quarters % 2u == 1u) tangent = divide_f32(SIGN | ONE, tangent);
    return tangent ^ a & SIGN;
}

uint atan2_f32(uint a, uint b) {
    uint lesser = min(abs_f32(a), abs_f32(b)), greater = max(abs_f32(a), abs_f32(b));
    bool is_steep = abs_f32(a) > abs_f32(b) && exponent_of(a) != 0u;
    float t = FLOAT(exponent_of(greater) == 0u ? 0u : lesser == INFINITE ? ONE : divide_f32(lesser, greater)), z = t * t;
    float tail = -0.0865688042 + z * (0.0625016943 + z * (-0.0358715389 + z * (0.0135077714 + z * -0.0023869973)));
    precise float angle = t + t * z * (-0.333333317 + z * (0.199997393 + z * (-0.142785687 + z * (0.110337641 + z * tail))));
    // So many quarter turns, and the angle forward or back from there.
    float quarters = is_steep ? 1.0 : b >= SIGN ? 2.0 : 0.0;
    precise float whole = quarters * 1.57079637 + ((is_steep == (b >= SIGN) ? angle : -angle) - quarters * 4.37113883e-8);
    return greater > INFINITE ? NOT_A_NUMBER : abs_f32(BITS(whole)) | a & SIGN;
}

// e^(r + small) * 2^twos, for |r| up to 0.35. Before its last rounding it is within a quarter of a unit.
uint scaled_exp(float r, float small, int twos) {
    float tail = 0.5 + r * (0.166666667 + r * (0.0416664568 + r * (0.00833330911 + r * (0.00139345452 + r * 0.000198927305))));
    precise float sum = 1.0 + r, power = sum + ((1.0 - sum + r) + (small * sum + r * r * tail));
    int exponent = int(BITS(power) >> 23) + twos;
    return exponent >= 255 ? INFINITE : exponent <= 0 ? 0u : BITS(power) + (uint(twos) << 23);
}

// `a` with a magnitude of at most `most`.
float within(uint a, float most) { return FLOAT(min(abs_f32(a), BITS(most)) | a & SIGN); }

uint exp_f32(uint a) {
    // The first part of ln 2 has so few digits that its product is exact.
    precise float x = within(a, 128.0), twos = floor(x * 1.44269504 + 0.5), r = x - twos * 0.693145751953125 - twos * 1.42860682e-6;
    return is_nan(a) ? a : scaled_exp(r, 0.0, int(twos));
}

uint tanh_f32(uint a) {
    float x = abs(within(a, 10.0)), z = x * x, tail = 0.0217689186 + z * (-0.00834394544 + z * 0.00229274476);
    float near = x + x * z * (-0.333333332 + z * (0.133333036 + z * (-0.0539592596 + z * tail)));
    precise float far = 1.0 - 2.0 / (FLOAT(exp_f32(BITS(2.0 * x))) + 1.0);
    return is_nan(a) ? a : BITS(x < 0.625 ? near : far) | a & SIGN;
}

// A positive float as 2^twos times the result, which lies between the roots of 1/2 and 2.
float near_one(uint a, out float twos) {
    int exponent = int(a - 0x3f3504f3u) >> 23;
    twos = float(exponent);
    return FLOAT(a - (uint(exponent) << 23));
}

// (atanh(s) / s - 1 - z / 3) / z, where z is the square of s, up to 0.03.
float atanh_tail(float z) { return z * (0.2 + z * (0.142857662 + z * (0.111023447 + z * 0.0956121522))); }

uint log_f32(uint a) {
    float twos, m = near_one(abs_f32(a), twos);
    precise float f = m - 1.0, s = f / (m + 1.0), z = s * s, small = twos * 1.42860682e-6 - s * (f - 2.0 * z * (0.333333333 + atanh_tail(z)));
    precise float logarithm = twos * 0.693145751953125 + (f + small);
    return exponent_of(a) == 0u ? SIGN | INFINITE : a > INFINITE ? NOT_A_NUMBER : a == INFINITE ? a : BITS(logarithm);
}

// A vec2 here is the sum of a float and a far smaller one, which gives about 44 bits (Dekker, 1971).

// The first must be a multiple of the second's last place.
vec2 exact_sum(float greater, float lesser) {
    precise float sum = greater + lesser, lost = greater - sum + lesser;
    return vec2(sum, lost);
}

// Halves of 12 bits have exact products, whether the device fuses or not.
vec2 long_product(vec2 a, vec2 b) {
    vec2 high = FLOAT(BITS(vec2(a.x, b.x)) & 0xfffff000u);
    precise vec2 low = vec2(a.x, b.x) - high;
    precise float product = a.x * b.x, lost = high.x * high.y - product + high.x * low.y + low.x * high.y + low.x * low.y;
    precise float rest = lost + (a.x * b.y + a.y * b.x);
    return vec2(product, rest);
}

vec2 long_sum(vec2 greater, vec2 lesser) {
    vec2 sum = exact_sum(greater.x, lesser.x);
    precise float rest = sum.y + (greater.y + lesser.y);
    return exact_sum(sum.x, rest);
}

// Within 2^-34 of its magnitude, for a positive normal float.
vec2 long_log2(uint a) {
    float twos, m = near_one(a, twos);
    precise float f = m - 1.0;
    vec2 divisor = exact_sum(2.0, f);
    precise float estimate = f / divisor.x;
    vec2 product = long_product(vec2(estimate, 0.0), divisor);
    precise float rest = (f - product.x - product.y) / divisor.x;
    vec2 s = exact_sum(estimate, rest), z = long_product(s, s);
    vec2 series = long_sum(vec2(1.0, 0.0), long_product(z, long_sum(vec2(0.333333343, -9.93410746e-9), vec2(atanh_tail(z.x), 0.0))));
    return long_sum(vec2(twos, 0.0), long_product(long_product(s, series), vec2(2.88539004, 3.85192598e-8)));
}

// Its error before the last rounding is so small that a power that f32 holds comes out exactly.
uint pow_f32(uint a, uint b) {
    // Beyond these bounds every power is 0 or infinite.
    vec2 t = long_product(vec2(within(b, 1e12), 0.0), long_log2(clamp(abs_f32(a), LEAST_NORMAL, INFINITE - 1u)));
    if (abs_f32(BITS(t.x)) > BITS(200.0)) t = vec2(within(BITS(t.x), 200.0), 0.0);
    precise float twos = floor(t.x + 0.5), fraction = t.x - twos;
    vec2 r = long_product(exact_sum(fraction, t.y), vec2(0.693147182, -1.9046543e-9));
    uint magnitude = scaled_exp(r.x, r.y, int(twos));
    if (exponent_of(a) == 0u || exponent_of(a) == 255u) magnitude = (exponent_of(a) == 0u) == (b >= SIGN) ? INFINITE : 0u;

    // The units of `b` at the top of a word, and whether a fraction follows them.
    uint units = exponent_of(b) - 127u < 24u ? digits_of(b) << (exponent_of(b) - 119u) : 0u;
    bool is_whole = exponent_of(b) >= 127u && units << 1 == 0u;
    if (exponent_of(b) == 0u || a == ONE) return ONE;
    if (is_nan(a) || is_nan(b) || (a - (SIGN | LEAST_NORMAL) < INFINITE - LEAST_NORMAL && !is_whole)) return NOT_A_NUMBER;
    return magnitude | (is_whole ? a & units & SIGN : 0u);
}
