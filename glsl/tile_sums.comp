// Adds up INPUT, pc.group_items elements for each workgroup, into SUMS. With TOTAL, the last live
// workgroup writes the sum of all there instead: it is the only one, or there is a board.
#version 450
#extension GL_GOOGLE_include_directive : require
#define POOL_WORDS (SEGMENTED != 0u ? THREAD_ELEMENTS / 4u : 2u)
#include "board.glsl"
#include "values.glsl"

WRITES(SUMS)
WRITES(TOTAL)

void main() {
    Piece piece = this_piece();
    uint first = gl_WorkGroupID.x * (pc.group_items / TILE);
    if (!sign_in(tile_of(piece, first))) return;

    uint tiles = div_ceil(piece.len, TILE), end = min(first + pc.group_items / TILE, tiles);
    Sum total = workgroup_total(share_of_tiles(piece, first, end));
    if (has_board()) {
        post(total);
        if (end < tiles) return;
        Sum before;
        if (!collect(before)) before = workgroup_total(share_of_tiles(piece, 0u, first));
        total = join(before, total);
    }
    if (thread != 0u) return;
    if (has(OPTION_TOTAL)) {
        WORD(TOTAL, 0u) = decode(total.value);
    } else {
        STORE_SUM(SUMS, gl_WorkGroupID.x, total);
    }
}
