// Sorting and searching, against qsort and plain loops.
#include <stdlib.h>

#include "harness.h"

static const double *ranks;

static int by_rank(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return ranks[a] != ranks[b] ? (ranks[a] < ranks[b] ? -1 : 1) : (a > b) - (a < b);
}

// The indices of a stable sort.
static void order_by(const double *own, uint32_t *order) {
    for (uint32_t i = 0; i < LEN; i++) order[i] = i;
    ranks = own;
    qsort(order, LEN, sizeof *order, by_rank);
}

// Half of the keys have their top bit set, so each type has an order of its own.
#define SORTS(name, T, TYPE, step)                                                                                     \
    TEST(name) {                                                                                                       \
        T keys[LEN], want[LEN];                                                                                        \
        double rank[LEN];                                                                                              \
        uint32_t order[LEN];                                                                                           \
        for (size_t i = 0; i < LEN; i++) rank[i] = (double)(keys[i] = (T)((int)random_below(1000) - 500) * (step));    \
        order_by(rank, order);                                                                                         \
        for (size_t i = 0; i < LEN; i++) want[i] = keys[order[i]];                                                     \
        ashsift_view view = INPUT(TYPE, keys);                                                                         \
        ADD(sort, .keys = view, .sorted = view);                                                                       \
        run();                                                                                                         \
        HOLDS(view, want, LEN);                                                                                        \
    }

SORTS(sort_orders_u32, uint32_t, ASHSIFT_U32, 1001)
SORTS(sort_orders_i32, int32_t, ASHSIFT_I32, 1001)
SORTS(sort_orders_f32, float, ASHSIFT_F32, 0.25f)
SORTS(sort_orders_u64, uint64_t, ASHSIFT_U64, (uint64_t)1 << 30)
SORTS(sort_orders_i64, int64_t, ASHSIFT_I64, (int64_t)1 << 30)
SORTS(sort_orders_f64, double, ASHSIFT_F64, 0.1)

TEST(a_descending_sort_by_some_bits_moves_columns_and_indices) {
    uint32_t keys[LEN], pairs[LEN][2], order[LEN], want[LEN], want_pairs[LEN][2];
    double rank[LEN];
    fill_random(keys, LEN, UINT32_MAX);
    for (size_t i = 0; i < LEN; i++) {
        fill_random(pairs[i], 2, 1000);
        rank[i] = -(double)(keys[i] >> 4 & 0xff);
    }
    order_by(rank, order);
    for (size_t i = 0; i < LEN; i++) {
        want[i] = keys[order[i]];
        memcpy(want_pairs[i], pairs[order[i]], sizeof *pairs);
    }
    ashsift_view sorted = words(LEN), indices = words(LEN);
    ashsift_column column = {INPUT(ASHSIFT_UVEC2, pairs), output(ASHSIFT_UVEC2, sizeof pairs)};
    ADD(sort, .keys = INPUT(ASHSIFT_U32, keys), .sorted = sorted, .indices = indices, .columns = &column,
        .column_count = 1, .bits = &(ashsift_bit_range){4, 12}, .descending = 1);
    run();
    HOLDS(sorted, want, LEN);
    HOLDS(indices, order, LEN);
    HOLDS(column.output, want_pairs, LEN);
}

TEST(a_sort_for_indices_alone_stays_within_segments) {
    uint32_t keys[LEN], order[LEN];
    double rank[LEN];
    fill_random(keys, LEN, 1000);
    for (size_t i = 0; i < LEN; i++) rank[i] = keys[i] + 1000 * ((i >= 10) + (i >= 3000));
    order_by(rank, order);
    ashsift_view indices = words(LEN);
    ADD(sort, .keys = INPUT(ASHSIFT_U32, keys), .indices = indices, .offsets = WORDS(0, 10, 3000, LEN));
    run();
    HOLDS(indices, order, LEN);
}

TEST(top_k_gives_the_start_of_a_sort_from_either_end) {
    enum { K = 20 };
    uint32_t keys[LEN], order[LEN], want[K];
    double rank[LEN];
    fill_random(keys, LEN, 1000);
    ashsift_view view = INPUT(ASHSIFT_U32, keys);
    for (ashsift_bool largest = 0; largest < 2; largest++) {
        for (size_t i = 0; i < LEN; i++) rank[i] = largest ? -(double)keys[i] : keys[i];
        order_by(rank, order);
        for (size_t i = 0; i < K; i++) want[i] = keys[order[i]];
        ashsift_view top = words(K), indices = words(K), count = words(1);
        ashsift_column column = {view, words(K)};
        ADD(top_k, .keys = view, .k = K, .top = top, .count = count, .indices = indices, .columns = &column,
            .column_count = 1, .largest = largest);
        compile();
        run();
        HOLDS_WORDS(count, K);
        HOLDS(top, want, K);
        HOLDS(indices, order, K);
        HOLDS(column.output, want, K);
    }
}

TEST(search_finds_both_bounds_in_both_directions) {
    enum { NEEDLES = 50 };
    uint32_t rising[LEN], falling[LEN], needles[NEEDLES], below[NEEDLES] = {0}, not_below[NEEDLES] = {0};
    fill_random(needles, NEEDLES, LEN / 3 + 10);
    for (uint32_t i = 0; i < LEN; i++) {
        rising[i] = falling[LEN - 1 - i] = i / 3;
        for (size_t n = 0; n < NEEDLES; n++) (rising[i] < needles[n] ? below : not_below)[n]++;
    }
    ashsift_view view = INPUT(ASHSIFT_U32, needles), lower = words(NEEDLES), upper = words(NEEDLES);
    ADD(search, .sorted_keys = INPUT(ASHSIFT_U32, rising), .needles = view, .positions = lower);
    ADD(search, .sorted_keys = INPUT(ASHSIFT_U32, falling), .needles = view, .positions = upper, .upper_bound = 1,
        .descending = 1);
    run();
    HOLDS(lower, below, NEEDLES);
    HOLDS(upper, not_below, NEEDLES);
}

TEST(key_ranges_cover_absent_ids_too) {
    enum { IDS = 120 };
    uint32_t ids[LEN], want[IDS + 1] = {0};
    for (uint32_t i = 0; i < LEN; i++) {
        ids[i] = i / 100 * 2;
        for (uint32_t id = ids[i] + 1; id <= IDS; id++) want[id]++;
    }
    ashsift_view offsets = words(IDS + 1);
    ADD(key_ranges, .sorted_keys = INPUT(ASHSIFT_U32, ids), .offsets = offsets);
    run();
    HOLDS(offsets, want, IDS + 1);
}
