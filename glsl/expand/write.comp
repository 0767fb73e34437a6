// A workgroup writes the outputs that one tile of counts has in one slice of the window. Stepping to
// the next tile or the next slice takes one more workgroup, so the work is even whatever the counts.
#pragma no_twin // a thread searches for its own outputs on any device
#pragma reads COUNTS // one piece of them
#pragma reads LIVE_COUNTS // the GPU-side length of all, if bound
#pragma reads STARTS // each tile's first output
#pragma reads USED
#pragma writes SOURCES // one window of them
#pragma writes RANKS // likewise, if bound
#pragma push counts_first
#pragma push counts_len
#pragma push first_tile
#pragma push window_first
#pragma push window_len
#pragma push slice
#include "expand/saturating.glsl"
#include "lib/tile.glsl"

TILE_LOADER(COUNTS)

// Each element's first output, and then eight that no output reaches.
shared uint starts[THREADS * THREAD_ELEMENTS + 8u];
shared uint found;

uint start_in_window(uint tile) {
    return min(excess(WORD(STARTS, pc.first_tile + tile), pc.window_first), pc.window_len);
}

// The last of so many tiles whose first workgroup is not after `group`. Each thread tries one.
uint find_tile(uint group, uint tiles) {
    uint end = min(group + 1u, tiles), first = min(excess(group, pc.window_len / pc.slice), end - 1u);
    if (thread == 0u) found = first;
    while (end - first > 1u) {
        barrier();
        uint step = div_ceil(end - first, THREADS), tile = first + thread * step;
        if (tile < end && tile + start_in_window(tile) / pc.slice <= group) atomicMax(found, tile);
        barrier();
        first = found;
        end = min(first + step, end);
    }
    return first;
}

// The last element that starts at or before `position`, among so many `steps` from `source` on.
#define SEARCH(source, position, steps) \
    [[unroll]] for (uint step = (steps) / 2u; step > 0u; step /= 2u) source += starts[source + step] <= (position) ? step : 0u;

// Writes four outputs from `first` on, as far as they lie between `begin` and `end`. `base` is the tile's first element.
void write_four(uint first, uint begin, uint end, uint base) {
    uvec4 sources, ranks;
    uint source = 0u;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        uint position = pc.window_first + uint(clamp(int(first + i), int(begin), int(end - 1u)));
        // The next source is mostly close to the last.
        if (i == 0u || starts[source + 8u] <= position) {
            source = 0u;
            SEARCH(source, position, TILE)
        } else {
            SEARCH(source, position, 8u)
        }
        sources[i] = base + source;
        ranks[i] = position - starts[source];
    }
    bool is_whole = int(first) >= int(begin) && first + 4u <= end && (!IS_BOUND(RANKS) || ALIGNED_AT(RANKS, first));
    if (is_whole) {
        QUAD_FROM(SOURCES, first, 0u) = sources;
        if (IS_BOUND(RANKS)) QUAD_FROM(RANKS, first, 0u) = ranks;
        return;
    }
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        if (first + i - begin >= end - begin) continue;
        WORD(SOURCES, first + i) = sources[i];
        if (IS_BOUND(RANKS)) WORD(RANKS, first + i) = ranks[i];
    }
}

void main() {
    uint group = pc.first + gl_WorkGroupID.x;
    uint tiles = min(div_ceil(pc.counts_len, TILE), excess(WORD(USED, 0u), pc.first_tile));
    if (tiles == 0u) return;
    uint index = find_tile(group, tiles), slice = group - index;
    if (slice > pc.window_len / pc.slice) return;
    uint begin = max(start_in_window(index), slice * pc.slice), end = min(start_in_window(index + 1u), (slice + 1u) * pc.slice);
    if (begin >= end) return;

    uint live = IS_BOUND(LIVE_COUNTS) ? min(pc.counts_len, excess(WORD(LIVE_COUNTS, 0u), pc.counts_first)) : pc.counts_len;
    uvec4 counts[ROWS];
    load_COUNTS(tile_of(Piece(live, false), index), 0u, counts);
    uint start = plus(WORD(STARTS, pc.first_tile + index), saturating_scan(sum_of(counts[0])).x);
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        starts[4u * thread + i] = start;
        start = plus(start, counts[0][i]);
    }
    if (thread < 8u) starts[TILE + thread] = ~0u;
    barrier();

    // From the cache line that has `begin`, which may start before the window.
    int first = int(begin - (SOURCES_shift() + begin) % LINE_WORDS + 4u * gl_LocalInvocationIndex);
    for (; first < int(end); first += int(4u * THREADS)) write_four(uint(first), begin, end, pc.counts_first + index * TILE);
}
