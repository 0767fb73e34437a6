// Finds the k-th key a byte at a time, from the top: each level counts the next byte of the keys that
// agree with it so far. The level after the last flags the keys before it, and those equal to it.
//
// A thread takes a run of 32 keys. The first level notes the least of each run, so that the others
// can leave most runs unread.
#pragma no_twin // a thread already works through consecutive keys
#pragma reads KEYS
#pragma reads EARLIER // the record of the level before, unbound for the first
#pragma updates RECORD // zeros at first: 256 counts, then the bytes found so far, and the keys still wanted
#pragma updates LEAST // the top word of each run's least key
#pragma writes BEFORE // a bit for each key, bound after the last level
#pragma writes EQUAL // likewise
#pragma push level
#pragma push k
#pragma option DESCENDING
#pragma number RUN 32
#pragma number RECORD_WORDS 320
#include "lib/key.glsl"
#include "lib/piece.glsl"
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
    uint wanted = WORD(EARLIER, 258u), before = workgroup_scan_values(own, 0u).before.value;
    if (before < wanted && wanted - before <= own) {
        uint digit = first;
        for (wanted -= before; digit + 1u < end && wanted > WORD(EARLIER, digit); digit++) wanted -= WORD(EARLIER, digit);
        cut = uvec3(uvec2(WORD(EARLIER, 256u), WORD(EARLIER, 257u)) | with_byte(BYTES - pc.level, digit), wanted);
    }
}

uint top_word(uvec2 order) {
    return KEY_WORDS == 1u ? order.x : order.y;
}

// The words of the piece from `first` on, of which those past `end` repeat the last.
void load_words(uint first, uint end, out uint words[RUN]) {
    if (ALIGNED(KEYS) && first + RUN <= end) {
        [[unroll]] for (uint i = 0u; i < RUN / 4u; i++) {
            uvec4 quad = QUAD(KEYS, first / 4u + i);
            [[unroll]] for (uint j = 0u; j < 4u; j++) words[4u * i + j] = quad[j];
        }
    } else {
        [[unroll]] for (uint i = 0u; i < RUN; i++) words[i] = WORD(KEYS, min(first + i, end - 1u));
    }
}

void take_run(uint run, uint len) {
    uint before = 0u, equal_ = 0u, least = ~0u, byte_ = BYTES - 1u - pc.level;
    bool matters = pc.level == 0u || WORD(LEAST, run) <= top_word(highest);
    for (uint part = 0u; matters && part < KEY_WORDS; part++) {
        uint words[RUN];
        load_words((run * KEY_WORDS + part) * RUN, len * KEY_WORDS, words);
        [[unroll]] for (uint i = 0u; i < RUN / KEY_WORDS; i++) {
            uvec2 key = uvec2(words[i * KEY_WORDS], KEY_WORDS == 2u ? words[i * KEY_WORDS + KEY_WORDS - 1u] : 0u);
            uvec2 order = ordered(key, has(DESCENDING));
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
        WORD(BEFORE, run) = before;
        WORD(EQUAL, run) = equal_;
    }
}

void main() {
    uint len = this_piece().len, run = gl_GlobalInvocationID.x;
    if (gl_WorkGroupID.x * THREADS * RUN >= len) return;
    for (uint digit = thread; digit < 256u; digit += THREADS) counts[digit] = 0u;
    if (pc.level > 0u) {
        find_cut();
    } else if (thread == 0u) {
        cut = uvec3(0u, 0u, min(pc.k, live_total()));
    }
    barrier();
    lowest = highest = cut.xy;
    for (uint at = 0u; at + pc.level < BYTES; at++) highest |= with_byte(at, 0xffu);

    if (run * RUN < len) take_run(run, len);
    if (!IS_BOUND(RECORD)) return;
    barrier();
    if (pc.first == 0u && run < 3u) WORD(RECORD, 256u + run) = cut[run];
    for (uint digit = thread; digit < 256u; digit += THREADS) {
        if (counts[digit] > 0u) atomicAdd(WORD(RECORD, digit), counts[digit]);
    }
}
