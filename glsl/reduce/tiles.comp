// Adds up the input, several tiles for each workgroup.
#pragma reads INPUT
#pragma writes SUMS // one for each workgroup, unless TOTAL is bound
#pragma writes TOTAL // bound if there is one workgroup, or a board
#pragma number THREAD_ELEMENTS 32
#include "prefix/board.glsl"
#include "reduce/values.glsl"

void main() {
    uint group = sign_in();
    Piece piece = this_piece();
    uint each = pc.group_items / TILE, tiles = div_ceil(piece.len, TILE);
    if (is_dead(tile_of(piece, group * each))) {
        sign_out();
        return;
    }
    bool is_last = (group + 1u) * each >= tiles;
    Sum total, before;
    [[dont_unroll]] do {
        total = workgroup_total(share_of_tiles(piece, group * each, min((group + 1u) * each, tiles)));
    } while (!exchange(group, total, is_last, before));
    if (thread != 0u || (has_board() && !is_last)) return;

    total = join(before, total);
    if (IS_BOUND(TOTAL)) {
        WORD(TOTAL, 0u) = decode(unless_empty(total.value, EMPTY));
    } else {
        STORE_SUM(SUMS, gl_WorkGroupID.x, total);
    }
}
