// Scans one tile, in two halves, so that the caller can find the sum of earlier tiles in between.
//
// Each thread adds up its quads in registers. Only those sums cross shared memory, to their
// owners, so that a whole tile takes a single scan across threads. It takes ROWS words of the pool.
#ifndef SCAN_GLSL
#define SCAN_GLSL
#include "lib/store.glsl"
#include "scan/segments.glsl"
#include "scan/weights.glsl"

#pragma reads INPUT
#pragma updates OUTPUT
#pragma writes TOTAL // if bound, the last tile writes it
#pragma option INCLUSIVE // each result includes its own element
#pragma constant bool IN_PLACE // the input is in OUTPUT, and INPUT is not bound

TILE_LOADER(OUTPUT)
TILE_STORER(OUTPUT)

uvec4 values[ROWS];
uint starts;      // segment starts among this thread's quads, a nibble for each row
uint own_starts;  // segment starts among the elements that this thread owns
uint own_sums[ROWS];

// Loads the tile, and returns the sum of the elements that this thread owns.
Sum begin_scan(Tile tile) {
    if (IN_PLACE) {
        load_OUTPUT(tile, decode(IDENTITY), values);
        // Another thread may store over these words, and barrier() orders only shared memory.
        groupMemoryBarrier();
    } else {
        load_INPUT(tile, decode(IDENTITY), values);
    }
    read_starts(tile, starts, own_starts);
    return sum_for_owners(values, starts, own_starts, own_sums);
}

// Writes the tile, given the sum of all earlier ones and the scan of what begin_scan returned.
// `on_line` is as for store_OUTPUT.
void finish_scan(Tile tile, bool on_line, Sum before_tile, Scanned owners) {
    if (tile.last && thread == 0u && IS_BOUND(TOTAL)) {
        WORD(TOTAL, 0u) = decode(unless_empty(join(before_tile, owners.total).value, EMPTY));
    }
    // This adds 0, which a compiler cannot tell. It would keep each bit's test since begin_scan in a register.
    if (SEGMENTED) starts += excess(pc.len, pc.capacity);
    uint before_quad[ROWS];
    Sum running = join(before_tile, owners.before);
    [[unroll]] for (uint i = 0u; i < ROWS; i++) {
        before_quad[i] = running.value;
        running = join(running, Sum(own_sums[i], nibble(own_starts, i) != 0u));
    }
    barrier();
    [[unroll]] for (uint i = 0u; i < ROWS; i++) pool[owned_place(i)] = before_quad[i];
    barrier();
    [[unroll]] for (uint row = 0u; row < ROWS; row++) before_quad[row] = pool[row_place(row)];
    [[unroll]] for (uint row = 0u; row < ROWS; row++) {
        uint sum = before_quad[row];
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            bool restarts = starts_at(starts, row, i);
            bool leads = EMPTY != IDENTITY && row == 0u && i == 0u && pc.first + tile.start + thread == 0u;
            uint exclusive = restarts || leads ? EMPTY : sum, element = values[row][i];
            sum = combine(restarts ? IDENTITY : sum, encode(element));
            values[row][i] = unless_weightless(decode(has(INCLUSIVE) ? sum : exclusive), element);
        }
    }
    if (WEIGHTS) {
        bool is_first = subgroupBallotExclusiveBitCount(subgroupBallot(saw_bad_weight())) == 0u;
        if (is_first && saw_bad_weight()) report_bad_weight();
    }
    store_OUTPUT(tile, on_line, values);
}

#endif
