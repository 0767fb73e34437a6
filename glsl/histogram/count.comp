// Adds the values' bins up in shared memory, and then to COUNTS. Where there are more bins than slots, a
// slot serves the first bin that claims it, so that a crowded bin still takes few global atomics.
#pragma no_twin // it is a load and an atomic for each value on any device
#pragma reads VALUES
#pragma reads EDGES // one more than the bins, for FROM_EDGES
#pragma updates COUNTS // zeros at first
#pragma push bins
#pragma push low // the range's bits
#pragma push high
#pragma push whole_bins // for each step of an integer, and a fraction of 64 bits
#pragma push fraction_high
#pragma push fraction_low
#pragma push float_scale // bins for each unit of a float
#pragma push doubt // by how many bins that estimate can be off, or 0 if there is none
#pragma constant uint BINNING
#pragma number FROM_IDS 0
#pragma number FROM_RANGE 1
#pragma number FROM_EDGES 2
#pragma constant bool CLAIMED // there are more bins than SLOTS
#pragma number SLOTS 1024
#pragma number THREAD_ELEMENTS 16
#include "lib/bisect.glsl"
#include "lib/key.glsl"
#include "lib/tile.glsl"

TILE_LOADER(VALUES)

const uint NO_BIN = ~0u;

// The last takes what is not counted.
shared uint counts[SLOTS + 1u], owners[CLAIMED ? SLOTS : 1u];

uint order_of(uint bits) {
    return ordered(uvec2(bits, 0u), false).x;
}

// Of the first edge and the last.
uint lowest, highest;
// The last value that had to be looked up, and its bin. One that is on an edge tends to come again.
uvec2 known;

uint bin_in_range(uint steps) {
    uint carried, high, low, unused;
    umulExtended(steps, pc.fraction_low, carried, unused);
    umulExtended(steps, pc.fraction_high, high, low);
    return steps * pc.whole_bins + high + uint(low + carried < low);
}

// The bins that a float among even edges can be in, which is mostly one.
uvec2 estimate_of(uint value) {
    float estimate = (uintBitsToFloat(value) - uintBitsToFloat(pc.low)) * uintBitsToFloat(pc.float_scale);
    return min(uvec2(max(estimate + vec2(-1.0, 1.0) * uintBitsToFloat(pc.doubt), 0.0)), pc.bins - 1u);
}

uint bin_among_edges(uint value) {
    bool is_estimated = KEY_FLOAT && pc.doubt != 0u;
    uvec2 bins = is_estimated ? estimate_of(value) : uvec2(0u, pc.bins - 1u);
    BISECT(bins.x, bins.y, order_of(WORD(EDGES, middle + 1u)) <= order_of(value))
    return bins.x;
}

// NaN is above any edge.
bool is_counted(uint value) {
    return BINNING == FROM_IDS ? value < pc.bins : order_of(value) - lowest <= highest - lowest;
}

uvec2 look_up(uint value) {
    return uvec2(value, is_counted(value) ? bin_among_edges(value) : NO_BIN);
}

void count(uint bin, uint times) {
    uint owner = CLAIMED ? atomicCompSwap(owners[bin % SLOTS], NO_BIN, bin) : bin;
    if (owner == bin || owner == NO_BIN) {
        atomicAdd(counts[bin % SLOTS], times);
    } else {
        atomicAdd(WORD(COUNTS, bin), times);
    }
}

// Counts the value with no branch, if its bin is plain to see. Says whether that has dealt with it.
bool count_quickly(uint value, bool is_live) {
    uint bin = BINNING == FROM_IDS ? value : min(bin_in_range(value - pc.low), pc.bins - 1u);
    bool is_in_bin = all(bvec2(is_counted(value), BINNING == FROM_IDS || is_live));
    if (BINNING == FROM_EDGES) {
        // Adding 1.5 * 2^23 leaves the nearest whole number in the low bits.
        precise float middle = (uintBitsToFloat(value) - uintBitsToFloat(pc.low)) * uintBitsToFloat(pc.float_scale) - 0.5;
        precise float rounded = middle + 12582912.0, off = middle - (rounded - 12582912.0);
        bin = floatBitsToUint(rounded) - 0x4b400000u;
        is_in_bin = all(bvec2(bin < pc.bins, abs(off) < 0.5 - uintBitsToFloat(pc.doubt)));
    }
    if (!CLAIMED) atomicAdd(counts[is_in_bin ? bin : SLOTS], 1u);
    if (CLAIMED && is_in_bin) count(bin, 1u);
    return BINNING != FROM_EDGES || is_in_bin;
}

void count_tile(Tile tile) {
    // The padding is no id, and as a float NaN.
    uvec4 quads[ROWS], differences = uvec4(0u);
    load_VALUES(tile, ~0u, quads);
    if (BINNING == FROM_EDGES && quads[0].x == known.x && tile.len == TILE) {
        [[unroll]] for (uint row = 0u; row < ROWS; row++) differences |= quads[row] ^ known.x;
        if (differences == uvec4(0u)) {
            if (known.y != NO_BIN) count(known.y, THREAD_ELEMENTS);
            return;
        }
    }
    uint left = (1u << THREAD_ELEMENTS) - 1u;
    if (BINNING != FROM_EDGES || (KEY_FLOAT && pc.doubt != 0u)) {
        [[unroll]] for (uint i = 0u; i < THREAD_ELEMENTS; i++) {
            if (count_quickly(quads[i / 4u][i % 4u], quad_of(i / 4u) * 4u + i % 4u < tile.len)) left ^= 1u << i;
        }
    }
    for (; left != 0u; left &= left - 1u) {
        uint i = findLSB(left), at = quad_of(i / 4u) * 4u + i % 4u;
        if (at >= tile.len) return;
        uint value = WORD(VALUES, tile.start + at);
        if (value != known.x) known = look_up(value);
        if (known.y != NO_BIN) count(known.y, 1u);
    }
}

void main() {
    Tile own = sized_tile(this_piece(), gl_WorkGroupID.x, pc.group_items);
    if (own.len == 0u) return;
    bool are_given = BINNING == FROM_EDGES && pc.low == pc.high;
    lowest = order_of(are_given ? WORD(EDGES, 0u) : pc.low);
    highest = min(order_of(are_given ? WORD(EDGES, pc.bins) : pc.high), KEY_FLOAT ? ~1u : ~0u);
    if (BINNING == FROM_EDGES) known = look_up(WORD(VALUES, own.start));
    for (uint slot = thread; slot < min(pc.bins, SLOTS); slot += THREADS) {
        counts[slot] = 0u;
        if (CLAIMED) owners[slot] = NO_BIN;
    }
    barrier();

    for (uint done = 0u; done < own.len; done += TILE) {
        count_tile(Tile(0u, own.start + done, min(own.len - done, TILE), false));
    }
    barrier();
    for (uint slot = thread; slot < min(pc.bins, SLOTS); slot += THREADS) {
        if (counts[slot] > 0u) atomicAdd(WORD(COUNTS, CLAIMED ? owners[slot] : slot), counts[slot]);
    }
}
