// Adds the last live flag to its offset, which gives the sum of all flags. Of the pieces that this
// is dispatched for, only the one where the live elements end does so.
#pragma no_twin // one thread does it all
#pragma reads OFFSETS
#pragma writes TOTAL
#include "lib/piece.glsl"
#include "mask/bits.glsl"

void main() {
    Piece piece = this_piece();
    if (!piece.last) return;

    WORD(TOTAL, 0u) = piece.len > 0u ? WORD(OFFSETS, piece.len - 1u) + flag_at(piece.len - 1u) : 0u;
}
