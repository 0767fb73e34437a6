// Adds up the shader's INPUT element by element.
#ifndef VALUES_SERIAL_GLSL
#define VALUES_SERIAL_GLSL
#include "lib/operator.glsl"
#include "lib/serial.glsl"

// Elements between two looks at the flags. Without segments there is no need to stop.
const uint STRETCH = SEGMENTED ? 32u : 1u << 30;

// Elements in one turn of a loop over quads. A turn has a cost of its own.
const uint TURN = 16u;

// The shader defines this: the segment starts among up to 32 elements from `first`, as bits.
uint starts_from(uint first, uint end);

// What the element at `at` is combined with.
uint carried(uint sum, uint starts, uint at) {
    return (starts >> (at % 32u) & 1u) != 0u ? IDENTITY : sum;
}

// Both loops add in the same order, so a float sum does not depend on the alignment.
Sum sum_of(uint first, uint last) {
    uint sum = IDENTITY, all_starts = 0u;
    for (uint at = first; at < last;) {
        uint end = min(at + STRETCH, last), starts = starts_from(at, last);
        for (uint stop = end_of_quads(at, end & ~(TURN - 1u), ALIGNED(INPUT)); at < stop;) {
            [[unroll]] for (uint row = 0u; row < TURN / 4u; row++, at += 4u) {
                uvec4 quad = QUAD(INPUT, at / 4u);
                [[unroll]] for (uint i = 0u; i < 4u; i++) sum = combine(carried(sum, starts, at + i), encode(quad[i]));
            }
        }
        for (; at < end; at++) sum = combine(carried(sum, starts, at), encode(WORD(INPUT, at)));
        all_starts |= starts;
    }
    return Sum(sum, all_starts != 0u);
}

#endif
