// The piece that a dispatch covers, and how much of it a GPU-side length leaves alive.
#ifndef PIECE_GLSL
#define PIECE_GLSL
#include "binding.glsl"

READS(LIMIT)

// Live elements in the whole view.
uint live_total() {
    uint total = pc.capacity;
    if (has(OPTION_LIMITED)) {
        total = min(total, WORD(LIMIT, 0u));
    }
    return total;
}

struct Piece {
    uint len;  // live elements
    bool last; // the live elements end here; true of the first piece if there are none
};

Piece this_piece() {
    uint total = live_total();
    uint rest = excess(total, pc.first);
    return Piece(min(rest, pc.len), rest <= pc.len && (rest > 0u || pc.first == 0u));
}

#endif
