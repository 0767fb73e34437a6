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

    Sum share = DIRECT != 0u ? share_of_tiles(this_piece(), 0u, tile.index) : share_before(tile.index);
    Scanned owners = workgroup_scan(begin_scan(tile), share);
    finish_scan(tile, owners.shares, owners);
}
