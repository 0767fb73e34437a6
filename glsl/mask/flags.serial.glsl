// Reads FLAGS, words or packed, 32 at a time.
#ifndef FLAGS_SERIAL_GLSL
#define FLAGS_SERIAL_GLSL
#include "mask/bits.glsl"
#include "lib/serial.glsl"

struct Flags {
    uint bits;
    uint sum;
    bool wide; // one of them is above 1
};

// The flags from `first`, a multiple of 32, up to 32 of them or to `end`.
Flags read_flags(uint first, uint end) {
    if (PACKED) {
        uint bits = packed_flags(first, end);
        return Flags(bits, bitCount(bits), false);
    }
    end = min(first + 32u, end);
    uint bits = 0u, sum = 0u, seen = 0u, at = first;
    for (uint stop = end_of_quads(first, end, ALIGNED(FLAGS)); at < stop; at += 4u) {
        uvec4 quad = QUAD(FLAGS, at / 4u);
        bits |= nibble_of(quad) << (at % 32u);
        sum += quad.x + quad.y + quad.z + quad.w;
        seen |= quad.x | quad.y | quad.z | quad.w;
    }
    for (; at < end; at++) {
        uint flag = WORD(FLAGS, at);
        bits |= min(flag, 1u) << (at % 32u);
        sum += flag;
        seen |= flag;
    }
    return Flags(bits, SUMMED ? sum : bitCount(bits), SUMMED && seen > 1u);
}

uint count_flags(uint first, uint end) {
    uint count = 0u;
    for (; first < end; first += 32u) count += read_flags(first, end).sum;
    return count;
}

#endif
