// A graph's resources, and views of them.
#include "harness.h"

TEST(slices_concatenations_and_casts_name_the_same_memory) {
    ashsift_view whole = WORDS(1, 2, 3, 4, 5, 6), parts[2], joined, pairs, out = output(ASHSIFT_UVEC2, 16);
    size_t len;
    OK(ashsift_view_slice(graph, whole, 4, 2, &parts[0]));
    OK(ashsift_view_slice(graph, whole, 1, 2, &parts[1]));
    OK(ashsift_view_concat(graph, parts, 2, &joined));
    OK(ashsift_view_cast(graph, joined, ASHSIFT_UVEC2, &pairs));
    OK(ashsift_view_len(graph, pairs, &len));
    CHECK(len == 2);
    OK(ashsift_add_copy(graph, pairs, out));
    run();
    HOLDS_WORDS(out, 5, 6, 2, 3);

    REFUSED(ashsift_view_slice(graph, whole, 5, 2, &joined), "5..7");
    REFUSED(ashsift_view_slice(graph, whole, 1, SIZE_MAX, &joined), "ashsift_view_slice");
    REFUSED(ashsift_view_cast(graph, whole, ASHSIFT_UVEC4, &joined), "16");
    REFUSED(ashsift_view_concat(graph, NULL, 0, &joined), "no parts");
}

TEST(packed_flags_can_be_sliced_joined_and_limited) {
    ashsift_view all, parts[2], joined, limited, indices = words(8), count = words(1);
    size_t len;
    OK(ashsift_view_packed_flags(graph, WORDS(0x95), 0, 8, &all));
    OK(ashsift_view_slice(graph, all, 4, 4, &parts[0]));
    OK(ashsift_view_slice(graph, all, 0, 4, &parts[1]));
    OK(ashsift_view_concat(graph, parts, 2, &joined));
    OK(ashsift_view_limit(graph, joined, WORDS(6), &limited));
    OK(ashsift_view_len(graph, limited, &len));
    CHECK(len == 8);
    ADD(compact, .flags = limited, .indices = indices, .count = count);
    run();
    HOLDS_WORDS(count, 3);
    HOLDS_WORDS(indices, 0, 3, 4, UNTOUCHED);
}

TEST(a_parameter_limits_a_view_and_a_readout_keeps_the_result) {
    ashsift_view values, live, sum, count = parameter("count", ASHSIFT_U32);
    ashsift_readout readout;
    OK(ashsift_graph_constant(graph, "values", ASHSIFT_U32, (uint32_t[]){1, 20, 300}, 12, &values));
    OK(ashsift_graph_transient(graph, "sum", ASHSIFT_U32, 1, ASHSIFT_CLEAR_NEVER, &sum));
    OK(ashsift_view_limit(graph, values, count, &live));
    ADD(reduce, .combine = ASHSIFT_SUM, .input = live, .result = sum);
    OK(ashsift_graph_readout(graph, sum, &readout));
    compile();
    uint32_t want[] = {0, 1, 21, 321, 321}, got;
    uint64_t wide = 0;
    REFUSED(ashsift_job_run(job), "count");
    for (uint32_t len = 0; len < COUNT(want); len++) {
        OK(ashsift_job_set(job, count, &len, sizeof len));
        run();
        OK(ashsift_job_get(job, readout, &got, sizeof got));
        CHECK(got == want[len]);
    }
    REFUSED(ashsift_job_set(job, count, &wide, sizeof wide), "the value has 8 bytes");
    REFUSED(ashsift_job_get(job, readout, &wide, sizeof wide), "\"bytes\" is 8, but there are 4");
    REFUSED(ashsift_job_set(job, values, &got, sizeof got), "must be what ashsift_graph_parameter gave");
}

TEST(transients_are_cleared_as_they_were_declared) {
    ashsift_clearing clearings[] = {ASHSIFT_CLEAR_WHERE_READ, ASHSIFT_CLEAR_ALWAYS, ASHSIFT_CLEAR_NEVER};
    for (size_t i = 0; i < COUNT(clearings); i++) {
        ashsift_view transient, out;
        ashsift_graph_destroy(graph);
        OK(ashsift_graph_create(gpu, "test", &graph));
        out = words(2);
        OK(ashsift_graph_transient(graph, "transient", ASHSIFT_U32, 2, clearings[i], &transient));
        ADD(scatter, .values = WORDS(5), .indices = WORDS(0), .target = transient, .distinct = 1);
        OK(ashsift_add_copy(graph, transient, out));
        compile();
        run();
        // The device poisons its scratch.
        const uint32_t *got = contents(out);
        CHECK(got[0] == 5 && (got[1] == 0) == (clearings[i] != ASHSIFT_CLEAR_NEVER));
    }
}

TEST(a_count_goes_into_either_draw_command) {
    ashsift_view plain = output(ASHSIFT_DRAW_COMMAND, 16), indexed = output(ASHSIFT_DRAW_INDEXED_COMMAND, 20), count;
    OK(ashsift_view_instance_count(graph, plain, &count));
    OK(ashsift_add_copy(graph, WORDS(8), count));
    OK(ashsift_view_instance_count(graph, indexed, &count));
    OK(ashsift_add_copy(graph, WORDS(9), count));
    REFUSED(ashsift_view_instance_count(graph, words(4), &count), "must hold a draw command");
    run();
    HOLDS_WORDS(plain, UNTOUCHED, 8, UNTOUCHED, UNTOUCHED);
    HOLDS_WORDS(indexed, UNTOUCHED, 9, UNTOUCHED, UNTOUCHED, UNTOUCHED);
}

TEST(a_buffer_is_written_read_and_bound_at_an_offset) {
    ashsift_buffer *buffer = upload(NULL, 16);
    ashsift_view slot = imported("slot", ASHSIFT_U32, 2);
    ashsift_region region;
    uint32_t got[3];
    OK(ashsift_buffer_write(buffer, 8, (uint32_t[]){3, 4}, 8));
    ADD(scan, .combine = ASHSIFT_SUM, .input = slot, .output = slot, .inclusive = 1);
    compile();
    REFUSED(ashsift_job_run(job), "slot");
    REFUSED(ashsift_job_bind_buffer(job, slot, buffer, 12), "slot");
    OK(ashsift_job_bind_buffer(job, slot, buffer, 8));
    run();
    OK(ashsift_buffer_read(buffer, 4, got, sizeof got));
    SAME(got, ((uint32_t[]){0, 3, 7}), sizeof got);
    OK(ashsift_buffer_get_region(buffer, &region));
    CHECK(region.buffer && region.bytes == 16 && region.address);

    REFUSED(ashsift_buffer_read(buffer, 8, got, sizeof got), "ashsift_buffer_read");
    REFUSED(ashsift_buffer_write(buffer, 8, got, sizeof got), "ashsift_buffer_write");
    REFUSED(ashsift_buffer_write(buffer, SIZE_MAX, got, 4), "ashsift_buffer_write");
}
