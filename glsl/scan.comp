// Scans a tile of INPUT into OUTPUT, starting from the sums that earlier passes left, or with
// DIRECT from the earlier tiles themselves. The last tile writes TOTAL.
//
// The order of additions depends only on the pieces, so float results repeat.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prefix.glsl"
#include "scan.glsl"

void main() {
    find_thread();
    Tile tile = this_tile();
    if (is_dead(tile)) return;

    Sum share = DIRECT != 0u ? share_of_tiles(this_piece(), 0u, tile.index) : share_before(tile.index);
    if (DIRECT != 0u && SEGMENTED != 0u) barrier(); // both halves use `handover`
    Sum total = begin_scan(tile);
    finish_scan(tile, workgroup_total(share), total);
}
