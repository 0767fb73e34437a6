// Moves a column's elements to the buckets that mask.comp has found. Consecutive threads move
// consecutive words, so a subgroup writes a few runs. Workgroups along y share a tile.
#pragma no_twin // it is a load and a store for each word on any device
#pragma reads MASKS
#pragma reads INPUT // unbound for the indices
#pragma writes OUTPUT // one window of it
#pragma push first_tile
#pragma push window_first
#pragma push window_len
#pragma constant uint WIDTH // words in an element
#include "lib/piece.glsl"
#include "lib/workgroup.glsl"
#include "partition/starts.glsl"

const uint LOADS = 16u;

// For each run of 32 elements and each bucket: its bits, and where the first of those goes.
shared uvec4 masks[THREADS], starts[THREADS];

void find_starts(Tile tile) {
    uvec4 own = thread * 32u < tile.len ? QUAD(MASKS, tile.index * THREADS + thread) : uvec4(0u), first;
    uint index = pc.first_tile + tile.index;
    if (has(FLAT)) add_up_counts(index);
    [[unroll]] for (uint bucket = 0u; bucket < 4u; bucket++) {
        first[bucket] = has(FLAT) ? flat_starts[bucket] : WORD(STARTS, min(bucket, pc.buckets - 1u) * pc.tiles + index);
    }
    uvec4 counts = bitCount(own);
    uint low = workgroup_scan_values(counts.x | counts.y << 16).before.value;
    uint high = workgroup_scan_values(counts.z | counts.w << 16).before.value;
    masks[thread] = own;
    starts[thread] = first - pc.window_first + uvec4(low & 0xffffu, low >> 16, high & 0xffffu, high >> 16);
    barrier();
}

void put(uint at, uint word) {
    uint element = at / WIDTH, bit = 1u << element % 32u, bits = 0u, target = 0u;
    uvec4 run_masks = masks[element / 32u], run_starts = starts[element / 32u];
    [[unroll]] for (uint bucket = 0u; bucket < 4u; bucket++) {
        bool is_own = (run_masks[bucket] & bit) != 0u;
        bits = mix(bits, run_masks[bucket], is_own);
        target = mix(target, run_starts[bucket], is_own);
    }
    target += bitCount(bits & bit - 1u);
    if (bits != 0u && target < pc.window_len) WORD(OUTPUT, target * WIDTH + at % WIDTH) = word;
}

void main() {
    Tile tile = sized_tile(this_piece(), gl_WorkGroupID.x, THREADS * 32u);
    if (tile.len == 0u) return;
    find_starts(tile);
    uint share = THREADS * 32u * WIDTH / gl_NumWorkGroups.y, begin = gl_WorkGroupID.y * share;
    uint end = min(begin + share, tile.len * WIDTH);
    for (uint first = begin + gl_LocalInvocationIndex; first < end; first += LOADS * THREADS) {
        // Clamped rather than guarded, so that the loads overlap.
        uint words[LOADS];
        [[unroll]] for (uint i = 0u; i < LOADS; i++) words[i] = tile.start * WIDTH + min(first + i * THREADS, end - 1u);
        if (IS_BOUND(INPUT)) [[unroll]] for (uint i = 0u; i < LOADS; i++) words[i] = WORD(INPUT, words[i]);
        [[unroll]] for (uint i = 0u; i < LOADS; i++) {
            if (first + i * THREADS < end) put(first + i * THREADS, words[i] + (IS_BOUND(INPUT) ? 0u : pc.first));
        }
    }
}
