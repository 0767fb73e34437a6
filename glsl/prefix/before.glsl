// The sum of all tiles before a given one, from the sums that earlier passes left.
#ifndef BEFORE_GLSL
#define BEFORE_GLSL
#include "lib/workgroup.glsl"

#pragma reads GROUP_SUMS // the sums of whole groups of tiles
#pragma reads TILE_PREFIXES // for each tile, the sum of those before it in its group
#pragma push first_tile // the piece's, counted over all pieces
#pragma push group_shift // the base-2 logarithm of the tiles in a group; 0 if each is a group

// This thread's share of the first `groups` sums, where their order does not matter. GROUP_SUMS is
// aligned, and made of whole quads.
uint share_of_groups(uint groups) {
    const uint LOADS = 4u;
    uint last = excess(groups, 1u) / 4u, first = 0u, sum = IDENTITY;
    do {
        // Clamped rather than guarded, so that the loads overlap each other and the caller's.
        uvec4 quads[LOADS];
        [[unroll]] for (uint i = 0u; i < LOADS; i++) {
            quads[i] = QUAD(GROUP_SUMS, min(first + i * THREADS + thread, last));
        }
        [[unroll]] for (uint i = 0u; i < LOADS; i++) {
            [[unroll]] for (uint k = 0u; k < 4u; k++) {
                if ((first + i * THREADS + thread) * 4u + k < groups) sum = combine(sum, quads[i][k]);
            }
        }
        first += LOADS * THREADS;
    } while (first <= last);
    return sum;
}

// The same with segments, for which each thread takes consecutive sums.
Sum share_in_order(uint groups) {
    uint each = div_ceil(groups, THREADS);
    uint first = thread * each, end = min(first + each, groups);
    Sum share = NOTHING;
    for (uint group = first; group < end; group++) share = join(share, LOAD_SUM(GROUP_SUMS, group));
    return share;
}

// This thread's share of the sum before a tile: the threads' shares, joined in order, make the
// whole. `index` counts within the piece.
Sum share_before(uint index) {
    uint groups = (pc.first_tile + index) >> pc.group_shift;
    Sum in_group = LOAD_SUM(TILE_PREFIXES, pc.group_shift != 0u ? index : 0u);
    Sum share = SEGMENTED ? share_in_order(groups) : Sum(share_of_groups(groups), false);
    return pc.group_shift != 0u && thread == THREADS - 1u ? join(share, in_group) : share;
}

#endif
