// A workgroup writes one slice of the outputs that one tile of counts has in the window. Each tile has one
// for its first slice, and each slice's length of the window one more, so the work is even whatever the counts.
//
// Each element marks its first output. An output then finds its element by counting the marks up to
// it, which takes a fraction of the time of a search.
#pragma no_twin // a thread finds its own outputs on any device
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
#pragma number THREAD_OUTPUTS 64 // a slice has so many for each thread, less a cache line
#include "expand/saturating.glsl"
#include "lib/piece.glsl"

const uint TILE = THREADS * THREAD_ELEMENTS, SLICE = THREADS * THREAD_OUTPUTS - LINE_WORDS;

// A bit for each place, and the marks in the words before. Places count from the cache line that has the first output.
shared uvec2 marks[THREADS * THREAD_OUTPUTS / 32u];
// For the nth mark, from 1 on: its place, over its element's index in the tile.
shared uint marked[TILE + 1u];
// The outputs that the first marked element has before the slice.
shared uint skipped;
shared uint found;

uint start_in_window(uint tile) {
    return min(excess(WORD(STARTS, pc.first_tile + tile), pc.window_first), pc.window_len);
}

// The last of so many tiles that starts before `position`, or the first. Each thread tries one.
uint tile_before(uint position, uint tiles) {
    uint first = 0u, end = tiles;
    if (thread == 0u) found = 0u;
    while (end - first > 1u) {
        barrier();
        uint step = div_ceil(end - first, THREADS), tile = first + thread * step;
        if (tile < end && start_in_window(tile) < position) atomicMax(found, tile);
        barrier();
        first = found;
        end = min(first + step, end);
    }
    return first;
}

uint marks_through(uvec2 word, uint place) {
    return word.y + bitCount(word.x << 31u - place % 32u);
}

// Fills in the marks of the outputs from `begin` to `end`, which count from the start of all. Place 0 is at `origin`.
void mark_elements(uint tile, uint origin, uint begin, uint end) {
    uint live = IS_BOUND(LIVE_COUNTS) ? min(pc.counts_len, excess(WORD(LIVE_COUNTS, 0u), pc.counts_first)) : pc.counts_len;
    uint counts[THREAD_ELEMENTS], places[THREAD_ELEMENTS], first = thread * THREAD_ELEMENTS;
    LOAD_COUNTS(tile * TILE + first, live, counts)
    marks[2u * thread].x = marks[2u * thread + 1u].x = 0u;
    uint start = plus(WORD(STARTS, pc.first_tile + tile), saturating_scan(sum_of(counts)).x);
    [[unroll]] for (uint i = 0u; i < THREAD_ELEMENTS; i++) {
        uint next = plus(start, counts[i]), own = max(start, begin);
        places[i] = own < min(next, end) ? own - origin : ~0u;
        if (places[i] != ~0u) atomicOr(marks[places[i] / 32u].x, 1u << places[i] % 32u);
        if (places[i] == begin - origin) skipped = begin - start;
        start = next;
    }
    barrier();
    uint low = bitCount(marks[2u * thread].x), high = bitCount(marks[2u * thread + 1u].x);
    uint before = workgroup_scan_values(low + high).before.value;
    marks[2u * thread].y = before;
    marks[2u * thread + 1u].y = before + low;
    barrier();
    [[unroll]] for (uint i = 0u; i < THREAD_ELEMENTS; i++) {
        if (places[i] != ~0u) marked[marks_through(marks[places[i] / 32u], places[i])] = places[i] << 16 | first + i;
    }
    barrier();
}

// Writes four outputs from `place` on, as far as they lie between `begin` and `end`. `base` is the tile's first element.
void write_four(uint place, uint origin, uint begin, uint end, uint base) {
    uvec2 word = marks[place / 32u];
    uvec4 sources, ranks;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        uint nth = marks_through(word, place + i), mark = marked[nth];
        sources[i] = base + (mark & 0xffffu);
        ranks[i] = place + i - (mark >> 16) + (nth == 1u ? skipped : 0u);
    }
    uint first = origin + place;
    if (int(first) >= int(begin) && first + 4u <= end && (!IS_BOUND(RANKS) || ALIGNED_AT(RANKS, first))) {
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
    if (tiles == 0u || excess(group + 1u, tiles) > pc.window_len / SLICE) return;
    // One of the further workgroups takes the slice that starts next from `position` on, unless that is a tile's first.
    uint position = excess(group + 1u, tiles) * SLICE, tile = group < tiles ? group : tile_before(position, tiles);
    uint start = start_in_window(tile), end = start_in_window(tile + 1u);
    uint begin = start + div_ceil(excess(position, start), SLICE) * SLICE;
    if (begin >= end || (group >= tiles && begin == start)) return;
    end = min(end, begin + SLICE);

    // The cache line may start before the window.
    uint origin = begin - (SOURCES_shift() + begin) % LINE_WORDS;
    mark_elements(tile, pc.window_first + origin, pc.window_first + begin, pc.window_first + end);
    for (uint place = 4u * gl_LocalInvocationIndex; place < end - origin; place += 4u * THREADS) {
        write_four(place, origin, begin, end, pc.counts_first + tile * TILE);
    }
}
