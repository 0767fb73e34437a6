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
    uint first = thread * each;
    uint end = min(first + each, groups);

    // The first loads are clamped rather than guarded, so that they overlap each other and the caller's.
    const uint AHEAD = 2u;
    Sum in_group = LOAD_SUM(TILE_PREFIXES, pc.group_shift != 0u ? index : 0u);
    Sum share = NOTHING;
    [[unroll]] for (uint i = 0u; i < AHEAD; i++) {
        Sum sum = LOAD_SUM(GROUP_SUMS, min(first + i, excess(groups, 1u)));
        if (first + i < end) share = join(share, sum);
    }
    for (uint group = first + AHEAD; group < end; group++) share = join(share, LOAD_SUM(GROUP_SUMS, group));
    return pc.group_shift != 0u && thread == THREADS - 1u ? join(share, in_group) : share;
}

#endif
