// Counts the digits of every pass in one read of the keys, and readies STATE for the first.
#pragma no_twin // a CPU runs in_turn.comp
#pragma reads KEYS
#pragma updates HISTOGRAMS // zeros at first: RADIX counts for each pass of each segment
#pragma writes STATE
#include "sort/tiles.glsl"

const uint MOST_PASSES = 4u * KEY_WORDS;

shared uint counts[MOST_PASSES * RADIX];

void count_tile(uint start) {
    uvec2 keys[ROWS];
    EACH_SLOT(keys[row] = LOAD_KEY(KEYS, start + min(slot, tile_len - 1u)))
    if (!IDS) EACH_ROW(keys[row] = field_of(keys[row]))
    [[dont_unroll]] for (uint pass = 0u; pass < pc.passes; pass++) {
        // With a guard, each atomic has a branch of its own.
        if (!IDS && tile_len == coded_rows * THREADS) {
            EACH_ROW(atomicAdd(counts[pass * RADIX + digit_of(keys[row], pass)], 1u))
        } else {
            EACH_LIVE_SLOT(if (!is_dropped(keys[row])) atomicAdd(counts[pass * RADIX + digit_of(IDS ? field_of(keys[row]) : keys[row], pass)], 1u))
        }
    }
}

// Its dispatches' elements are workgroups, which share the live tiles.
void main() {
    uint group = pc.first + gl_WorkGroupID.x, own = gl_LocalInvocationIndex;
    if (group == 0u && own < MOST_PASSES) WORD(STATE, own) = 0u;
    measure_tiles();
    uint each = div_ceil(live_tiles, pc.capacity), tile = group * each, end = min(tile + each, live_tiles);

    while (tile < end) {
        Segment segment = segment_of(tile);
        if (segment.histogram == ~0u) tile++;
        for (uint at = own; at < pc.passes * RADIX; at += THREADS) counts[at] = 0u;
        barrier();
        for (; tile < end && start_of(segment, tile) < segment.end; tile++) {
            tile_len = min(segment.end - start_of(segment, tile), tile_step);
            WITH_ROWS_FOR(tile_len, count_tile(start_of(segment, tile)))
            for (uint digit = own; digit < RADIX; digit += THREADS) WORD(STATE, STATE_AT(tile, digit)) = ~0u;
        }
        barrier();
        for (uint at = own; at < pc.passes * RADIX; at += THREADS) {
            if (counts[at] > 0u) atomicAdd(WORD(HISTOGRAMS, segment.histogram + at), counts[at]);
        }
    }
}
