// The first of two passes: adds up the tiles that each workgroup of tiles.comp will scan.
#pragma reads INPUT
#pragma writes SUMS
#define POOL_WORDS (SEGMENTED ? THREAD_ELEMENTS / 4u : 2u)
#include "scan/segments.glsl"

void main() {
    Piece piece = this_piece();
    uint first = gl_WorkGroupID.x * (pc.group_items / TILE);
    if (is_dead(tile_of(piece, first))) return;

    uint end = min(first + pc.group_items / TILE, div_ceil(piece.len, TILE));
    Sum total = workgroup_total(share_of_segments(piece, first, end));
    if (thread == 0u) STORE_SUM(SUMS, gl_WorkGroupID.x, total);
}
