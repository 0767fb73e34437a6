// Scans in one pass, by looking back at the sums of earlier tiles.
//
// What such a scan loses, it loses waiting for other workgroups' loads. Both ways here avoid that.
#pragma no_twin // without registers to hold a tile, a CPU would read the input twice all the same
#pragma push chain // the most tiles that a workgroup scans in turn
#pragma option TICKETS // workgroups take the tiles in the order in which they start
#pragma constant bool CHAINED // pc.chain is above 1
#include "scan/scan.glsl"
#include "scan/look_back.glsl"

// If a segment starts among the elements just before the tile, nothing further back matters.
void scan_one_tile() {
    Tile tile = has(TICKETS) ? tile_of_ticket(take_ticket()) : this_tile();
    if (is_dead(tile)) return;

    Sum tail = share_of_tail(tile);
    Scanned owners = workgroup_scan(begin_scan(tile), tail);
    publish(tile.index, owners.total, false);
    Sum before = Sum(owners.shares.restarts ? owners.shares.value : look_back(tile.index), false);
    publish(tile.index, join(before, owners.total), true);
    finish_scan(tile, false, before, owners);
}

void publish_own(Tile tile, uvec4 quads[ROWS]) {
    if (tile.len > 0u) publish(tile.index, workgroup_total(Sum(sum_of_quads(quads), false)), false);
}

// Scans up to pc.chain tiles in turn, without segments. The next one is loaded and published
// before this one looks back, which gives earlier tiles that long to publish theirs.
void scan_chain() {
    Tile tile = tile_of_ticket(take_ticket());
    if (is_dead(tile)) return;
    load_INPUT(tile, decode(IDENTITY), values);
    publish_own(tile, values);
    starts = own_starts = 0u;

    uint ticket = take_ticket();
    for (uint taken = 2u;; taken++) {
        Tile next = tile_of_ticket(ticket);
        if (taken > pc.chain) next.len = 0u;
        uvec4 ahead[ROWS];
        load_INPUT(next, decode(IDENTITY), ahead);
        Scanned owners = workgroup_scan(sum_for_owners(values, 0u, 0u, own_sums), NOTHING);
        publish_own(next, ahead);

        Sum before = Sum(look_back(tile.index), false);
        publish(tile.index, join(before, owners.total), true);
        if (next.len > 0u && taken < pc.chain) ticket = take_ticket();
        finish_scan(tile, false, before, owners);
        if (next.len == 0u) return;
        tile = next;
        values = ahead;
    }
}

void main() {
    if (CHAINED) {
        scan_chain();
    } else {
        scan_one_tile();
    }
}
