// Finds the k-th key a byte at a time, from the top: each level counts the next byte of the keys that
// agree with it so far. The level after the last flags the keys before it, and those equal to it.
//
// A thread takes runs of 32 keys. The first level notes the least of each run, so that the others
// can leave most runs unread.
#pragma no_twin // a thread already works through consecutive keys
#pragma reads KEYS
#pragma reads EARLIER // the record of the level before, unbound for the first
#pragma updates RECORD // zeros at first: 256 counts, then the bytes found so far, and the keys still wanted
#pragma updates LEAST // the top word of each run's least key
#pragma writes BEFORE // a bit for each key, bound after the last level
#pragma writes EQUAL // likewise
#pragma writes COUNTS // likewise: the bits in BEFORE for each tile, and then those in EQUAL
#pragma push level
#pragma push k
#pragma push runs // for each thread
#pragma push first_tile
#pragma push tiles
#pragma option DESCENDING
#pragma number MOST_RUNS 4
#pragma number RUN 32
#pragma number RECORD_WORDS 320
#include "lib/key.glsl"
#include "lib/piece.glsl"
#include "lib/run.glsl"
#include "lib/workgroup.glsl"

const uint BYTES = 4u * KEY_WORDS;

shared uint counts[256];
shared uvec3 cut;

// The least and the greatest that the k-th key can be.
uvec2 lowest, highest;

// A number whose byte `at` is `value`.
uvec2 with_byte(uint at, uint value) {
    return uvec2(at < 4u, at >= 4u) * (value << at % 4u * 8u);
}

void find_cut() {
    uint each = max(256u / THREADS, 1u), first = thread * each, end = min(first + each, 256u), own = 0u;
    for (uint digit = first; digit < end; digit++) own += WORD(EARLIER, digit);
    uint wanted = WORD(EARLIER, 258u), before = workgroup_scan_values(own).before.value;
    if (before < wanted && wanted - before <= own) {
        uint digit = first;
        for (wanted -= before; digit + 1u < end && wanted > WORD(EARLIER, digit); digit++) wanted -= WORD(EARLIER, digit);
        cut = uvec3(uvec2(WORD(EARLIER, 256u), WORD(EARLIER, 257u)) | with_byte(BYTES - pc.level, digit), wanted);
    }
}

uint top_word(uvec2 order) {
    return KEY_WORDS == 1u ? order.x : order.y;
}

void take_run(uint run, uint len, bool matters) {
    uint before = 0u, equal_ = 0u, least = ~0u, byte_ = BYTES - 1u - pc.level;
    for (uint part = 0u; matters && part < KEY_WORDS; part++) {
        uint words[RUN];
        LOAD_RUN(KEYS, (run * KEY_WORDS + part) * RUN, len * KEY_WORDS, RUN, words)
        [[unroll]] for (uint i = 0u; i < RUN / KEY_WORDS; i++) {
            uvec2 order = ordered(KEY_IN(words, i), has(DESCENDING));
            uint bit = part * (RUN / KEY_WORDS) + i;
            bool is_before = is_below(order, lowest), agrees = !is_before && !is_below(highest, order);
            before |= uint(is_before) << bit;
            equal_ |= uint(agrees) << bit;
            least = min(least, top_word(order));
            if (agrees && pc.level < BYTES && run * RUN + bit < len) {
                atomicAdd(counts[(byte_ < 4u ? order.x : order.y) >> byte_ % 4u * 8u & 0xffu], 1u);
            }
        }
    }
    if (pc.level == 0u) WORD(LEAST, run) = least;
    if (IS_BOUND(BEFORE)) {
        uvec2 flags = uvec2(before, equal_) & ~0u >> RUN - min(len - run * RUN, RUN);
        WORD(BEFORE, run) = flags.x;
        WORD(EQUAL, run) = flags.y;
        if (flags.x != 0u) atomicAdd(counts[0], bitCount(flags.x));
        if (flags.y != 0u) atomicAdd(counts[1], bitCount(flags.y));
    }
}

void main() {
    uint len = this_piece().len, runs = div_ceil(len, RUN), first = gl_WorkGroupID.x * THREADS * pc.runs;
    if (first >= runs) return;
    first += gl_LocalInvocationIndex;
    uint least[MOST_RUNS];
    [[unroll]] for (uint i = 0u; i < MOST_RUNS; i++) least[i] = pc.level == 0u ? 0u : WORD(LEAST, min(first + i * THREADS, runs - 1u));
    for (uint digit = thread; digit < 256u; digit += THREADS) counts[digit] = 0u;
    if (pc.level > 0u) {
        find_cut();
    } else if (thread == 0u) {
        cut = uvec3(0u, 0u, min(pc.k, live_total()));
    }
    barrier();
    lowest = highest = cut.xy;
    for (uint at = 0u; at + pc.level < BYTES; at++) highest |= with_byte(at, 0xffu);

    uint matters = 0u;
    [[unroll]] for (uint i = 0u; i < MOST_RUNS; i++) matters |= uint(least[i] <= top_word(highest)) << i;
    [[dont_unroll]] for (uint run = first; run < min(first + pc.runs * THREADS, runs); run += THREADS, matters >>= 1) {
        take_run(run, len, matters % 2u == 1u);
    }
    barrier();
    if (!IS_BOUND(RECORD)) {
        if (thread < 2u) WORD(COUNTS, thread * pc.tiles + pc.first_tile + gl_WorkGroupID.x) = counts[thread];
        return;
    }
    if (pc.first == 0u && first < 3u) WORD(RECORD, 256u + first) = cut[first];
    for (uint digit = thread; digit < 256u; digit += THREADS) {
        if (counts[digit] > 0u) atomicAdd(WORD(RECORD, digit), counts[digit]);
    }
}
