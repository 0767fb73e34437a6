// Copies INPUT to OUTPUT, as words.
//
// All of a thread's loads are issued before its first store, to keep enough of them in flight.
#pragma reads INPUT
#pragma reads START // if bound, elements before this position are left alone
#pragma writes OUTPUT
#pragma push element_words
#pragma constant uint QUADS // that a thread moves in a turn
#pragma constant uint TURNS // tiles for each workgroup
#include "lib/piece.glsl"

const uint TILE = THREADS * QUADS * 4u;

uint place(uint i) {
    return i * THREADS + gl_LocalInvocationIndex;
}

// For a full tile at any alignment. The quads are cut to suit the output, so that each subgroup
// writes whole cache lines. Those that fall off the tile's end wrap around to its start.
void copy_recut(uint base) {
    uvec4 quads[QUADS];
    [[unroll]] for (uint i = 0u; i < QUADS; i++) {
        uint first = LEAD(OUTPUT) + place(i) * 4u;
        [[unroll]] for (uint k = 0u; k < 4u; k++) quads[i][k] = WORD(INPUT, base + (first + k) % TILE);
    }
    [[unroll]] for (uint i = 0u; i < QUADS; i++) {
        uint first = (LEAD(OUTPUT) + place(i) * 4u) % TILE;
        if (first + 4u <= TILE) {
            QUAD_FROM(OUTPUT, base + first, 0u) = quads[i];
        } else {
            [[unroll]] for (uint k = 0u; k < 4u; k++) WORD(OUTPUT, base + (first + k) % TILE) = quads[i][k];
        }
    }
}

void copy_tile(uint base) {
    uint end = this_piece().len * pc.element_words;
    uint begin = 0u;
    if (IS_BOUND(START)) begin = min(excess(WORD(START, 0u), pc.first), pc.len) * pc.element_words;
    bool full = base >= begin && base + TILE <= end;

    if (full && ALIGNED(INPUT) && ON_SECTOR(OUTPUT)) {
        uvec4 quads[QUADS];
        [[unroll]] for (uint i = 0u; i < QUADS; i++) quads[i] = QUAD(INPUT, base / 4u + place(i));
        [[unroll]] for (uint i = 0u; i < QUADS; i++) QUAD(OUTPUT, base / 4u + place(i)) = quads[i];
    } else if (full) {
        copy_recut(base);
    } else if (base < end) {
        uint words[QUADS * 4u];
        [[unroll]] for (uint i = 0u; i < QUADS * 4u; i++) {
            uint at = base + place(i);
            words[i] = at >= begin && at < end ? WORD(INPUT, at) : 0u;
        }
        [[unroll]] for (uint i = 0u; i < QUADS * 4u; i++) {
            uint at = base + place(i);
            if (at >= begin && at < end) WORD(OUTPUT, at) = words[i];
        }
    }
}

void main() {
    uint first = gl_WorkGroupID.x * TURNS;
    [[dont_unroll]] for (uint turn = 0u; turn < TURNS; turn++) copy_tile((first + turn) * TILE);
}
