// Finds the heads of runs in one read of the keys and values. What belongs to a tile's heads is packed
// at the tile's start in scratch, from where place.comp moves it.
#pragma no_twin // a thread already works through consecutive elements
#pragma reads KEYS
#pragma reads PREVIOUS // the key before the piece, if there is one
#pragma reads VALUES
#pragma writes HEAD_KEYS // these two only if they are bound
#pragma writes HEAD_INDICES
#pragma writes HEAD_SUMS // of the tile's values from the head before on, encoded
#pragma writes COUNTS // of each of the piece's tiles: its heads
#pragma writes TAILS // and the sum of its values from the last head on, or else their number
#pragma constant bool HAS_VALUES
#pragma number RUN 16

#define POOL_WORDS 4u
#include "lib/key.glsl"
#include "lib/piece.glsl"
#include "lib/run.glsl"
#include "lib/workgroup.glsl"

Tile tile;
// A bit for each of this thread's elements, and the tile's heads: before those, and in all.
uint heads, rank, total;

// Both of these go through shared memory, so that the stores are consecutive.
void pack_heads(uint first) {
    for (uint done = 0u, left = heads, at = rank; done < total; done += POOL_SIZE) {
        barrier();
        for (; left != 0u && at < done + POOL_SIZE; left &= left - 1u, at++) pool[padded(at - done)] = first + findLSB(left);
        barrier();
        for (uint own = thread; own < min(total - done, POOL_SIZE); own += THREADS) {
            uint head = pool[padded(own)];
            uvec2 key = LOAD_KEY(KEYS, head);
            if (IS_BOUND(HEAD_KEYS)) STORE_KEY(HEAD_KEYS, tile.start + done + own, key)
            if (IS_BOUND(HEAD_INDICES)) WORD(HEAD_INDICES, tile.start + done + own) = pc.first + head;
        }
    }
}

void pack_sums(uint sums[RUN]) {
    for (uint done = 0u; done < total; done += POOL_SIZE) {
        barrier();
        [[unroll]] for (uint i = 0u, at = rank - done; i < RUN; at += heads >> i & 1u, i++) {
            if (all(bvec2((heads >> i & 1u) != 0u, at < POOL_SIZE))) pool[padded(at)] = sums[i];
        }
        barrier();
        for (uint own = thread; own < min(total - done, POOL_SIZE); own += THREADS) WORD(HEAD_SUMS, tile.start + done + own) = pool[padded(own)];
    }
}

void count_heads() {
    uint own = bitCount(heads);
    rank = subgroupExclusiveAdd(own);
    if (lane == lanes - 1u) pool[gl_SubgroupID] = rank + own;
    barrier();
    total = 0u;
    for (uint other = 0u; other < gl_NumSubgroups; other++) {
        if (other == gl_SubgroupID) rank += total;
        total += pool[other];
    }
}

// Replaces each value with the sum before it, back to the last head.
void sum_values(inout uint values[RUN], uint live) {
    Sum own = NOTHING, tail;
    [[unroll]] for (uint i = 0u; i < RUN; i++) {
        values[i] = i < live ? encode(values[i]) : IDENTITY;
        own = join(own, Sum(values[i], (heads >> i & 1u) != 0u));
    }
    Sum before = workgroup_scan_segments(own, tail);
    if (thread == 0u) WORD(TAILS, tile.index) = decode(tail.value);
    [[unroll]] for (uint i = 0u; i < RUN; i++) {
        Sum next = join(before, Sum(values[i], (heads >> i & 1u) != 0u));
        values[i] = before.value;
        before = next;
    }
}

void main() {
    tile = sized_tile(this_piece(), gl_WorkGroupID.x, THREADS * RUN);
    if (tile.len == 0u) return;
    uint first = tile.start + thread * RUN, end = tile.start + tile.len, live = min(excess(end, first), RUN);
    uint keys[RUN * KEY_WORDS], values[RUN];
    LOAD_RUN(KEYS, first * KEY_WORDS, end * KEY_WORDS, RUN * KEY_WORDS, keys)
    if (HAS_VALUES) LOAD_RUN(VALUES, first, end, RUN, values)

    uvec2 last = first == 0u && IS_BOUND(PREVIOUS) ? LOAD_KEY(PREVIOUS, 0u) : LOAD_KEY(KEYS, excess(min(first, end), 1u));
    heads = uint(pc.first == 0u && first == 0u);
    [[unroll]] for (uint i = 0u; i < RUN; i++) {
        heads |= uint(ordered(KEY_IN(keys, i), false) != ordered(last, false)) << i;
        last = KEY_IN(keys, i);
    }
    heads &= (1u << live) - 1u;
    count_heads();
    if (thread == 0u) WORD(COUNTS, tile.index) = total;

    pack_heads(first);
    if (HAS_VALUES) {
        sum_values(values, live);
        pack_sums(values);
    } else if (total == 0u ? thread == 0u : heads != 0u && rank + bitCount(heads) == total) {
        WORD(TAILS, tile.index) = total == 0u ? tile.len : end - first - findMSB(heads);
    }
}
