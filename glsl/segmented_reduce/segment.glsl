// A thread's segment. The pass's elements are segments.
#ifndef SEGMENT_GLSL
#define SEGMENT_GLSL
#include "lib/piece.glsl"

#pragma reads STARTS // the piece's offsets
#pragma reads ENDS // and those one further on
#pragma reads LIVE_OFFSETS // the GPU-side lengths, if bound
#pragma reads LIVE_VALUES
#pragma push values // before any limit

bool is_live(uint segment) {
    return segment < this_piece().len && (!IS_BOUND(LIVE_OFFSETS) || pc.first + segment + 1u < WORD(LIVE_OFFSETS, 0u));
}

uvec2 offsets_of(uint segment) {
    return uvec2(WORD(STARTS, segment), WORD(ENDS, segment));
}

uint live_values() {
    return IS_BOUND(LIVE_VALUES) ? min(pc.values, WORD(LIVE_VALUES, 0u)) : pc.values;
}

#endif
