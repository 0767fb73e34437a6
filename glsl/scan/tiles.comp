// Scans TURNS tiles, starting from the sums that earlier passes left, or with DIRECT from the board
// or the earlier tiles themselves.
//
// The order in which floats are added depends only on the pieces, so their sums repeat.
#pragma option REVERSE // workgroups take the tiles from last to first
#pragma constant uint TURNS
#include "scan/scan.glsl"
#include "prefix/board.glsl"
#include "prefix/before.glsl"

// A float sum never has a board, so it can read the earlier tiles before its own.
bool reads_first() {
    return ADDS && FLOATS && !SEGMENTED;
}

// Whether each tile may move on to where a cache line of the output starts, which makes its stores
// faster. It then reads into the next tile, and the order of additions depends on the binding.
bool tiles_move() {
    return !DIRECT && !IN_PLACE && !SEGMENTED && !(ADDS && FLOATS);
}

// Writes the `lead` elements that a piece's first tile skips, which no tile before it takes over.
void scan_lead(uint lead, uint skipped, Sum share) {
    Scanned leading = workgroup_scan_values(skipped, share.value);
    uint sum = combine(leading.shares.value, leading.before.value);
    if (thread < lead) WORD(OUTPUT, thread) = decode(has(INCLUSIVE) ? combine(sum, skipped) : sum);
}

// The sum of the tiles before `end`, from the input.
Sum read_earlier(uint end) {
    if (!SEGMENTED) return workgroup_total(share_of_tiles(this_piece(), 0u, end));
    Sum sum = NOTHING;
    for (; end > 0u && !sum.restarts; end--) sum = join(sum_other_tile(end - 1u), sum);
    return sum;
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

    Scanned owners = workgroup_scan(owned, share);
    post(owners.total);
    Sum before = owners.shares;
    // In place, one dispatch has one tile.
    if (DIRECT && !IN_PLACE && !reads_first() && !before.restarts) {
        if (!collect(before)) before = read_earlier(tile.index);
    }
    finish_scan(tile, tiles_move(), before, owners);
    return join(before, owners.total);
}

void main() {
    uint group = has(REVERSE) ? gl_NumWorkGroups.x - 1u - gl_WorkGroupID.x : gl_WorkGroupID.x;
    Tile tile = tile_of(this_piece(), group * TURNS);
    if (!sign_in(tile)) return;

    Sum share;
    if (!DIRECT) {
        share = share_before(tile.index / TURNS);
    } else {
        share = reads_first() ? share_of_tiles(this_piece(), 0u, tile.index) : share_of_tail(tile);
    }
    [[dont_unroll]] for (uint turn = 1u;; turn++) {
        Sum so_far = scan_tile(tile, share, turn == 1u);
        tile = tile_of(this_piece(), tile.index + 1u);
        if (turn >= TURNS || tile.len == 0u) return;
        share = thread == 0u ? so_far : NOTHING;
    }
}
