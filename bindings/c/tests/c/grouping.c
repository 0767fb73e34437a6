// Operations on runs, segments and bins, against plain loops.
#include "harness.h"

// Keys in runs, and where each run starts and the last one ends. Gives the number of runs.
static uint32_t make_runs(uint32_t *keys, uint32_t *run_keys, uint32_t *offsets) {
    uint32_t runs = 0;
    for (uint32_t i = 0; i < LEN; i++) {
        if (i == 0 || random_below(5) == 0) {
            run_keys[runs] = runs * 7 % 11;
            offsets[runs++] = i;
        }
        keys[i] = run_keys[runs - 1];
    }
    offsets[runs] = LEN;
    return runs;
}

TEST(run_lengths_describe_each_run) {
    uint32_t keys[LEN], want_keys[LEN], want_offsets[LEN + 1], want_lengths[LEN];
    uint32_t runs = make_runs(keys, want_keys, want_offsets);
    for (size_t i = 0; i < runs; i++) want_lengths[i] = want_offsets[i + 1] - want_offsets[i];
    ashsift_run_lengths *info =
        INFO(run_lengths, .keys = INPUT(ASHSIFT_U32, keys), .count = words(1), .run_keys = words(LEN),
             .lengths = words(LEN), .offsets = words(LEN + 1), .offset_count = words(1));
    OK(ashsift_add_run_lengths(graph, info));
    run();
    HOLDS_WORDS(info->count, runs);
    HOLDS_WORDS(info->offset_count, runs + 1);
    HOLDS(info->run_keys, want_keys, runs);
    HOLDS(info->lengths, want_lengths, runs);
    HOLDS(info->offsets, want_offsets, runs + 1);
}

TEST(reduce_by_key_sums_each_run) {
    uint32_t keys[LEN], want_keys[LEN], offsets[LEN + 1], runs = make_runs(keys, want_keys, offsets);
    float values[LEN], want[LEN] = {0};
    for (size_t run = 0; run < runs; run++) {
        for (size_t i = offsets[run]; i < offsets[run + 1]; i++) want[run] += values[i] = (float)random_below(64) / 8;
    }
    ashsift_view run_keys = words(LEN), results = output(ASHSIFT_F32, sizeof want), count = words(1);
    ADD(reduce_by_key, .combine = ASHSIFT_SUM, .keys = INPUT(ASHSIFT_U32, keys), .values = INPUT(ASHSIFT_F32, values),
        .run_keys = run_keys, .results = results, .count = count);
    run();
    HOLDS_WORDS(count, runs);
    HOLDS(run_keys, want_keys, runs);
    HOLDS(results, want, runs);
}

TEST(segmented_reduce_finds_the_greatest_of_each_segment) {
    uint32_t keys[LEN], run_keys[LEN], offsets[LEN + 1], runs = make_runs(keys, run_keys, offsets);
    uint32_t values[LEN], want[LEN] = {0};
    fill_random(values, LEN, UINT32_MAX);
    for (size_t run = 0; run < runs; run++) {
        for (size_t i = offsets[run]; i < offsets[run + 1]; i++) {
            if (values[i] > want[run]) want[run] = values[i];
        }
    }
    ashsift_view results = words(runs);
    ADD(segmented_reduce, .combine = ASHSIFT_MAX, .values = INPUT(ASHSIFT_U32, values),
        .offsets = input(ASHSIFT_U32, offsets, 4 * (runs + 1)), .results = results);
    run();
    HOLDS(results, want, runs);
}

TEST(histograms_count_ids_even_bins_and_bins_with_edges) {
    int32_t values[LEN], edges[] = {-10, 0, 33};
    uint32_t want_ids[8] = {0}, want_even[4] = {0}, want_edged[2] = {0};
    for (size_t i = 0; i < LEN; i++) {
        int32_t value = values[i] = (int32_t)random_below(100) - 50;
        if (value >= 0 && value < 8) want_ids[value]++;
        if (value >= -20 && value <= 20) want_even[value == 20 ? 3 : (value + 20) / 10]++;
        if (value >= -10 && value <= 33) want_edged[value >= 0]++;
    }
    ashsift_view view = INPUT(ASHSIFT_I32, values), ids = words(8), even = words(4), edged = words(2);
    ADD(histogram, .bins = ASHSIFT_BINS_OF_IDS, .values = view, .counts = ids);
    ADD(histogram, .bins = ASHSIFT_BINS_EVEN, .values = view, .counts = even, .low = -20, .high = 20);
    ADD(histogram, .bins = ASHSIFT_BINS_WITH_EDGES, .values = view, .counts = edged,
        .edges = INPUT(ASHSIFT_I32, edges));
    REFUSED(TRY_ADD(histogram, .bins = ASHSIFT_BINS_EVEN, .values = view, .counts = even, .low = 0.5, .high = 2),
            "0.5 and 2 are not both values of i32");
    run();
    HOLDS(ids, want_ids, 8);
    HOLDS(even, want_even, 4);
    HOLDS(edged, want_edged, 2);
}
