// Adds up INPUT, pc.group_items elements for each workgroup, into SUMS. With TOTAL, the one
// workgroup has the whole input and writes the result there.
#version 450
#extension GL_GOOGLE_include_directive : require
#define POOL_WORDS (SEGMENTED != 0u ? THREAD_ELEMENTS / 4u : 2u)
#include "values.glsl"

WRITES(SUMS)
WRITES(TOTAL)

void main() {
    Piece piece = this_piece();
    uint first = gl_WorkGroupID.x * (pc.group_items / TILE);
    if (is_dead(tile_of(piece, first))) return;

    uint end = min(first + pc.group_items / TILE, div_ceil(piece.len, TILE));
    Sum total = workgroup_total(share_of_tiles(piece, first, end));
    if (thread != 0u) return;
    if (has(OPTION_TOTAL)) {
        WORD(TOTAL, 0u) = decode(total.value);
    } else {
        STORE_SUM(SUMS, gl_WorkGroupID.x, total);
    }
}
