// The sum of all tiles before a given one, from the sums that earlier passes left.
#ifndef PREFIX_GLSL
#define PREFIX_GLSL
#include "workgroup.glsl"

READS(GROUP_SUMS)
READS(TILE_PREFIXES)

// This thread's share of that sum: the threads' shares, joined in order, make the whole.
// `index` counts within the piece.
Sum share_before(uint index) {
    uint groups = (pc.first_tile + index) >> pc.group_shift;
    uint each = div_ceil(groups, THREADS);
    uint end = min(thread * each + each, groups);
    Sum in_group = NOTHING;
    if (pc.group_shift != 0u && thread == THREADS - 1u) in_group = LOAD_SUM(TILE_PREFIXES, index);
    Sum share = NOTHING;
    for (uint group = thread * each; group < end; group++) {
        share = join(share, LOAD_SUM(GROUP_SUMS, group));
    }
    return join(share, in_group);
}

#endif
