// The piece that a dispatch covers, and how much of it and of its tiles a GPU-side length leaves alive.
#ifndef PIECE_GLSL
#define PIECE_GLSL

// Live elements in the whole view.
uint live_total() {
    uint total = pc.capacity;
    if (IS_BOUND(LIMIT)) {
        total = min(total, WORD(LIMIT, 0u));
    }
    return total;
}

// `total`, or `empty` if no element is alive.
uint unless_empty(uint total, uint empty) {
    return live_total() > 0u ? total : empty;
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

struct Tile {
    uint index; // within the piece
    uint start; // its first element, within the piece
    uint len;   // live elements
    bool last;  // the view's live elements end here; true of the first tile if there are none
};

Tile sized_tile(Piece piece, uint index, uint size) {
    uint start = index * size;
    uint rest = excess(piece.len, start);
    return Tile(index, start, min(rest, size), piece.last && rest <= size && (rest > 0u || index == 0u));
}

// Whether the tile lies past a GPU-side length, so that there is nothing to do.
bool is_dead(Tile tile) {
    return tile.len == 0u && !tile.last;
}

#endif
