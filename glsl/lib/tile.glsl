// A tile: the elements of a piece that one workgroup holds in registers.
//
// A thread has THREAD_ELEMENTS of them, a number that the family declares, in ROWS quads.
// Consecutive threads take consecutive quads of each row, so that a subgroup touches consecutive
// addresses. Apart from that, thread t *owns* the elements from THREAD_ELEMENTS * t on.
#ifndef TILE_GLSL
#define TILE_GLSL
#include "lib/piece.glsl"
#include "lib/pool.glsl"

#define ROWS (THREAD_ELEMENTS / 4u)
// A shader may leave the later rows empty, as the end of a piece does, and so lose their code.
#ifndef FILLED_ROWS
#define FILLED_ROWS ROWS
#endif
const uint TILE = THREADS * FILLED_ROWS * 4u;

Tile tile_of(Piece piece, uint index) {
    return sized_tile(piece, index, TILE);
}

Tile this_tile() {
    return tile_of(this_piece(), gl_WorkGroupID.x);
}

// Which of the tile's quads this thread has in `row`.
uint quad_of(uint row) {
    return row * THREADS + thread;
}

// Such a quad, and the thread that owns it, as which of its own. These and the places in the pool
// are one sum for all rows plus a constant, or compilers would spend a register on each row.
#define ROW_QUAD(NAME, tile, row) NAME##_quads[(NAME##_shift() + tile.start) / 4u + thread + (row) * THREADS]
uint owner_of(uint row) { return thread / ROWS + row * (THREADS / ROWS); }
uint nth_of_owner() { return thread % ROWS; }

// With a word for each quad, where this thread's lies in `row`, and the `nth` that it owns.
uint row_place(uint row) { return padded(thread) + padded(row * THREADS); }
uint owned_place(uint nth) { return padded(thread * ROWS) + nth; }

// The row in which this thread has the 1 to 3 elements after a tile's last whole quad, or ROWS.
uint ragged_row(Tile tile) {
    return tile.len % 4u != 0u && thread == tile.len / 4u % THREADS ? tile.len / 4u / THREADS : ROWS;
}

// Defines load_NAME(tile, padding, quads). Elements past the tile's length read as `padding`.
// One branch covers all rows, so that their loads are in flight together. A partial tile is read
// by quads too: a guard on every word made small inputs up to 30% slower.
#define TILE_LOADER(NAME) \
    void load_quads_##NAME(Tile tile, bool full, inout uvec4 quads[ROWS]) { \
        if (ALIGNED_AT(NAME, tile.start)) { \
            [[unroll]] for (uint row = 0u; row < FILLED_ROWS; row++) { \
                if (full || quad_of(row) < tile.len / 4u) quads[row] = ROW_QUAD(NAME, tile, row); \
            } \
        } else { \
            [[unroll]] for (uint row = 0u; row < FILLED_ROWS; row++) { \
                uint at = tile.start + quad_of(row) * 4u; \
                if (full || quad_of(row) < tile.len / 4u) { \
                    quads[row] = uvec4(WORD(NAME, at), WORD(NAME, at + 1u), WORD(NAME, at + 2u), WORD(NAME, at + 3u)); \
                } \
            } \
        } \
    } \
    void load_##NAME(Tile tile, uint padding, out uvec4 quads[ROWS]) { \
        [[unroll]] for (uint row = 0u; row < ROWS; row++) quads[row] = uvec4(padding); \
        if (tile.len == TILE) { \
            load_quads_##NAME(tile, true, quads); \
            return; \
        } \
        uvec4 rest = uvec4(padding); \
        [[unroll]] for (uint i = 0u; i < 3u; i++) { \
            if (i < tile.len % 4u) rest[i] = WORD(NAME, tile.start + tile.len / 4u * 4u + i); \
        } \
        load_quads_##NAME(tile, false, quads); \
        if (ragged_row(tile) == ROWS) return; \
        [[unroll]] for (uint row = 0u; row < FILLED_ROWS; row++) { \
            if (row == ragged_row(tile)) quads[row] = rest; \
        } \
    }

#endif
