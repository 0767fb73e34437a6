// The tiles of a sort that takes a pass for each digit: all keys, or those of long segments.
#ifndef TILES_GLSL
#define TILES_GLSL
#include "sort/rows.glsl"

#pragma reads LIVE // if bound, the GPU-side length. With TABLE, the words of `segments.comp`'s PLAN.
#pragma reads TABLE // if bound, each tile's Segment
#pragma push keys // before any limit
#pragma push busy_groups // while there are no more tiles than this, small ones are quicker

// A tile's word for a digit has a count of 30 bits, under a status.
#define STATE_AT(tile, digit) (LINE_WORDS + (tile) * RADIX + (digit))

struct Segment {
    uint start;
    uint end;
    uint first_tile;
    uint histogram; // its first word, or ~0u for a lone tile, which needs none
};

// Keys in a tile that is not the last of its segment.
uint tile_step;
uint live_keys, live_tiles;

void measure_tiles() {
    tile_step = TILE;
    if (IS_BOUND(TABLE)) {
        live_tiles = WORD(LIVE, 0u) == ~0u ? 0u : WORD(LIVE, 2u);
        return;
    }
    live_keys = IS_BOUND(LIVE) ? min(pc.keys, WORD(LIVE, 0u)) : pc.keys;
    if (ROWS > FEW_ROWS && live_keys <= pc.busy_groups * FEW_ROWS * THREADS) tile_step = FEW_ROWS * THREADS;
    live_tiles = div_ceil(live_keys, tile_step);
}

Segment segment_of(uint tile) {
    if (!IS_BOUND(TABLE)) return Segment(0u, live_keys, 0u, 0u);
    uvec4 words = QUAD(TABLE, tile);
    return Segment(words.x, words.y, words.z, words.w);
}

uint start_of(Segment segment, uint tile) {
    return segment.start + (tile - segment.first_tile) * tile_step;
}

#endif
