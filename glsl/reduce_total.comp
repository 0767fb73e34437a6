// Adds up the sums of all live workgroups of tile_sums.comp into TOTAL. Of the pieces that this is
// dispatched for, only the one where the live elements end does so.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "piece.glsl"
#include "prefix.glsl"

WRITES(TOTAL)

void main() {
    Piece piece = this_piece();
    if (!piece.last) return;

    Sum total = workgroup_total(share_before(div_ceil(piece.len, pc.group_items)));
    if (thread == 0u) WORD(TOTAL, 0u) = decode(total.value);
}
