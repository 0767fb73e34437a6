// Scans and reductions, against plain loops.
#include "harness.h"

static uint32_t exclusive_sums(const uint32_t *values, uint32_t sum, uint32_t *sums) {
    for (size_t i = 0; i < LEN; i++) {
        sums[i] = sum;
        sum += values[i];
    }
    return sum;
}

TEST(flag_offsets_count_words_and_packed_bits) {
    uint32_t flags[LEN], bits[LEN / 32 + 2] = {0}, want[LEN], want_later[LEN];
    fill_random(flags, LEN, 2);
    for (size_t i = 0; i < LEN; i++) bits[(i + 5) / 32] |= flags[i] << (i + 5) % 32;
    ashsift_view packed, offsets = words(LEN), count = words(1), later = words(LEN), total = WORDS(7);
    OK(ashsift_view_packed_flags(graph, INPUT(ASHSIFT_U32, bits), 5, LEN, &packed));
    ADD(flag_offsets, .flags = INPUT(ASHSIFT_U32, flags), .offsets = offsets, .count = count);
    ADD(flag_offsets, .flags = packed, .offsets = later, .count = total, .start = total);
    run();
    HOLDS_WORDS(count, exclusive_sums(flags, 0, want));
    HOLDS(offsets, want, LEN);
    HOLDS_WORDS(total, exclusive_sums(flags, 7, want_later));
    HOLDS(later, want_later, LEN);
}

TEST(a_scan_sums_in_place_and_gives_its_total) {
    uint32_t values[LEN], want[LEN];
    fill_random(values, LEN, UINT32_MAX);
    ashsift_view view = INPUT(ASHSIFT_U32, values), total = words(1);
    ADD(scan, .combine = ASHSIFT_SUM, .input = view, .output = view, .total = total);
    run();
    HOLDS_WORDS(total, exclusive_sums(values, 0, want));
    HOLDS(view, want, LEN);
}

TEST(an_inclusive_scan_of_signed_maxima_restarts_at_each_segment) {
    int32_t values[LEN], want[LEN];
    uint32_t starts[LEN];
    for (size_t i = 0; i < LEN; i++) {
        values[i] = (int32_t)random_below(2000) - 1000;
        starts[i] = random_below(40) == 0;
        want[i] = i == 0 || starts[i] || values[i] > want[i - 1] ? values[i] : want[i - 1];
    }
    ashsift_view maxima = output(ASHSIFT_I32, sizeof want);
    ADD(scan, .combine = ASHSIFT_MAX, .input = INPUT(ASHSIFT_I32, values), .output = maxima,
        .segment_flags = INPUT(ASHSIFT_U32, starts), .inclusive = 1);
    run();
    HOLDS(maxima, want, LEN);
}

TEST(a_monotonic_scan_sums_floats_and_nothing_else) {
    float weights[LEN], want[LEN], sum = 0;
    for (size_t i = 0; i < LEN; i++) want[i] = sum += weights[i] = (float)random_below(8) / 4;
    ashsift_view sums = output(ASHSIFT_F32, sizeof want);
    ADD(scan, .combine = ASHSIFT_SUM, .input = INPUT(ASHSIFT_F32, weights), .output = sums, .inclusive = 1,
        .monotonic = 1);
    REFUSED(TRY_ADD(scan, .combine = ASHSIFT_SUM, .input = words(4), .output = words(4), .monotonic = 1),
            "\"input\" holds u32, but must hold f32");
    run();
    HOLDS(sums, want, LEN);
}

TEST(reductions_give_the_sum_the_least_and_the_greatest) {
    float values[LEN], want[3] = {0, 1e9f, -1e9f};
    for (size_t i = 0; i < LEN; i++) {
        want[0] += values[i] = (float)random_below(2000) - 1000;
        if (values[i] < want[1]) want[1] = values[i];
        if (values[i] > want[2]) want[2] = values[i];
    }
    ashsift_combine combines[] = {ASHSIFT_SUM, ASHSIFT_MIN, ASHSIFT_MAX};
    ashsift_view view = INPUT(ASHSIFT_F32, values), results[3];
    for (size_t i = 0; i < 3; i++) {
        ADD(reduce, .combine = combines[i], .input = view, .result = results[i] = output(ASHSIFT_F32, 4));
    }
    run();
    for (size_t i = 0; i < 3; i++) HOLDS(results[i], &want[i], 1);
}

