// Sorts what fits one tile, of at most 4,096 keys: a whole view, or the short segments of a window.
// The keys' fields lie still in shared memory, and only their numbers move until the end.
#pragma no_twin // a CPU takes larger tiles with fewer threads
#pragma reads KEYS // unbound in place
#pragma reads VALUES // unbound in place, and for INDICES
#pragma updates SORTED_KEYS // unbound if nobody wants them
#pragma updates SORTED_VALUES // likewise
#pragma option INDICES
#pragma constant bool SEGMENTED

#define STAGE_WORDS (THREADS * ROWS)
#include "lib/piece.glsl"
#include "sort/window.glsl"

shared uint fields[THREADS * ROWS * KEY_WORDS];

// The tile's first key: in the view, and in its window.
uint start, skipped;

uvec2 field_at(uint source) {
    return uvec2(fields[source], KEY_WORDS == 2u ? fields[TILE + source] : 0u);
}

// A tag is a digit, the key's place before this pass, and its place at first.
uint source_at(uint slot) {
    return stage[slot] & 0xfffu;
}

void load_fields() {
    uvec2 keys[ROWS];
    if (IS_BOUND(KEYS)) {
        EACH_SLOT(1u, keys[row] = LOAD_KEY(KEYS, start + slot))
    } else {
        EACH_SLOT(1u, keys[row] = LOAD_KEY(SORTED_KEYS, start + slot))
    }
    EACH_SLOT(1u, {
        uvec2 field = field_of(keys[row]);
        fields[slot] = field.x;
        if (KEY_WORDS == 2u) fields[TILE + slot] = field.y;
    })
    barrier();
}

// The digits of a segment's number follow those of the field.
void sort_by_digits() {
    uint passes = pc.passes;
    if (SEGMENTED) {
        number_segments();
        passes += uint(findMSB(number_of(skipped + tile_len - 1u)) + 8) / 8u;
    }
    [[dont_unroll]] for (uint pass = 0u; pass < passes; pass++) {
        begin_ranking();
        EACH_ROW(ROWS, row < own_rows, {
            uint source = pass == 0u ? place_of(row) : source_at(place_of(row));
            bool is_of_field = !SEGMENTED || pass < pc.passes;
            uint digit = is_of_field ? digit_of(field_at(source), pass) : number_of(skipped + source) >> 8u * (pass - pc.passes);
            tags[row] = digit << 24 | place_of(row) << 12 | source;
        })
        count_tags();
        uvec2 carry = uvec2(0u);
        for (uint first = 0u; first < RADIX; first += THREADS) {
            uvec2 counts = counts_of(first + thread), before = sums_before(uvec2(counts.y, 0u), carry);
            if (first + thread < RADIX) start_digit(first + thread, counts, before.x);
        }
        stage_tags(~0u);
    }
}

// For tiny segments: each key counts those that come before it.
void sort_by_comparing() {
    for (uint source = thread; source < tile_len; source += THREADS) {
        uvec2 own = field_at(source), bounds = bounds_of(skipped + source) - skipped;
        uint slot = bounds.x;
        for (uint other = bounds.x; other < bounds.y; other++) {
            uvec2 theirs = field_at(other);
            slot += uint(is_below(theirs, own) || (other < source && theirs == own));
        }
        stage[slot] = source;
    }
    barrier();
}

// Moves word `word` of each element of so many `words`. All is read before any is written.
#define MOVE(FROM, TO, words, word) { \
    uint moved[ROWS]; \
    if (IS_BOUND(FROM)) { \
        EACH_SLOT(1u, moved[row] = WORD(FROM, (start + source_at(slot)) * (words) + (word))) \
    } else { \
        EACH_SLOT(1u, moved[row] = WORD(TO, (start + source_at(slot)) * (words) + (word))) \
        memoryBarrierBuffer(); \
    } \
    barrier(); \
    EACH_SLOT(1u, WORD(TO, (start + slot) * (words) + (word)) = moved[row]) \
}

void main() {
    start = pc.first + gl_WorkGroupID.x * pc.group_items;
    uvec2 found = SEGMENTED ? open_window(start) : uvec2(0u, live_total());
    skipped = found.x;
    start += skipped;
    tile_len = found.y;
    if (tile_len == 0u) return;

    load_fields();
    if (SEGMENTED && are_tiny()) {
        sort_by_comparing();
    } else {
        sort_by_digits();
    }

    if (has(INDICES)) {
        EACH_SLOT(1u, WORD(SORTED_VALUES, start + slot) = start + source_at(slot))
    } else if (IS_BOUND(SORTED_VALUES)) {
        MOVE(VALUES, SORTED_VALUES, 1u, 0u)
    }
    for (uint word = 0u; IS_BOUND(SORTED_KEYS) && word < KEY_WORDS; word++) MOVE(KEYS, SORTED_KEYS, KEY_WORDS, word)
}
