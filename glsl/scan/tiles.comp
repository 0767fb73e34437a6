// Scans TURNS tiles, starting from the sums that earlier passes left, or with DIRECT from the board.
//
// The order in which floats are added depends only on the pieces, so their sums repeat.
#pragma option REVERSE // workgroups take the tiles from last to first
#pragma constant uint TURNS
#define POOL_WORDS (THREAD_ELEMENTS / 4u)
#include "prefix/board.glsl"
#include "scan/scan.glsl"
#include "prefix/before.glsl"

// Whether each tile may move on to where a cache line of the output starts, which makes its stores
// faster. It then reads into the next tile, and the order of additions depends on the binding.
bool tiles_move() {
    return !IN_PLACE && !SEGMENTED && !(ADDS && FLOATS);
}

// Writes the `lead` elements that a piece's first tile skips, which no tile before it takes over.
void scan_lead(uint lead, uint skipped, Sum share) {
    Scanned leading = workgroup_scan_values(skipped, share.value);
    uint sum = combine(leading.shares.value, leading.before.value);
    if (thread < lead) WORD(OUTPUT, thread) = decode(has(INCLUSIVE) ? combine(sum, skipped) : sum);
}

// Returns the sum up to the end of the tile, moved or not. On a workgroup's later turns, `share`
// therefore covers the skipped elements already.
Sum scan_tile(Tile tile, Sum share, bool first_turn) {
    // A thread has at most one of the skipped elements, which counts towards the sum before the tile.
    uint lead = tiles_move() ? min(LEAD(OUTPUT) % THREADS, tile.len) : 0u;
    uint skipped = first_turn && thread < lead ? WORD(INPUT, tile.start + thread) : decode(IDENTITY);
    if (tiles_move()) {
        tile.start += lead;
        tile.len = min(this_piece().len - tile.start, TILE);
    }
    Sum owned = begin_scan(tile);
    if (lead > 0u && tile.index == 0u) scan_lead(lead, encode(skipped), share);
    if (tiles_move()) share.value = combine(share.value, encode(skipped));

    Scanned owners = workgroup_scan(owned, share, true);
    finish_scan(tile, tiles_move(), owners.shares, owners);
    return join(owners.shares, owners.total);
}

// In place there is one tile, since no workgroup could stand in for one that has begun to store.
void scan_at_once() {
    uint group = sign_in();
    Tile tile = tile_of(this_piece(), group);
    if (is_dead(tile)) {
        sign_out();
        return;
    }
    Scanned owners;
    Sum before;
    [[dont_unroll]] for (;; tile = tile_of(this_piece(), group)) {
        hidden_zero = group >> 31;
        Sum tail = share_of_tail(tile);
        owners = workgroup_scan(begin_scan(tile), tail, SEGMENTED);
        if (IN_PLACE || exchange(group, owners.total, !owners.shares.restarts, before)) break;
    }
    finish_scan(tile, false, IN_PLACE || owners.shares.restarts ? owners.shares : before, owners);
}

void main() {
    if (DIRECT) {
        scan_at_once();
        return;
    }
    uint group = has(REVERSE) ? gl_NumWorkGroups.x - 1u - gl_WorkGroupID.x : gl_WorkGroupID.x;
    Tile tile = tile_of(this_piece(), group * TURNS);
    if (is_dead(tile)) return;
    Sum share = share_before(tile.index / TURNS);
    [[dont_unroll]] for (uint turn = 1u;; turn++) {
        Sum so_far = scan_tile(tile, share, turn == 1u);
        tile = tile_of(this_piece(), tile.index + 1u);
        if (turn >= TURNS || tile.len == 0u) return;
        share = thread == 0u ? so_far : NOTHING;
    }
}
