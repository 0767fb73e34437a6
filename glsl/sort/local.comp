// Sorts what fits one tile, of at most 4,096 keys: a whole view, or the short segments of a window.
// The keys' fields lie still in shared memory, and only their numbers move until the end.
#pragma no_twin // one thread alone would be no quicker with so few keys
#pragma reads KEYS // unbound in place
#pragma reads VALUES // unbound in place, and for INDICES
#pragma updates SORTED_KEYS // unbound if nobody wants them
#pragma updates SORTED_VALUES // likewise
#pragma option INDICES
#pragma constant bool SEGMENTED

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
        EACH_SLOT(keys[row] = LOAD_KEY(KEYS, start + min(slot, tile_len - 1u)))
    } else {
        EACH_SLOT(keys[row] = LOAD_KEY(SORTED_KEYS, start + min(slot, tile_len - 1u)))
    }
    EACH_SLOT({
        uvec2 field = field_of(keys[row]);
        fields[slot] = field.x;
        if (KEY_WORDS == 2u) fields[TILE + slot] = field.y;
    })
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
        EACH_ROW(tags[row] = min(PLACE_OF(row), tile_len - 1u))
        if (pass > 0u) EACH_ROW(tags[row] = source_at(tags[row]))
        if (!SEGMENTED || pass < pc.passes) {
            EACH_ROW(tags[row] |= digit_of(field_at(tags[row]), pass) << 24 | PLACE_OF(row) << 12)
        } else {
            EACH_ROW(tags[row] |= number_of(skipped + tags[row]) >> 8u * (pass - pc.passes) << 24 | PLACE_OF(row) << 12)
        }
        count_tags();
        uvec2 carry = uvec2(0u);
        for (uint first = 0u; first < RADIX; first += THREADS) {
            uvec2 counts = counts_of(first + thread), before = sums_before(uvec2(counts.y, 0u), carry);
            if (first + thread < RADIX) start_digit(first + thread, counts, before.x);
        }
        barrier();
        stage_tags();
        check_stage(~0u);
    }
}

// Moves word `word` of each element of so many `words`. All is read before any is written.
#define MOVE(FROM, TO, words, word) { \
    uint moved[ROWS]; \
    if (IS_BOUND(FROM)) { \
        EACH_SLOT(moved[row] = WORD(FROM, (start + min(source_at(slot), tile_len - 1u)) * (words) + (word))) \
    } else { \
        EACH_SLOT(moved[row] = WORD(TO, (start + min(source_at(slot), tile_len - 1u)) * (words) + (word))) \
        memoryBarrierBuffer(); \
    } \
    barrier(); \
    EACH_LIVE_SLOT(WORD(TO, (start + slot) * (words) + (word)) = moved[row]) \
}

void sort_tile() {
    load_fields();
    sort_by_digits();

    if (has(INDICES)) {
        EACH_LIVE_SLOT(WORD(SORTED_VALUES, start + slot) = start + source_at(slot))
    } else if (IS_BOUND(SORTED_VALUES)) {
        MOVE(VALUES, SORTED_VALUES, 1u, 0u)
    }
    for (uint word = 0u; IS_BOUND(SORTED_KEYS) && word < KEY_WORDS; word++) MOVE(KEYS, SORTED_KEYS, KEY_WORDS, word)
}

void main() {
    if (SEGMENTED && gl_WorkGroupID.x >= this_piece().len) return;
    start = SEGMENTED ? WORD(WINDOWS, pc.first + gl_WorkGroupID.x) * WINDOW_WORDS * 32u : 0u;
    uvec2 found = SEGMENTED ? open_window(start) : uvec2(0u, live_total());
    skipped = found.x;
    start += skipped;
    measure_rows(found.y);
    if (tile_len == 0u) return;

    WITH_ROWS_FOR(tile_len, sort_tile())
}
