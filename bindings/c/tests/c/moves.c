// Operations that select and move elements, against plain loops.
#include "harness.h"

typedef struct {
    uint32_t words[3];
} triple;

static void fill_triples(triple *triples) {
    for (size_t i = 0; i < LEN; i++) fill_random(triples[i].words, 3, UINT32_MAX);
}

TEST(compact_keeps_elements_columns_and_indices) {
    triple values[LEN], want[LEN];
    uint32_t flags[LEN], extra[LEN], want_extra[LEN], want_indices[LEN], kept = 0;
    fill_triples(values);
    fill_random(flags, LEN, 2);
    fill_random(extra, LEN, 1000);
    for (uint32_t i = 0; i < LEN; i++) {
        if (!flags[i]) continue;
        want[kept] = values[i];
        want_extra[kept] = extra[i];
        want_indices[kept++] = i;
    }
    ashsift_view out = output(ASHSIFT_UVEC3, sizeof want), indices = words(LEN), count = words(1);
    ashsift_column column = {INPUT(ASHSIFT_U32, extra), words(LEN)};
    ADD(compact, .flags = INPUT(ASHSIFT_U32, flags), .input = INPUT(ASHSIFT_UVEC3, values), .output = out,
        .count = count, .indices = indices, .columns = &column, .column_count = 1);
    run();
    HOLDS_WORDS(count, kept);
    HOLDS(out, want, kept);
    HOLDS(column.output, want_extra, kept);
    HOLDS(indices, want_indices, kept);
}

TEST(compact_takes_a_predicate_in_place_of_flags) {
    uint32_t values[LEN], want[LEN], want_indices[LEN], kept = 0;
    fill_random(values, LEN, 1000);
    for (uint32_t i = 0; i < LEN; i++) {
        if (values[i] >= 300) continue;
        want[kept] = values[i];
        want_indices[kept++] = i;
    }
    ashsift_view in = INPUT(ASHSIFT_U32, values), out = words(LEN), indices = words(LEN);
    ashsift_view count = words(1), index_count = words(1);
    ashsift_argument arguments[] = {{.role = ASHSIFT_INPUT, .name = "value", .view = in}};
    ashsift_kernel *is_low = INFO(kernel, .grid = {LEN}, .body = "keep = value < 300u;", ARGUMENTS(arguments));
    REFUSED(TRY_ADD(compact, .predicate = is_low, .flags = in, .indices = indices, .count = count), "both \"flags\"");
    ADD(compact, .predicate = is_low, .input = in, .output = out, .count = count);
    ADD(compact, .predicate = is_low, .indices = indices, .count = index_count);
    run();
    HOLDS_WORDS(count, kept);
    HOLDS(out, want, kept);
    HOLDS_WORDS(index_count, kept);
    HOLDS(indices, want_indices, kept);
}

TEST(a_bounded_compact_appends_what_fits) {
    ashsift_view indices = words(3), count = WORDS(1), passed = words(1);
    ADD(compact, .flags = WORDS(0, 1, 0, 1, 1, 1), .indices = indices, .count = count, .start = count,
        .passed_count = passed, .bounded = 1);
    run();
    HOLDS_WORDS(indices, UNTOUCHED, 1, 3);
    HOLDS_WORDS(count, 3);
    HOLDS_WORDS(passed, 4);
}

TEST(partition_fills_buckets_and_their_draws) {
    enum { BUCKETS = 3 };
    uint32_t ids[LEN], values[LEN], want[LEN], want_indices[LEN], starts[BUCKETS + 1], placed = 0;
    uint32_t want_draws[BUCKETS][4];
    fill_random(ids, LEN, BUCKETS + 1);
    fill_random(values, LEN, 1000);
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++) {
        starts[bucket] = placed;
        for (uint32_t i = 0; i < LEN; i++) {
            if (ids[i] != bucket) continue;
            want[placed] = values[i];
            want_indices[placed++] = i;
        }
        memcpy(want_draws[bucket], (uint32_t[]){UNTOUCHED, placed - starts[bucket], UNTOUCHED, starts[bucket]}, 16);
    }
    starts[BUCKETS] = placed;
    ashsift_view by = INPUT(ASHSIFT_U32, ids), out = words(LEN), offsets = words(BUCKETS + 1), indices = words(LEN);
    ashsift_view draws = output(ASHSIFT_DRAW_COMMAND, sizeof want_draws);
    ashsift_column column = {INPUT(ASHSIFT_U32, values), words(LEN)};
    ADD(partition, .ids = by, .input = column.input, .output = out, .offsets = offsets, .draws = draws);
    ADD(partition, .ids = by, .indices = indices, .offsets = words(BUCKETS + 1), .columns = &column, .column_count = 1);
    run();
    HOLDS(offsets, starts, BUCKETS + 1);
    HOLDS(out, want, placed);
    HOLDS(draws, want_draws, BUCKETS);
    HOLDS(indices, want_indices, placed);
    HOLDS(column.output, want, placed);
}

