// Turns offsets, one for each thread, into a mark at each boundary, a list of the windows that have short
// segments, and a table of long segments' tiles.
#pragma no_twin // a thread has a few words to move
#pragma reads OFFSETS // all of them
#pragma reads LIVE // if bound, the keys' GPU-side length
#pragma updates MARKS // zeros at first: a bit for each key, and one for their end
// Zeros at first. Then where the segments start, or ~0u if the offsets are wrong, where they end, the
// tiles in TABLE, the words in their histograms, and the WINDOWS.
#pragma updates PLAN
#pragma updates IS_LISTED // zeros at first: a word for each window
#pragma writes WINDOWS
#pragma writes TABLE
#pragma updates STATUS
#pragma push keys // before any limit
#pragma push longest_tiny
#pragma push window_keys // which is the longest that a short segment can be
#pragma push tile_keys
#pragma push most_tiles
#pragma push histogram_words
#include "lib/piece.glsl"
#include "lib/status.glsl"

void add_tiles(uint start, uint end) {
    uint tiles = div_ceil(end - start, pc.tile_keys);
    uint histogram = tiles > 1u ? atomicAdd(WORD(PLAN, 3u), pc.histogram_words) : ~0u;
    uvec4 segment = uvec4(start, end, atomicAdd(WORD(PLAN, 2u), tiles), histogram);
    // Only segments that overlap lack room, and those fail the run.
    if (tiles > excess(pc.most_tiles, segment.z)) return;
    for (uint tile = 0u; tile < tiles; tile++) QUAD(TABLE, segment.z + tile) = segment;
}

void main() {
    if (gl_GlobalInvocationID.x >= this_piece().len) return;
    uint index = pc.first + gl_GlobalInvocationID.x;
    uint start = WORD(OFFSETS, excess(index, 1u)), end = WORD(OFFSETS, index);
    if (end < start || end > pc.keys) {
        if (atomicMax(WORD(PLAN, 0u), ~0u) != ~0u) FAIL(STATUS, index, end)
        return;
    }
    uint live = IS_BOUND(LIVE) ? min(pc.keys, WORD(LIVE, 0u)) : pc.keys;
    start = min(start, live);
    end = min(end, live);
    if (index == 0u) atomicMax(WORD(PLAN, 0u), end);
    if (index == live_total() - 1u) WORD(PLAN, 1u) = end;
    if (index == 0u || end > start) atomicOr(WORD(MARKS, end / 32u), 1u << end % 32u);
    uint window = start / pc.window_keys;
    if (end - start > pc.window_keys) {
        add_tiles(start, end);
    } else if (end - start > pc.longest_tiny && atomicExchange(WORD(IS_LISTED, window), 1u) == 0u) {
        WORD(WINDOWS, atomicAdd(WORD(PLAN, 4u), 1u)) = window;
    }
}
