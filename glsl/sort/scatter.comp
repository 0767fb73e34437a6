// Moves keys, and a word with each, to the stable order of one digit, in a single read (Onesweep:
// Adinets and Merrill, 2022). A tile is put in order in shared memory first, so that it leaves in runs.
#pragma no_twin // a CPU takes larger tiles with fewer threads
#pragma reads VALUES // unbound for the keys' indices
#pragma reads HISTOGRAMS
#pragma writes SORTED_KEYS // unbound if nobody wants them
#pragma writes SORTED_VALUES
#pragma push first_tile // of this dispatch
#pragma option TICKETS // workgroups take the tiles in the order in which they start
#pragma constant bool HAS_VALUES
// Whole keys of one word, alone. Such a key is its own tag, turned so that the digit is on top and
// the earlier digits follow. Keys that agree in those may swap places, since equal ones are the same.
#pragma constant bool BARE

#define STAGE_WORDS (THREADS * ROWS * KEY_WORDS)
#include "sort/look_back.glsl"

// What takes a slot of the stage to its place in the output.
shared uint offsets[RADIX];
shared uint ticket, has_twin_keys;

uint start;

uint turned_right(uint word, uint bits) {
    return word >> bits % 32u | word << (32u - bits) % 32u;
}

// Any other tag has its key's place under the digit.
void load_tags() {
    uvec2 keys[ROWS];
    EACH_ROW(ROWS, row < own_rows, keys[row] = LOAD_KEY(KEYS, start + place_of(row)))
    bool has_twin = false;
    EACH_ROW(ROWS, row < own_rows, {
        has_twin = has_twin || shares_its_order(keys[row].x);
        uint whole = ordered(keys[row], has(DESCENDING)).x;
        tags[row] = BARE ? turned_right(whole, 8u * pc.pass + 8u) : digit_of(field_of(keys[row]), pc.pass) << 24 | place_of(row);
    })
    if (BARE && has_twin) atomicOr(has_twin_keys, 1u);
}

void publish_and_start_digits(Segment segment, uint tile) {
    uvec2 carry = uvec2(0u, segment.start);
    for (uint first = 0u; first < RADIX; first += THREADS) {
        uint digit = first + thread, total = 0u;
        if (digit < RADIX && segment.histogram != ~0u) total = WORD(HISTOGRAMS, segment.histogram + pc.pass * RADIX + digit);
        uvec2 counts = counts_of(digit);
        if (segment.histogram == ~0u) total = counts.y;
        if (digit < RADIX) publish_own(tile, digit, counts.y);
        uvec2 before = sums_before(uvec2(counts.y, total), carry);
        if (digit < RADIX) {
            start_digit(digit, counts, before.x);
            offsets[digit] = before.y - before.x;
        }
    }
}

void add_earlier_tiles(Segment segment, uint tile) {
    for (uint first = 0u; first < RADIX; first += THREADS) {
        if (first > 0u) barrier();
        uint digit = first + thread, before = look_back(segment, tile, digit);
        if (digit < RADIX) {
            publish_before(tile, digit, before);
            offsets[digit] += before;
        }
    }
    barrier();
}

uint target_of(uint tag, uint slot) {
    return offsets[tag >> 24] + slot;
}

uint source_of(uint tag) {
    return tag & 0xffffu;
}

void store_bare_keys(bool are_tags) {
    if (are_tags) {
        EACH_SLOT(1u, {
            uint tag = stage[slot];
            WORD(SORTED_KEYS, target_of(tag, slot)) = unordered(turned_right(tag, 24u - 8u * pc.pass), has(DESCENDING));
        })
    }
    for (uint slot = thread; !are_tags && slot < tile_len; slot += THREADS) {
        WORD(SORTED_KEYS, target_of(stage[slot], slot)) = WORD(KEYS, start + source_of(stage[slot]));
    }
}

// The values and then the keys lie on the stage as they came, and each slot takes what its tag names.
void store_by_tags(uint values[ROWS]) {
    uint key_tags[ROWS * KEY_WORDS], words[ROWS * KEY_WORDS];
    EACH_SLOT(KEY_WORDS, key_tags[row] = stage[slot / KEY_WORDS])
    EACH_SLOT(1u, tags[row] = KEY_WORDS == 1u ? key_tags[row] : stage[slot])
    barrier();
    if (HAS_VALUES) EACH_SLOT(1u, stage[slot] = values[row])
    if (IS_BOUND(SORTED_KEYS)) EACH_SLOT(KEY_WORDS, words[row] = WORD(KEYS, start * KEY_WORDS + slot))
    if (HAS_VALUES) {
        barrier();
        EACH_SLOT(1u, WORD(SORTED_VALUES, target_of(tags[row], slot)) = stage[source_of(tags[row])])
        if (!IS_BOUND(SORTED_KEYS)) return;
        barrier();
    }
    EACH_SLOT(KEY_WORDS, stage[slot] = words[row])
    barrier();
    EACH_SLOT(KEY_WORDS, {
        uint word = stage[source_of(key_tags[row]) * KEY_WORDS + slot % KEY_WORDS];
        WORD(SORTED_KEYS, target_of(key_tags[row], slot / KEY_WORDS) * KEY_WORDS + slot % KEY_WORDS) = word;
    })
}

void main() {
    if (thread == 0u) {
        ticket = has(TICKETS) ? atomicAdd(WORD(STATE, pc.pass), 1u) : pc.first_tile + gl_WorkGroupID.x;
        awaited = has_twin_keys = 0u;
    }
    measure_tiles();
    barrier();
    uint tile = ticket;
    if (tile >= live_tiles) return;
    Segment segment = segment_of(tile);
    start = start_of(segment, tile);
    tile_len = min(segment.end - start, tile_step);

    begin_ranking();
    load_tags();
    count_tags();
    publish_and_start_digits(segment, tile);
    // The two zeros, and NaNs, are equal without being the same.
    bool are_tags = BARE && !(KEY_FLOAT && has_twin_keys != 0u);
    if (BARE && !are_tags) EACH_ROW(ROWS, row < own_rows, tags[row] = tags[row] & 0xff000000u | place_of(row))
    stage_tags(are_tags ? ~0u << 24u - 8u * pc.pass : ~0u);

    uint values[ROWS];
    if (HAS_VALUES && IS_BOUND(VALUES)) {
        EACH_SLOT(1u, values[row] = WORD(VALUES, start + slot))
    } else if (HAS_VALUES) {
        [[unroll]] for (uint row = 0u; row < ROWS; row++) values[row] = start + row * THREADS + gl_LocalInvocationIndex;
    }
    add_earlier_tiles(segment, tile);
    if (BARE) {
        store_bare_keys(are_tags);
    } else {
        store_by_tags(values);
    }
}
