// Sorts tiny segments, with a thread for each key: it counts the keys that come before its own. It takes
// so little shared memory that many workgroups hide each other's waits.
#pragma no_twin // threads already work nearly alone
#pragma reads KEYS
#pragma reads VALUES // unbound for the keys' indices
#pragma reads MARKS
#pragma reads PLAN
#pragma writes SORTED_KEYS // unbound if nobody wants them
#pragma writes SORTED_VALUES // likewise
#pragma number LONGEST_TINY 96
#include "lib/piece.glsl"
#include "sort/field.glsl"

// The workgroup's keys, and those on either side that may share a segment with them.
const uint REACH = THREADS + 2u * LONGEST_TINY;
shared uint fields[REACH * KEY_WORDS];

// The first key of the segment that has `index`, and the one after its last. Both are 0 unless it is tiny.
uvec2 bounds_of(uint index) {
    uint word = index / 32u, own = WORD(MARKS, word), through = (2u << index % 32u) - 1u;
    uvec2 words = uvec2(word), bits = uvec2(own & through, own & ~through);
    [[unroll]] for (uint away = 1u; away <= LONGEST_TINY / 32u; away++) {
        uvec2 further = uvec2(excess(word, away), min(word + away, pc.capacity / 32u));
        if (bits.x == 0u && further.x != words.x) bits.x = WORD(MARKS, words.x = further.x);
        if (bits.y == 0u && further.y != words.y) bits.y = WORD(MARKS, words.y = further.y);
    }
    uvec2 bounds = words * 32u + uvec2(findMSB(bits.x), findLSB(bits.y));
    return bits.x == 0u || bits.y == 0u || bounds.y - bounds.x > LONGEST_TINY ? uvec2(0u) : bounds;
}

uvec2 field_at(uint at) {
    return uvec2(fields[at], KEY_WORDS == 2u ? fields[REACH + at] : 0u);
}

// Whether the field `theirs` exceeds `most`. A borrow takes fewer instructions than a comparison.
uint exceeds(uvec2 theirs, uvec2 most) {
    uint borrow;
    usubBorrow(most.x, theirs.x, borrow);
    return KEY_WORDS == 1u ? borrow : uint(is_below(most, theirs));
}

void main() {
    uint live = live_total(), start = pc.first + gl_WorkGroupID.x * THREADS, first = excess(start, LONGEST_TINY);
    if (gl_WorkGroupID.x * THREADS >= this_piece().len) return;
    uint index = min(start + gl_LocalInvocationIndex, live - 1u);
    uvec2 key = LOAD_KEY(KEYS, index);
    [[unroll]] for (uint done = 0u; done < REACH; done += THREADS) {
        uint at = min(done + gl_LocalInvocationIndex, REACH - 1u);
        uvec2 field = field_of(LOAD_KEY(KEYS, min(first + at, live - 1u)));
        if (done + gl_LocalInvocationIndex < REACH) fields[at] = field.x;
        if (done + gl_LocalInvocationIndex < REACH && KEY_WORDS == 2u) fields[REACH + at] = field.y;
    }
    uvec2 bounds = bounds_of(index), field = field_of(key);
    bool has_failed = WORD(PLAN, 0u) == ~0u;
    barrier();
    if (has_failed || bounds.y == 0u || start + gl_LocalInvocationIndex >= live) return;

    // An earlier key follows this one if it exceeds its field, and a later one if it exceeds the one below.
    uvec2 below = field - uvec2(1u, KEY_WORDS == 2u && field.x == 0u);
    uint end = field == uvec2(0u) ? index : bounds.y, other = bounds.x - first, following = 0u;
    for (int earlier = int(index - bounds.x); other + 4u <= end - first; other += 4u, earlier -= 4) {
        [[unroll]] for (int i = 0; i < 4; i++) following += exceeds(field_at(other + i), i < earlier ? field : below);
    }
    [[dont_unroll]] for (; other < end - first; other++) following += exceeds(field_at(other), other < index - first ? field : below);
    // The key itself is among those, unless the loops ended before it.
    uint target = end - following;
    if (IS_BOUND(SORTED_VALUES)) WORD(SORTED_VALUES, target) = IS_BOUND(VALUES) ? WORD(VALUES, index) : index;
    if (IS_BOUND(SORTED_KEYS)) STORE_KEY(SORTED_KEYS, target, key)
}
