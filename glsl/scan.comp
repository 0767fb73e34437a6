// Scans a tile of INPUT into OUTPUT, starting from the sums that earlier passes left, or with
// DIRECT from the board or the earlier tiles themselves. The last tile writes TOTAL.
//
// Without a board, the order of additions depends only on the pieces, so float results repeat.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "scan.glsl"
#include "board.glsl"
#include "prefix.glsl"

void main() {
    Tile tile = this_tile();
    if (!sign_in(tile)) return;

    // A float sum never has a board, so it can read the earlier tiles first.
    bool reads_first = ADDS && FLOATS && SEGMENTED == 0u;
    Sum share;
    if (DIRECT == 0u) {
        share = share_before(tile.index);
    } else {
        share = reads_first ? share_of_tiles(this_piece(), 0u, tile.index) : share_of_tail(tile);
    }
    Scanned owners = workgroup_scan(begin_scan(tile), share);
    post(owners.total);
    Sum before = owners.shares;
    if (DIRECT != 0u && !reads_first && !before.restarts) {
        if (!collect(before)) before = workgroup_total(share_of_tiles(this_piece(), 0u, tile.index));
    }
    finish_scan(tile, before, owners);
}
