// Writes a tile's quads at any alignment. It takes 4 words of the pool.
#ifndef STORE_GLSL
#define STORE_GLSL
#include "lib/tile.glsl"

const uint ROW_WORDS = THREADS * 4u;

// Hands a row round the workgroup, and returns the quad that starts at its word `first`. Those that
// fall off the row's end wrap around to its start.
uvec4 recut(uvec4 quad, uint first) {
    barrier();
    [[unroll]] for (uint i = 0u; i < 4u; i++) pool[padded(thread * 4u + i)] = quad[i];
    barrier();
    [[unroll]] for (uint i = 0u; i < 4u; i++) quad[i] = pool[padded((first + i) % ROW_WORDS)];
    return quad;
}

// Defines store_NAME(tile, on_line, quads), which every thread of the workgroup must call. `on_line`
// promises that the tile starts a cache line, or with fewer than 32 threads a sector.
//
// Storing a quad word by word would write each cache sector four times. So a whole tile that is
// misaligned is recut into quads that are aligned, and that give each subgroup whole cache lines.
#define TILE_STORER(NAME) \
    void store_partial_##NAME(Tile tile, bool aligned, uvec4 quads[ROWS]) { \
        if (aligned) { \
            [[unroll]] for (uint row = 0u; row < FILLED_ROWS; row++) { \
                if (quad_of(row) < tile.len / 4u) ROW_QUAD(NAME, tile, row) = quads[row]; \
            } \
        } else { \
            [[unroll]] for (uint row = 0u; row < FILLED_ROWS; row++) { \
                uint at = tile.start + quad_of(row) * 4u; \
                if (quad_of(row) < tile.len / 4u) { \
                    [[unroll]] for (uint i = 0u; i < 4u; i++) WORD(NAME, at + i) = quads[row][i]; \
                } \
            } \
        } \
        if (ragged_row(tile) == ROWS) return; \
        uvec4 rest = quads[0]; \
        [[unroll]] for (uint row = 1u; row < FILLED_ROWS; row++) { \
            if (row == ragged_row(tile)) rest = quads[row]; \
        } \
        [[unroll]] for (uint i = 0u; i < 3u; i++) { \
            if (i < tile.len % 4u) WORD(NAME, tile.start + tile.len / 4u * 4u + i) = rest[i]; \
        } \
    } \
    void store_recut_##NAME(uint row_start, uvec4 quad) { \
        uint first = (LEAD(NAME) + thread * 4u) % ROW_WORDS; \
        quad = recut(quad, first); \
        if (first + 4u <= ROW_WORDS) { \
            QUAD_FROM(NAME, row_start + first, 0u) = quad; \
        } else { \
            [[unroll]] for (uint i = 0u; i < 4u; i++) WORD(NAME, row_start + (first + i) % ROW_WORDS) = quad[i]; \
        } \
    } \
    void store_##NAME(Tile tile, bool on_line, uvec4 quads[ROWS]) { \
        if (tile.len < TILE) { \
            store_partial_##NAME(tile, on_line || ALIGNED(NAME), quads); \
        } else if (on_line || ON_SECTOR(NAME)) { \
            [[unroll]] for (uint row = 0u; row < FILLED_ROWS; row++) ROW_QUAD(NAME, tile, row) = quads[row]; \
        } else { \
            [[unroll]] for (uint row = 0u; row < FILLED_ROWS; row++) store_recut_##NAME(tile.start + row * ROW_WORDS, quads[row]); \
        } \
    }

#endif