TEST(arg_min_and_arg_max_find_the_first_of_equal_keys) {
    double values[LEN];
    uint32_t least = 0, greatest = 0;
    for (uint32_t i = 0; i < LEN; i++) {
        values[i] = (double)random_below(500) - 250;
        if (values[i] < values[least]) least = i;
        if (values[i] > values[greatest]) greatest = i;
    }
    ashsift_view view = INPUT(ASHSIFT_F64, values), low = words(1), high = words(1);
    ADD(arg_min, .values = view, .index = low);
    ADD(arg_max, .values = view, .index = high);
    run();
    HOLDS_WORDS(low, least);
    HOLDS_WORDS(high, greatest);
}

// Gives the number of lists.
static uint32_t list_offsets(const uint32_t *elements, const uint32_t *starts, uint32_t *offsets) {
    uint32_t lists = 0, seen = 0;
    for (size_t i = 0; i < LEN; i++) {
        if (starts[i]) offsets[lists++] = seen;
        seen += elements[i];
    }
    offsets[lists] = seen;
    return lists;
}

TEST(segment_offsets_lay_out_lists) {
    uint32_t elements[LEN], starts[LEN], before[LEN], want_indices[LEN], want[LEN + 1];
    fill_random(elements, LEN, 2);
    fill_random(starts, LEN, 2);
    exclusive_sums(elements, 0, before);
    exclusive_sums(starts, 0, want_indices);
    ashsift_view indices = words(LEN), offsets = words(LEN + 1), count = words(1);
    ADD(segment_offsets, .element_flags = INPUT(ASHSIFT_U32, elements), .element_offsets = INPUT(ASHSIFT_U32, before),
        .segment_start_flags = INPUT(ASHSIFT_U32, starts), .segment_indices = indices, .segment_offsets = offsets,
        .segment_count = count);
    run();
    uint32_t lists = list_offsets(elements, starts, want);
    HOLDS_WORDS(count, lists);
    HOLDS(offsets, want, lists + 1);
    HOLDS(indices, want_indices, LEN);
}

TEST(a_segmented_layout_gives_every_offset_of_one_depth) {
    uint32_t values[LEN], elements[LEN], starts[LEN], want[LEN + 1];
    fill_random(elements, LEN, 2);
    fill_random(starts, LEN, 2);
    for (size_t i = 0; i < LEN; i++) values[i] = elements[i] & random_below(2);
    starts[0] = 0;
    ashsift_segmented_layout *layout = INFO(
        segmented_layout, .value_flags = INPUT(ASHSIFT_U32, values), .element_flags = INPUT(ASHSIFT_U32, elements),
        .segment_start_flags = INPUT(ASHSIFT_U32, starts), .value_offsets = words(LEN), .element_offsets = words(LEN),
        .segment_indices = words(LEN), .segment_offsets = words(LEN + 1), .value_count = words(1),
        .element_count = words(1), .segment_count = words(1));
    OK(ashsift_add_segmented_layout(graph, layout));
    run();
    HOLDS_WORDS(layout->value_count, exclusive_sums(values, 0, want));
    HOLDS(layout->value_offsets, want, LEN);
    HOLDS_WORDS(layout->element_count, exclusive_sums(elements, 0, want));
    HOLDS(layout->element_offsets, want, LEN);
    want[LEN] = exclusive_sums(starts, 0, want);
    HOLDS(layout->segment_indices, want + 1, LEN);
    starts[0] = 1;
    uint32_t lists = list_offsets(elements, starts, want);
    HOLDS_WORDS(layout->segment_count, lists);
    HOLDS(layout->segment_offsets, want, lists + 1);
}
