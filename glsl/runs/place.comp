// Moves one of the things that find.comp has packed for each tile to its place among all runs.
#pragma no_twin // it is a short copy
#pragma reads PACKED // unbound if only the count is wanted
#pragma reads COUNTS // of all tiles, as are the next three
#pragma reads TAILS
#pragma reads STARTS // the scans of those two, if there are too many tiles to add up here
#pragma reads CARRIES
#pragma writes OUTPUT // one window of it
#pragma writes COUNT
#pragma writes ENTRIES // one more than that
#pragma push first_tile
#pragma push window_first
#pragma push window_len
#pragma push words // in an element: 1 or 2
#pragma option SUMS // a head has the sum of the run before it, of which earlier tiles may hold a part
#pragma option LENGTHS // those sums are the steps between the heads' indices
#pragma option CLOSES // the length of the keys follows the last element
#include "lib/piece.glsl"
#include "lib/workgroup.glsl"

shared uint heads_before;

void put(uint run, uint word, uint value) {
    if (run - pc.window_first < pc.window_len) WORD(OUTPUT, (run - pc.window_first) * pc.words + word) = value;
}

// The heads before the tile, and the sum from the last of them on.
uvec2 before_tile(uint index) {
    if (index == 0u) return uvec2(0u, IDENTITY);
    if (IS_BOUND(STARTS)) return uvec2(WORD(STARTS, index), has(SUMS) ? encode(WORD(CARRIES, index - 1u)) : 0u);
    if (thread == 0u) heads_before = 0u;
    uint each = div_ceil(index, THREADS), heads = 0u;
    Sum share = NOTHING;
    for (uint other = thread * each; other < min(thread * each + each, index); other++) {
        heads += WORD(COUNTS, other);
        if (has(SUMS)) share = join(share, Sum(encode(WORD(TAILS, other)), WORD(COUNTS, other) > 0u));
    }
    barrier();
    if (heads > 0u) atomicAdd(heads_before, heads);
    uint carry = workgroup_total(share).value;
    return uvec2(heads_before, carry);
}

void main() {
    Tile tile = sized_tile(this_piece(), gl_WorkGroupID.x, pc.group_items);
    if (is_dead(tile)) return;
    uint index = pc.first_tile + tile.index, count = tile.len > 0u ? WORD(COUNTS, index) : 0u;
    uvec2 before = before_tile(index);

    for (uint at = thread; IS_BOUND(PACKED) && at < count * pc.words; at += THREADS) {
        uint word = WORD(PACKED, tile.start * pc.words + at);
        if (has(LENGTHS)) word -= at == 0u ? pc.first + tile.start : WORD(PACKED, tile.start + at - 1u);
        if (has(SUMS)) word = decode(at == 0u ? combine(before.y, word) : word);
        put(before.x + (at >> pc.words - 1u) - uint(has(SUMS)), at & pc.words - 1u, word);
    }
    if (!tile.last || thread != 0u) return;
    uint runs = before.x + count;
    if (IS_BOUND(COUNT)) WORD(COUNT, 0u) = runs;
    if (IS_BOUND(ENTRIES)) WORD(ENTRIES, 0u) = runs + 1u;
    if (has(CLOSES)) put(runs, 0u, live_total());
    if (has(SUMS) && runs > 0u) put(runs - 1u, 0u, decode(combine(count > 0u ? IDENTITY : before.y, encode(WORD(TAILS, index)))));
}
