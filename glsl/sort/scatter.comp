// Moves keys, and a word with each, to the stable order of one digit, in a single read (Onesweep:
// Adinets and Merrill, 2022). A tile is put in order in shared memory first, so that it leaves in runs.
//
// A tile fills all the shared memory that NVIDIA's driver gives a multiprocessor, so no other workgroup
// hides its waits. A workgroup can therefore take a chain of tiles, and load each during the one before.
#pragma no_twin // a CPU runs in_turn.comp
#pragma reads VALUES // unbound for the keys' indices
#pragma reads HISTOGRAMS
#pragma writes SORTED_KEYS
#pragma writes SORTED_VALUES
#pragma constant uint CHAIN // the most tiles for one workgroup
#pragma constant bool HAS_KEYS // somebody wants them
#pragma constant bool HAS_VALUES
// Whole keys of one word, alone. Such a key is its own tag, turned so that the digit is on top and
// the earlier digits follow. Keys that agree in those may swap places, since equal ones are the same.
#pragma constant bool BARE

#include "sort/look_back.glsl"

// Keys of two words move whole where they are aligned.
layout(binding = BINDING_KEYS) readonly buffer KeyPairs { uvec2 key_pairs[]; };
layout(binding = BINDING_SORTED_KEYS) buffer SortedPairs { uvec2 sorted_pairs[]; };

// What takes a slot of the stage to its place in the output.
shared uint offsets[RADIX];
shared uint ticket, has_twin_keys, kept;

Segment segment;
uint tile, start;
uvec2 keys[ROWS];
uint values[ROWS];

// Tickets follow the order in which workgroups really get to work, whatever their ids.
uint take_ticket() {
    return atomicAdd(WORD(STATE, pc.pass), 1u);
}

// It may come before the last tile is done, once that has no more use for `keys`.
void load_keys(uint tile) {
    if (tile >= live_tiles) return;
    Segment segment = segment_of(tile);
    uint start = start_of(segment, tile), len = min(segment.end - start, tile_step), tile_rows = div_ceil(len, THREADS);
    if (KEY_WORDS == 2u && KEYS_shift() % 2u == 0u) {
        EACH_ROW(keys[row] = key_pairs[KEYS_shift() / 2u + start + min(PLACE_OF(row), len - 1u)])
    } else {
        EACH_ROW(keys[row] = LOAD_KEY(KEYS, start + min(PLACE_OF(row), len - 1u)))
    }
}

void load_values(uint len) {
    EACH_ROW(values[row] = start + min(PLACE_OF(row), len - 1u))
    if (IS_BOUND(VALUES)) EACH_ROW(values[row] = WORD(VALUES, values[row]))
}

// A product takes fewer instructions than two shifts.
uint turned_left(uint word, uint bits) {
    uint high, low;
    umulExtended(word, 1u << bits % 32u, high, low);
    return high | low;
}

uint total_of(uint digit) {
    return digit < RADIX && segment.histogram != ~0u ? WORD(HISTOGRAMS, segment.histogram + pc.pass * RADIX + digit) : 0u;
}

// `total` is that of this thread's first digit, which was loaded early.
void publish_and_start_digits(uint total) {
    uvec2 carry = uvec2(0u, segment.start);
    for (uint first = 0u; first < RADIX; first += THREADS) {
        uint digit = first + thread;
        uvec2 counts = counts_of(digit);
        if (first > 0u) total = total_of(digit);
        if (segment.histogram == ~0u) total = counts.y;
        if (digit < RADIX) publish_own(tile, digit, counts.y);
        uvec2 before = sums_before(uvec2(counts.y, total), carry);
        if (digit < RADIX) {
            start_digit(digit, counts, before.x);
            offsets[digit] = before.y - before.x;
            if (IDS && digit == RADIX - 1u) kept = before.x + counts.y;
        }
    }
}

// `walk` is for this thread's first digit.
void add_earlier_tiles(Walk walk) {
    for (uint first = 0u; first < RADIX; first += THREADS) {
        if (first > 0u) {
            barrier();
            walk = walk_from(segment, tile, first + thread);
        }
        uint before = look_back(segment, tile, walk);
        if (walk.digit < RADIX) offsets[walk.digit] += before;
    }
    barrier();
}

uint target_of(uint tag, uint slot) {
    return offsets[tag >> 24] + slot;
}

// Past the tile's end the stage holds anything.
uint source_of(uint tag) {
    return min(tag & 0xffffu, TILE - 1u);
}

