// Scans INPUT into OUTPUT in one pass: each workgroup publishes its tile's sum in STATE, and adds
// up those of earlier tiles until it meets one that covers everything before it (Merrill and
// Garland, 2016). The last tile writes TOTAL. STATE starts as zeros.
//
// With a LAG, the workgroup with ticket t sums tile t but scans tile t - LAG. That tile is still
// in the cache, and its predecessors have had time to publish, so the wait all but disappears.
//
// Vulkan does not promise that another workgroup makes progress. So after POLLS tries, the
// workgroup sums the missing tile itself (Smith, Levien and Owens, 2025).
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_memory_scope_semantics : require
#include "scan.glsl"

BUFFER(coherent, STATE, BINDING_STATE)

// A tile has two words, each with half of the value under a status. Relaxed atomics then suffice:
// halves with the same status belong together.
const uint MISSING = 0u;
const uint OWN = 1u;      // the sum of this tile alone
const uint COMPLETE = 2u; // the sum back to the start of the view or of a segment

#define STATE_OF(index, half_) WORD(STATE, 2u + 2u * (index) + (half_))

void publish(uint index, Sum sum, bool complete) {
    if (thread >= 2u || (WITHHOLD != 0u && index % max(WITHHOLD, 1u) == 0u)) return;
    uint status = complete || sum.restarts ? COMPLETE : OWN;
    // With a lag, two workgroups publish a tile, and the further status must win.
    atomicMax(STATE_OF(index, thread), status << 16 | (sum.value >> (16u * thread) & 0xffffu));
}

uint poll(uint index, out uint value) {
    for (uint tries = 0u; tries < POLLS; tries++) {
        uint low = atomicLoad(STATE_OF(index, 0u), gl_ScopeDevice, 0, gl_SemanticsRelaxed);
        uint high = atomicLoad(STATE_OF(index, 1u), gl_ScopeDevice, 0, gl_SemanticsRelaxed);
        value = high << 16 | (low & 0xffffu);
        if (low >> 16 != MISSING && low >> 16 == high >> 16) return low >> 16;
    }
    return MISSING;
}

// The fallback. It is a plain loop, so that it takes no registers from the usual path.
Sum sum_missing_tile(uint index) {
    uint first = index * TILE + thread * THREAD_ELEMENTS;
    uint own = SEGMENTED != 0u && PACKED != 0u ? packed_flags(first, first + THREAD_ELEMENTS) : 0u;
    Sum owned = NOTHING;
    [[dont_unroll]] for (uint i = 0u; i < THREAD_ELEMENTS; i++) {
        bool starts = SEGMENTED != 0u && (PACKED != 0u ? own >> i & 1u : WORD(FLAGS, first + i)) != 0u;
        owned = join(owned, Sum(encode(WORD(INPUT, first + i)), starts));
    }
    return workgroup_total(owned);
}

// The sum before tile `end`. Each round, thread t looks at the t-th tile back.
// Integer operators commute, so the order of the sums does not matter.
uint look_back(uint end) {
    uint sum = IDENTITY;
    while (end > 0u) {
        uint value = IDENTITY;
        uint status = thread < end ? poll(end - 1u - thread, value) : COMPLETE;
        uint nearest = workgroup_min(status == OWN ? THREADS * 4u + OWN : thread * 4u + status);
        uint stop = nearest / 4u;
        uint found = nearest % 4u;

        uint round_sum;
        bool counts = thread < stop || (thread == stop && found == COMPLETE);
        workgroup_scan_values(counts ? value : IDENTITY, round_sum);
        sum = combine(sum, round_sum);
        end = found == COMPLETE ? 0u : end - stop;
        if (found == MISSING) {
            Sum missing = sum_missing_tile(end - 1u);
            sum = combine(sum, missing.value);
            end = missing.restarts ? 0u : end - 1u;
        }
    }
    return sum;
}

shared uint ticket;

void main() {
    find_thread();
    // Tickets follow the order in which workgroups really start, whatever their ids.
    if (thread == 0u) ticket = atomicAdd(WORD(STATE, 0u), 1u);
    barrier();
    uint index = ticket;
    Piece piece = this_piece();

    if (LAG != 0u) {
        if (tile_of(piece, index).len > 0u) {
            publish(index, workgroup_total(share_of_tiles(piece, index, index + 1u)), false);
        }
        if (index < LAG) return;
    }
    Tile tile = tile_of(piece, index - LAG);
    if (is_dead(tile)) return;

    Sum total = begin_scan(tile);
    if (LAG == 0u) publish(tile.index, total, false);
    Sum before = Sum(look_back(tile.index), false);
    publish(tile.index, join(before, total), true);
    finish_scan(tile, before, total);
}
