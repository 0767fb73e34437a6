// Sums that stop at the greatest u32.
#ifndef SATURATING_GLSL
#define SATURATING_GLSL
#include "lib/run.glsl"
#include "lib/workgroup.glsl"

#pragma number THREAD_ELEMENTS 8

// A thread's counts from `first` on. Those from `end` on are 0.
#define LOAD_COUNTS(first, end, counts) \
    if ((first) < (end)) { LOAD_RUN(COUNTS, first, end, THREAD_ELEMENTS, counts) } \
    [[unroll]] for (uint i = 0u; i < THREAD_ELEMENTS; i++) counts[i] = (first) + i < (end) ? counts[i] : 0u;

uint plus(uint a, uint b) {
    return a + min(b, ~a);
}

uint sum_of(uvec4 four) {
    return plus(plus(four.x, four.y), plus(four.z, four.w));
}

uint sum_of(uint counts[THREAD_ELEMENTS]) {
    uint sum = counts[0];
    [[unroll]] for (uint i = 1u; i < THREAD_ELEMENTS; i++) sum = plus(sum, counts[i]);
    return sum;
}

// Threads add up halves of 16 bits, which cannot overflow.
uint joined(uint lows, uint highs) {
    highs += lows >> 16;
    return highs > 0xffffu ? ~0u : highs << 16 | lows & 0xffffu;
}

// The sum of the threads before this one, and of all.
uvec2 saturating_scan(uint own) {
    Scanned low = workgroup_scan_values(own & 0xffffu), high = workgroup_scan_values(own >> 16);
    return uvec2(joined(low.before.value, high.before.value), joined(low.total.value, high.total.value));
}

#endif
