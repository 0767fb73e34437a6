// Adds up the sums of all live workgroups of tiles.comp. Of the pieces that this is dispatched
// for, only the one where the live elements end does so.
#pragma no_twin // one workgroup reads a few thousand sums
#pragma writes TOTAL
#include "lib/piece.glsl"
#include "prefix/before.glsl"

void main() {
    Piece piece = this_piece();
    if (!piece.last) return;

    Sum total = workgroup_total(share_before(div_ceil(piece.len, pc.group_items)));
    if (thread == 0u) WORD(TOTAL, 0u) = decode(unless_empty(total.value, EMPTY));
}