TEST(expand_names_and_ranks_each_output) {
    uint32_t counts[LEN], want[2 * LEN], want_ranks[2 * LEN], total = 0;
    fill_random(counts, LEN, 3);
    for (uint32_t i = 0; i < LEN; i++) {
        for (uint32_t rank = 0; rank < counts[i]; rank++) {
            want[total] = i;
            want_ranks[total++] = rank;
        }
    }
    ashsift_view view = INPUT(ASHSIFT_U32, counts), sources = words(2 * LEN), ranks = words(2 * LEN), count = words(1);
    ashsift_view few = words(10), few_count = words(1), needed = words(1);
    ADD(expand, .counts = view, .sources = sources, .count = count, .ranks = ranks);
    ADD(expand, .counts = view, .sources = words(10), .count = words(1), .needed_count = needed);
    ADD(expand, .counts = view, .sources = few, .count = few_count, .bounded = 1);
    run();
    HOLDS_WORDS(count, total);
    HOLDS(sources, want, total);
    HOLDS(ranks, want_ranks, total);
    HOLDS_WORDS(needed, total);
    HOLDS_WORDS(few_count, 10);
    HOLDS(few, want, 10);
}

TEST(gather_gives_zeros_beyond_its_source) {
    triple values[LEN], want[LEN] = {{{0}}};
    uint32_t indices[LEN];
    fill_triples(values);
    fill_random(indices, LEN, LEN + 100);
    for (size_t i = 0; i < LEN; i++) {
        if (indices[i] < LEN) want[i] = values[indices[i]];
    }
    ashsift_view out = output(ASHSIFT_UVEC3, sizeof want);
    ADD(gather, .source = INPUT(ASHSIFT_UVEC3, values), .indices = INPUT(ASHSIFT_U32, indices), .output = out);
    run();
    HOLDS(out, want, LEN);
}

TEST(scatter_replaces_or_combines) {
    enum { SLOTS = 100 };
    int32_t values[LEN], last[SLOTS] = {0}, least[SLOTS] = {0};
    uint32_t indices[LEN];
    ashsift_view replaced = INPUT(ASHSIFT_I32, last), combined = INPUT(ASHSIFT_I32, least), turned = words(3);
    fill_random(indices, LEN, SLOTS + 10);
    for (size_t i = 0; i < LEN; i++) {
        values[i] = (int32_t)random_below(2000) - 1000;
        if (indices[i] >= SLOTS) continue;
        last[indices[i]] = values[i];
        if (values[i] < least[indices[i]]) least[indices[i]] = values[i];
    }
    ashsift_view from = INPUT(ASHSIFT_I32, values), to = INPUT(ASHSIFT_U32, indices);
    ADD(scatter, .values = from, .indices = to, .target = replaced);
    ADD(scatter, .values = from, .indices = to, .target = combined, .combine = ASHSIFT_MIN);
    ADD(scatter, .values = WORDS(7, 8, 9), .indices = WORDS(1, 2, 0), .target = turned, .distinct = 1);
    run();
    HOLDS(replaced, last, SLOTS);
    HOLDS(combined, least, SLOTS);
    HOLDS_WORDS(turned, 9, 7, 8);
}

TEST(fill_and_copy_move_whole_elements) {
    ashsift_view filled = output(ASHSIFT_UVEC2, 16), copied = output(ASHSIFT_UVEC2, 24);
    OK(ashsift_add_fill(graph, filled, (uint32_t[]){4, 5}, 8));
    OK(ashsift_add_copy(graph, filled, copied));
    REFUSED(ashsift_add_fill(graph, filled, (uint32_t[]){4}, 4), "the value has 4 bytes");
    run();
    HOLDS_WORDS(copied, 4, 5, 4, 5, UNTOUCHED, UNTOUCHED);
}
