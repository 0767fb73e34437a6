// Writes a tile's quads to OUTPUT, at any alignment. It takes 4 words of the pool.
#ifndef STORE_GLSL
#define STORE_GLSL
#include "tile.glsl"

WRITES(OUTPUT)

void store_partial(Tile tile, uint row, uvec4 quad) {
    if (ALIGNED(OUTPUT) && quad_of(row) < tile.len / 4u) {
        QUAD(OUTPUT, tile.start / 4u + quad_of(row)) = quad;
        return;
    }
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        uint at = quad_of(row) * 4u + i;
        if (at < tile.len) WORD(OUTPUT, tile.start + at) = quad[i];
    }
}

// Storing a quad word by word would write each cache sector four times. So the workgroup recuts
// the row into quads that are aligned, and that give each subgroup whole cache lines.
void store_recut(Tile tile, uint row, uvec4 quad) {
    const uint ROW_WORDS = THREADS * 4u;
    uint lead = LINE_WORDS - OUTPUT_shift() % LINE_WORDS;
    uint row_start = tile.start + row * ROW_WORDS;
    barrier();
    [[unroll]] for (uint i = 0u; i < 4u; i++) pool[padded(thread * 4u + i)] = quad[i];
    barrier();
    // The quads that fall off the row's end wrap around to its start.
    uint first = (lead + thread * 4u) % ROW_WORDS;
    [[unroll]] for (uint i = 0u; i < 4u; i++) quad[i] = pool[padded((first + i) % ROW_WORDS)];
    if (first + 4u <= ROW_WORDS) {
        OUTPUT_quads[(OUTPUT_shift() + row_start + first) / 4u] = quad;
    } else {
        [[unroll]] for (uint i = 0u; i < 4u; i++) WORD(OUTPUT, row_start + (first + i) % ROW_WORDS) = quad[i];
    }
}

// Every thread of the workgroup must call this.
void store_tile(Tile tile, uvec4 quads[ROWS]) {
    if (tile.len == TILE && ALIGNED(OUTPUT)) {
        [[unroll]] for (uint row = 0u; row < ROWS; row++) QUAD(OUTPUT, tile.start / 4u + quad_of(row)) = quads[row];
    } else if (tile.len == TILE) {
        [[unroll]] for (uint row = 0u; row < ROWS; row++) store_recut(tile, row, quads[row]);
    } else {
        [[unroll]] for (uint row = 0u; row < ROWS; row++) store_partial(tile, row, quads[row]);
    }
}

#endif
