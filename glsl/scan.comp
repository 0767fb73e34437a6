// Scans a tile of INPUT into OUTPUT, starting from the sums that earlier passes left, or with
// DIRECT from the earlier tiles themselves. The last tile writes TOTAL.
//
// The order of additions depends only on the pieces, so float results repeat.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "scan.glsl"
#include "prefix.glsl"

void main() {
    Tile tile = this_tile();
    if (is_dead(tile)) return;

    Sum share;
    if (DIRECT == 0u) {
        share = share_before(tile.index);
    } else {
        share = SEGMENTED != 0u ? share_of_tail(tile) : share_of_tiles(this_piece(), 0u, tile.index);
    }
    Scanned owners = workgroup_scan(begin_scan(tile), share);
    Sum before = owners.shares;
    if (DIRECT != 0u && SEGMENTED != 0u) {
        if (!before.restarts) before = workgroup_total(share_of_tiles(this_piece(), 0u, tile.index));
    }
    finish_scan(tile, before, owners);
}
