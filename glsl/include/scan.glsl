// Scans one tile, in two halves, so that the caller can find the sum of earlier tiles in between.
//
// Each thread adds up its quads in registers. Only those sums cross shared memory, to their
// owners, so that a whole tile takes a single scan across threads.
#ifndef SCAN_GLSL
#define SCAN_GLSL
#include "store.glsl"
#include "values.glsl"

WRITES(TOTAL)
TILE_LOADER(OUTPUT)

uvec4 values[ROWS];
uint starts;      // segment starts among this thread's quads, a nibble for each row
uint own_starts;  // segment starts among the elements that this thread owns
uint own_sums[ROWS];
Sum before_owner; // within the tile

// Returns the tile's sum.
Sum begin_scan(Tile tile) {
    if (IN_PLACE != 0u) {
        load_OUTPUT(tile, decode(IDENTITY), values);
    } else {
        load_INPUT(tile, decode(IDENTITY), values);
    }
    read_starts(tile, starts, own_starts);
    Sum total;
    before_owner = workgroup_scan(sum_for_owners(values, starts, own_starts, own_sums), total);
    return total;
}

// Writes the tile, given the sum of all earlier ones and what begin_scan returned.
void finish_scan(Tile tile, Sum before_tile, Sum total) {
    if (tile.last && thread == 0u && has(OPTION_TOTAL)) {
        WORD(TOTAL, 0u) = decode(join(before_tile, total).value);
    }
    uint before_quad[ROWS];
    Sum running = join(before_tile, before_owner);
    [[unroll]] for (uint i = 0u; i < ROWS; i++) {
        before_quad[i] = running.value;
        running = join(running, Sum(own_sums[i], nibble(own_starts, i) != 0u));
    }
    if (BLOCKED == 0u) {
        [[unroll]] for (uint i = 0u; i < ROWS; i++) handover[padded(thread * ROWS + i)] = before_quad[i];
        barrier();
        [[unroll]] for (uint row = 0u; row < ROWS; row++) before_quad[row] = handover[padded(quad_of(row))];
    }
    [[unroll]] for (uint row = 0u; row < ROWS; row++) {
        uint sum = before_quad[row];
        uvec4 quad;
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            uint exclusive = starts_at(starts, row, i) ? IDENTITY : sum;
            sum = combine(exclusive, encode(values[row][i]));
            quad[i] = decode(has(OPTION_INCLUSIVE) ? sum : exclusive);
        }
        store_quad(tile, row, quad);
    }
}

#endif
