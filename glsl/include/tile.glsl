// A tile: the elements of a piece that one workgroup holds in registers.
//
// A thread has ROWS quads. Consecutive threads take consecutive quads of each row, so that a
// subgroup touches consecutive addresses. Apart from that, thread t *owns* the elements from
// 32 * t on, and word t of the tile's mask.
#ifndef TILE_GLSL
#define TILE_GLSL
#include "piece.glsl"
#include "pool.glsl"

#define ROWS (THREAD_ELEMENTS / 4u)
const uint TILE = THREADS * THREAD_ELEMENTS;

Tile tile_of(Piece piece, uint index) {
    return sized_tile(piece, index, TILE);
}

Tile this_tile() {
    uint group = gl_WorkGroupID.x;
    return tile_of(this_piece(), has(OPTION_REVERSE) ? gl_NumWorkGroups.x - 1u - group : group);
}

// Which of the tile's quads this thread has in `row`.
uint quad_of(uint row) {
    return row * THREADS + thread;
}

// Defines load_NAME(tile, padding, quads). Elements past the tile's length read as `padding`.
// One branch covers all rows, so that their loads are in flight together.
#define TILE_LOADER(NAME) \
    uvec4 load_words_##NAME(Tile tile, uint padding, uint row) { \
        uvec4 quad; \
        [[unroll]] for (uint i = 0u; i < 4u; i++) { \
            uint at = quad_of(row) * 4u + i; \
            quad[i] = at < tile.len ? WORD(NAME, tile.start + at) : padding; \
        } \
        return quad; \
    } \
    void load_##NAME(Tile tile, uint padding, out uvec4 quads[ROWS]) { \
        if (tile.len == TILE && ALIGNED(NAME)) { \
            [[unroll]] for (uint row = 0u; row < ROWS; row++) { \
                quads[row] = QUAD(NAME, tile.start / 4u + quad_of(row)); \
            } \
        } else if (tile.len == TILE) { \
            [[unroll]] for (uint row = 0u; row < ROWS; row++) { \
                uint at = tile.start + quad_of(row) * 4u; \
                quads[row] = uvec4(WORD(NAME, at), WORD(NAME, at + 1u), WORD(NAME, at + 2u), WORD(NAME, at + 3u)); \
            } \
        } else { \
            [[unroll]] for (uint row = 0u; row < ROWS; row++) quads[row] = load_words_##NAME(tile, padding, row); \
        } \
    }

#endif
