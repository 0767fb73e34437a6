// Writes a tile's quads to OUTPUT, at any alignment.
#ifndef STORE_GLSL
#define STORE_GLSL
#include "tile.glsl"

WRITES(OUTPUT)

shared uint regrouped[THREADS * 4u];

// Every thread of the workgroup must call this, for each row.
void store_quad(Tile tile, uint row, uvec4 quad) {
    if (tile.len == TILE && ALIGNED(OUTPUT)) {
        QUAD(OUTPUT, tile.start / 4u + quad_of(row)) = quad;
    } else if (BLOCKED != 0u) {
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            uint at = quad_of(row) * 4u + i;
            if (at < tile.len) WORD(OUTPUT, tile.start + at) = quad[i];
        }
    } else {
        // Storing the four words one by one would write each cache sector four times, so the
        // subgroup first regroups them to give consecutive lanes consecutive words.
        [[unroll]] for (uint i = 0u; i < 4u; i++) regrouped[thread * 4u + i] = quad[i];
        subgroupBarrier();
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            uint word = (thread - lane) * 4u + i * lanes + lane;
            uint at = row * THREADS * 4u + word;
            if (at < tile.len) WORD(OUTPUT, tile.start + at) = regrouped[word];
        }
        subgroupBarrier();
    }
}

#endif
