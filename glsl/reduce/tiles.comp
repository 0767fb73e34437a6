// Adds up the input, several tiles for each workgroup.
#pragma reads INPUT
#pragma writes SUMS // one for each workgroup, unless TOTAL is bound
#pragma writes TOTAL // bound if there is one workgroup, or a board
#pragma number THREAD_ELEMENTS 32
#include "prefix/board.glsl"
#include "reduce/values.glsl"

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
    if (IS_BOUND(TOTAL)) {
        WORD(TOTAL, 0u) = decode(unless_empty(total.value, EMPTY));
    } else {
        STORE_SUM(SUMS, gl_WorkGroupID.x, total);
    }
}