void store_bare_keys(bool are_tags) {
    if (are_tags) {
        EACH_SLOT({
            tags[row] = stage[slot];
            ranks[row] = target_of(tags[row], slot);
        })
        EACH_LIVE_SLOT(WORD(SORTED_KEYS, ranks[row]) = key_from(turned_left(tags[row], 8u * pc.pass + 8u) ^ flip_for(has(DESCENDING))))
    }
    for (uint slot = thread; !are_tags && slot < tile_len; slot += THREADS) {
        WORD(SORTED_KEYS, target_of(stage[slot], slot)) = WORD(KEYS, start + source_of(stage[slot]));
    }
}

// A word of each element lies on the stage as it came, and each slot takes the one that its tag names.
#define EXCHANGE(given, meanwhile, taken) \
    barrier(); \
    EACH_ROW(if (HAS_TAG(row)) stage[PLACE_OF(row)] = given) \
    meanwhile; \
    barrier(); \
    EACH_ROW(taken = stage[tags[row]])

void store_by_tags(uint next) {
    EACH_SLOT({
        ranks[row] = target_of(stage[slot], slot);
        tags[row] = source_of(stage[slot]);
    })
    if (HAS_KEYS) {
        uvec2 moved[ROWS];
        if (KEY_WORDS == 2u) { EXCHANGE(keys[row].y, , moved[row].y) }
        EXCHANGE(keys[row].x, load_keys(next), moved[row].x)
        if (KEY_WORDS == 2u && SORTED_KEYS_shift() % 2u == 0u) {
            EACH_LIVE_SLOT(sorted_pairs[SORTED_KEYS_shift() / 2u + ranks[row]] = moved[row])
        } else {
            EACH_LIVE_SLOT(STORE_KEY(SORTED_KEYS, ranks[row], moved[row]))
        }
    }
    if (HAS_VALUES) {
        EXCHANGE(values[row], if (!HAS_KEYS) load_keys(next), values[row])
        EACH_LIVE_SLOT(WORD(SORTED_VALUES, ranks[row]) = values[row])
    }
}

// Says whether the tags hold the keys. The two zeros, and NaNs, are equal without being the same.
bool count_keys() {
    if (BARE && KEY_FLOAT) {
        uvec2 extremes = uvec2(0u);
        EACH_ROW(extremes = uvec2(max(extremes.x, keys[row].x << 1), min(int(extremes.y), int(keys[row].x))))
        if (is_nan(uvec2(extremes.x >> 1, 0u)) || extremes.y == KEY_SIGN) atomicOr(has_twin_keys, 1u);
    }
    begin_ranking();
    bool are_tags = BARE && (!KEY_FLOAT || has_twin_keys == 0u);
    if (are_tags) {
        EACH_ROW(tags[row] = turned_left(rising(keys[row].x) ^ flip_for(has(DESCENDING)), 24u - 8u * pc.pass))
    } else {
        // Any other tag has its key's place under the digit.
        EACH_ROW(tags[row] = digit_of(field_of(keys[row]), pc.pass) << 24 | PLACE_OF(row))
    }
    if (IDS) EACH_ROW(own_rows &= ~(uint(is_dropped(keys[row])) << row))
    count_tags();
    if (thread == 0u) has_twin_keys = 0u;
    return are_tags;
}

// Gives the next tile, whose keys are on their way, or one past the last.
uint scatter_tile(bool takes_another) {
    uint total = total_of(thread), len = tile_len;
    bool are_tags = count_keys();
    publish_and_start_digits(total);
    Walk walk = walk_from(segment, tile, thread);
    barrier();
    if (IDS) tile_len = kept;

    // The first looks back are under way while the tags are staged and checked.
    look(walk);
    stage_tags();
    advance(walk);
    look(walk);
    check_stage(are_tags ? ~0u << 24u - 8u * pc.pass : ~0u);
    advance(walk);
    // By a thread that has no digit to look back for, if there is one.
    if (CHAIN > 1u && thread == THREADS - 1u) ticket = takes_another ? take_ticket() : ~0u;
    add_earlier_tiles(walk);
    if (HAS_VALUES) load_values(len);

    uint next = CHAIN > 1u ? ticket : ~0u;
    if (BARE) {
        load_keys(next);
        store_bare_keys(are_tags);
    } else {
        store_by_tags(next);
    }
    return next;
}

void scatter_chain() {
    load_keys(tile);
    for (uint taken = 1u; taken <= CHAIN && tile < live_tiles; taken++) {
        segment = segment_of(tile);
        start = start_of(segment, tile);
        measure_rows(min(segment.end - start, tile_step));
        tile = scatter_tile(taken < CHAIN && live_tiles > pc.busy_groups);
    }
}

void main() {
    if (thread == 0u) {
        ticket = take_ticket();
        awaited = has_twin_keys = 0u;
    }
    measure_tiles();
    barrier();
    tile = ticket;
    WITH_ROWS_FOR(tile_step, scatter_chain())
}
