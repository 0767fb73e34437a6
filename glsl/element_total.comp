// Writes to TOTAL the last live offset in INPUT plus the last live flag: the sum of all FLAGS. Of
// the pieces that this is dispatched for, only the one where the live elements end does so.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "piece.glsl"

layout(local_size_x = 1) in;
READS(INPUT)
READS(FLAGS)
WRITES(TOTAL)

void main() {
    Piece piece = this_piece();
    if (!piece.last) return;

    uint total = 0u;
    if (piece.len > 0u) {
        uint last = piece.len - 1u;
        uint bit = pc.flag_bit + last;
        total = WORD(INPUT, last) + (PACKED != 0u ? WORD(FLAGS, bit / 32u) >> (bit % 32u) & 1u : WORD(FLAGS, last));
    }
    WORD(TOTAL, 0u) = total;
}
