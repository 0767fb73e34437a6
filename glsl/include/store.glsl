// Writes a tile's quads to OUTPUT, at any alignment. It takes 4 words of the pool.
#ifndef STORE_GLSL
#define STORE_GLSL
#include "tile.glsl"

WRITES(OUTPUT)

void store_partial(Tile tile, bool aligned, uvec4 quads[ROWS]) {
    if (aligned) {
        [[unroll]] for (uint row = 0u; row < ROWS; row++) {
            if (quad_of(row) < tile.len / 4u) QUAD_FROM(OUTPUT, tile.start, quad_of(row)) = quads[row];
        }
    } else {
        [[unroll]] for (uint row = 0u; row < ROWS; row++) {
            uint at = tile.start + quad_of(row) * 4u;
            if (quad_of(row) < tile.len / 4u) {
                [[unroll]] for (uint i = 0u; i < 4u; i++) WORD(OUTPUT, at + i) = quads[row][i];
            }
        }
    }
    if (ragged_row(tile) == ROWS) return;
    uvec4 rest = quads[0];
    [[unroll]] for (uint row = 1u; row < ROWS; row++) {
        if (row == ragged_row(tile)) rest = quads[row];
    }
    [[unroll]] for (uint i = 0u; i < 3u; i++) {
        if (i < tile.len % 4u) WORD(OUTPUT, tile.start + tile.len / 4u * 4u + i) = rest[i];
    }
}

// Storing a quad word by word would write each cache sector four times. So the workgroup recuts
// the row into quads that are aligned, and that give each subgroup whole cache lines.
void store_recut(Tile tile, uint row, uvec4 quad) {
    const uint ROW_WORDS = THREADS * 4u;
    uint row_start = tile.start + row * ROW_WORDS;
    barrier();
    [[unroll]] for (uint i = 0u; i < 4u; i++) pool[padded(thread * 4u + i)] = quad[i];
    barrier();
    // The quads that fall off the row's end wrap around to its start.
    uint first = (LEAD(OUTPUT) + thread * 4u) % ROW_WORDS;
    [[unroll]] for (uint i = 0u; i < 4u; i++) quad[i] = pool[padded((first + i) % ROW_WORDS)];
    if (first + 4u <= ROW_WORDS) {
        QUAD_FROM(OUTPUT, row_start + first, 0u) = quad;
    } else {
        [[unroll]] for (uint i = 0u; i < 4u; i++) WORD(OUTPUT, row_start + (first + i) % ROW_WORDS) = quad[i];
    }
}

// Every thread of the workgroup must call this. `on_line` promises that the tile starts a cache line,
// or with fewer than 32 threads a sector.
void store_tile(Tile tile, bool on_line, uvec4 quads[ROWS]) {
    if (tile.len < TILE) {
        store_partial(tile, on_line || ALIGNED(OUTPUT), quads);
    } else if (on_line || ON_SECTOR(OUTPUT)) {
        [[unroll]] for (uint row = 0u; row < ROWS; row++) QUAD_FROM(OUTPUT, tile.start, quad_of(row)) = quads[row];
    } else {
        [[unroll]] for (uint row = 0u; row < ROWS; row++) store_recut(tile, row, quads[row]);
    }
}

#endif
