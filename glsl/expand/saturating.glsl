// Sums that stop at the greatest u32.
#ifndef SATURATING_GLSL
#define SATURATING_GLSL
#include "lib/workgroup.glsl"

#pragma number THREAD_ELEMENTS 4

uint plus(uint a, uint b) {
    return a + min(b, ~a);
}

uint sum_of(uvec4 four) {
    return plus(plus(four.x, four.y), plus(four.z, four.w));
}

// The sum of the threads before this one, and of all. Halves of 16 bits cannot overflow.
uvec2 saturating_scan(uint own) {
    Scanned low = workgroup_scan_values(own & 0xffffu, 0u), high = workgroup_scan_values(own >> 16, 0u);
    uvec2 lows = uvec2(low.before.value, low.total.value), highs = uvec2(high.before.value, high.total.value) + (lows >> 16);
    return mix(highs << 16 | lows & 0xffffu, uvec2(~0u), greaterThan(highs, uvec2(0xffffu)));
}

#endif
