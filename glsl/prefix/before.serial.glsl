// What before.glsl gives a workgroup, for one thread.
#ifndef BEFORE_SERIAL_GLSL
#define BEFORE_SERIAL_GLSL
#include "lib/operator.glsl"

// The sum of all tiles before the one with this index in the piece.
Sum sum_before(uint index) {
    uint groups = (pc.first_tile + index) >> pc.group_shift;
    Sum sum = NOTHING;
    for (uint group = 0u; group < groups; group++) sum = join(sum, LOAD_SUM(GROUP_SUMS, group));
    return pc.group_shift != 0u ? join(sum, LOAD_SUM(TILE_PREFIXES, index)) : sum;
}

#endif
