// A tile: the elements of a piece that one workgroup holds in registers.
//
// A thread has ROWS quads. On a GPU, consecutive threads take consecutive quads of each row, so
// that a subgroup touches consecutive addresses. With BLOCKED, a thread's quads are consecutive.
// Either way, thread t *owns* the elements from 32 * t on, and word t of the tile's mask.
#ifndef TILE_GLSL
#define TILE_GLSL
#include "piece.glsl"
#include "pool.glsl"

#define ROWS (THREAD_ELEMENTS / 4u)
const uint TILE = THREADS * THREAD_ELEMENTS;

struct Tile {
    uint index; // within the piece
    uint start; // its first element, within the piece
    uint len;   // live elements
    bool last;  // the view's live elements end here; true of the first tile if there are none
};

Tile tile_of(Piece piece, uint index) {
    uint start = index * TILE;
    uint rest = excess(piece.len, start);
    return Tile(index, start, min(rest, TILE), piece.last && rest <= TILE && (rest > 0u || index == 0u));
}

Tile this_tile() {
    uint group = gl_WorkGroupID.x;
    return tile_of(this_piece(), has(OPTION_REVERSE) ? gl_NumWorkGroups.x - 1u - group : group);
}

// Whether the tile lies past a GPU-side length, so that its workgroup has nothing to do.
bool is_dead(Tile tile) {
    return tile.len == 0u && !tile.last;
}

// Which of the tile's quads this thread has in `row`.
uint quad_of(uint row) {
    return BLOCKED != 0u ? thread * ROWS + row : row * THREADS + thread;
}

// Defines load_NAME(tile, padding, quads). Elements past the tile's length read as `padding`.
//
// On a GPU one branch covers all rows, so that their loads are in flight together. lavapipe
// runs both sides of a branch, so for BLOCKED the rare side is a short loop.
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
        } else if (BLOCKED == 0u && tile.len == TILE) { \
            [[unroll]] for (uint row = 0u; row < ROWS; row++) { \
                uint at = tile.start + quad_of(row) * 4u; \
                quads[row] = uvec4(WORD(NAME, at), WORD(NAME, at + 1u), WORD(NAME, at + 2u), WORD(NAME, at + 3u)); \
            } \
        } else if (BLOCKED != 0u) { \
            uvec4 loaded[ROWS]; \
            [[dont_unroll]] for (uint row = 0u; row < ROWS; row++) loaded[row] = load_words_##NAME(tile, padding, row); \
            quads = loaded; \
        } else { \
            [[unroll]] for (uint row = 0u; row < ROWS; row++) quads[row] = load_words_##NAME(tile, padding, row); \
        } \
    }

#endif
