// Mistakes that any call can meet: null pointers, unknown values, wrong types, foreign handles and other struct sizes.
#include "harness.h"

#define IS_NULL(call, name) REFUSED(call, "\"" name "\" is NULL")

TEST(every_operation_refuses_null_and_an_empty_struct) {
#define OPERATION(kind)                                                                                                \
    REFUSED(ashsift_add_##kind(NULL, INFO(kind, .name = NULL)), "ashsift_add_" #kind ": \"graph\" is NULL");           \
    IS_NULL(ashsift_add_##kind(graph, NULL), "info");                                                                  \
    REFUSED(ashsift_add_##kind(graph, &(ashsift_##kind){.name = NULL}), "the struct_size of \"info\" is 0");           \
    REFUSED(TRY_ADD(kind, .name = NULL), "ashsift_add_" #kind ": \"")
    OPERATION(arg_max);
    OPERATION(arg_min);
    OPERATION(compact);
    OPERATION(expand);
    OPERATION(flag_offsets);
    OPERATION(gather);
    OPERATION(histogram);
    OPERATION(kernel);
    OPERATION(key_ranges);
    OPERATION(partition);
    OPERATION(pass);
    OPERATION(reduce);
    OPERATION(reduce_by_key);
    OPERATION(repeat);
    OPERATION(run_lengths);
    OPERATION(scan);
    OPERATION(scatter);
    OPERATION(search);
    OPERATION(segment_offsets);
    OPERATION(segmented_layout);
    OPERATION(segmented_reduce);
    OPERATION(sort);
    OPERATION(spirv_kernel);
    OPERATION(top_k);
    OPERATION(workgroup_kernel);
}

TEST(null_objects_are_refused_by_name) {
    ashsift_view view = words(1);
    ashsift_image_view image = {0};
    ashsift_graph *no_graph = NULL;
    uint32_t word;
    size_t len;
    const char *text;
    IS_NULL(ashsift_gpu_create(NULL, &gpu), "info");
    IS_NULL(ashsift_gpu_get_stats(NULL, INFO(gpu_stats, .allocations = 0)), "gpu");
    IS_NULL(ashsift_gpu_validation_messages(NULL, &text), "gpu");
    IS_NULL(ashsift_graph_create(NULL, "name", &no_graph), "gpu");
    IS_NULL(ashsift_buffer_read(NULL, 0, &word, 4), "buffer");
    IS_NULL(ashsift_image_write(NULL, 0, &word, 4), "image");
    IS_NULL(ashsift_graph_buffer(graph, NULL, ASHSIFT_U32, &view), "buffer");
    IS_NULL(ashsift_view_len(NULL, view, &len), "graph");
    IS_NULL(ashsift_graph_declare_image_use(NULL, image, 0, 0), "graph");
    IS_NULL(ashsift_program_create(gpu, NULL, &program), "graph");
    IS_NULL(ashsift_job_create(NULL, NULL, &job), "program");
    IS_NULL(ashsift_recording_buffer(NULL, 0, &(ashsift_region){0}), "recording");
    REFUSED(ashsift_view_slice(NULL, view, 0, 1, &view), "ashsift_view_slice: \"graph\" is NULL");
    REFUSED(ashsift_job_status(NULL), "ashsift_job_status: \"job\" is NULL");
    ashsift_gpu_destroy(NULL);
    ashsift_buffer_destroy(NULL);
    ashsift_image_destroy(NULL);
    ashsift_scratch_destroy(NULL);
    CHECK(!no_graph && !program && !job);
}

TEST(null_data_and_null_places_for_results_are_refused_by_name) {
    ashsift_view view = words(1), slot = imported("slot", ASHSIFT_U32, 1), value = parameter("value", ASHSIFT_U32);
    ashsift_buffer *buffer = upload(NULL, 4);
    ashsift_scratch *scratch;
    IS_NULL(ashsift_gpu_create_headless(NULL, NULL), "gpu");
    IS_NULL(ashsift_gpu_get_properties(gpu, NULL), "properties");
    IS_NULL(ashsift_gpu_with_queue(gpu, NULL, NULL), "use_queue");
    IS_NULL(ashsift_buffer_read(buffer, 0, NULL, 4), "data");
    IS_NULL(ashsift_buffer_write(buffer, 0, NULL, 4), "data");
    IS_NULL(ashsift_graph_import(graph, NULL, ASHSIFT_U32, 1, &view), "name");
    IS_NULL(ashsift_graph_import(graph, "name", ASHSIFT_U32, 1, NULL), "view");
    IS_NULL(ashsift_graph_constant(graph, "name", ASHSIFT_U32, NULL, 4, &view), "data");
    IS_NULL(ashsift_view_concat(graph, NULL, 2, &view), "parts");
    IS_NULL(ashsift_add_fill(graph, view, NULL, 4), "value");
    IS_NULL(TRY_ADD(sort, .keys = view, .sorted = view, .column_count = 1), "columns");
    IS_NULL(TRY_ADD(kernel, .grid = {1}), "body");
    IS_NULL(TRY_ADD(kernel, .grid = {1}, .body = "", .argument_count = 1,
                    .arguments = &(ashsift_argument){.role = ASHSIFT_INPUT, .view = view}),
            "arguments[0].name");
    IS_NULL(ashsift_scratch_create(gpu, (const ashsift_program *[]){NULL}, 1, &scratch), "a program");
    REFUSED(ashsift_graph_import(graph, "\xff", ASHSIFT_U32, 1, &view), "\"name\" is not UTF-8");
    compile();
    IS_NULL(ashsift_job_set(job, value, NULL, 4), "value");
    IS_NULL(ashsift_job_timings(job, NULL, NULL), "timings");
    REFUSED(ashsift_job_bind(job, slot, NULL, 0, 4), "\"buffer\" is VK_NULL_HANDLE");
    REFUSED(ashsift_job_record(job, NULL), "\"commands\" is VK_NULL_HANDLE");
}

#define UNCOUNTED(call, count) REFUSED(call, "is set, but \"" count "\" is 0; set that too, or pass NULL")

static void record_nothing(void *user, ashsift_vk_command_buffer commands, const ashsift_recording *recording) {
    (void)user, (void)commands, (void)recording;
}

TEST(an_array_without_its_count_is_refused) {
    ashsift_view view = words(1);
    ashsift_buffer *buffer;
    const void *some = &view;
    UNCOUNTED(TRY_ADD(sort, .keys = view, .sorted = view, .columns = some), "column_count");
    UNCOUNTED(TRY_ADD(kernel, .grid = {1}, .body = "", .arguments = some), "argument_count");
    UNCOUNTED(TRY_ADD(kernel, .grid = {1}, .body = "", .constants = some), "constant_count");
    UNCOUNTED(TRY_ADD(pass, .record = record_nothing, .buffers = some), "buffer_count");
    UNCOUNTED(TRY_ADD(pass, .record = record_nothing, .images = some), "image_count");
    UNCOUNTED(TRY_ADD(spirv_kernel, .groups = {1, 1, 1}, .code = some), "code_bytes");
    UNCOUNTED(TRY_ADD(spirv_kernel, .groups = {1, 1, 1}, .bindings = some), "binding_count");
    UNCOUNTED(TRY_ADD(spirv_kernel, .groups = {1, 1, 1}, .push_constants = some), "push_constant_bytes");
    UNCOUNTED(TRY_ADD(spirv_kernel, .groups = {1, 1, 1}, .constants = some), "constant_count");
    UNCOUNTED(ashsift_buffer_create(gpu, INFO(buffer_info, .data = some), &buffer), "bytes");
}

TEST(unknown_values_of_enumerations_are_refused) {
    ashsift_view view = words(4), one = words(1), slot = imported("slot", ASHSIFT_U32, 1);
    ashsift_buffer *buffer;
    ashsift_gpu *other;
    REFUSED(TRY_ADD(reduce, .input = view, .result = one), "\"combine\" is 0");
    REFUSED(TRY_ADD(scan, .combine = 4, .input = view, .output = view), "\"combine\" is 4");
    REFUSED(TRY_ADD(histogram, .bins = 4, .values = view, .counts = one), "\"bins\" is 4");
    REFUSED(ashsift_graph_transient(graph, "name", ASHSIFT_U32, 1, 3, &one), "\"clearing\" is 3");
    REFUSED(ashsift_graph_import(graph, "name", 0, 1, &one), "the type 0");
    REFUSED(ashsift_graph_import(graph, "name", 21, 1, &one), "the type 21");
    REFUSED(ashsift_graph_declare_use(graph, slot, 0, 1 << 20), "\"after\" is 0x100000");
    REFUSED(ashsift_buffer_create(gpu, INFO(buffer_info, .bytes = 4, .usage = 0x4), &buffer), "cannot have 0x4");
    REFUSED(ashsift_gpu_create_headless(INFO(headless_info, .features = 1 << 30), &other), "unknown bits");
    REFUSED(TRY_ADD(kernel, .grid = {1}, .body = "", .argument_count = 1,
                    .arguments = &(ashsift_argument){.role = 99, .name = "a", .view = view}),
            "\"arguments[0].role\" is 99");
}

TEST(elements_of_a_wrong_type_are_refused) {
    ashsift_view u = words(4), f = output(ASHSIFT_F32, 16), wide = output(ASHSIFT_U64, 32), view;
    ashsift_view pairs = output(ASHSIFT_UVEC2, 32);
    ashsift_type impostor;
    OK(ashsift_type_struct(graph, "u32", 4, &(ashsift_field){"bits", 0, ASHSIFT_U32}, 1, &impostor));
    REFUSED(TRY_ADD(sort, .keys = u, .sorted = f), "\"sorted\" holds f32, but must hold u32");
    REFUSED(TRY_ADD(sort, .keys = pairs, .sorted = pairs), "\"keys\" holds [u32; 2], but must hold u32 or");
    REFUSED(TRY_ADD(sort, .keys = output(impostor, 16), .indices = u), "\"keys\" holds");
    REFUSED(TRY_ADD(scan, .combine = ASHSIFT_SUM, .input = wide, .output = wide), "must hold u32 or i32 or f32");
    REFUSED(TRY_ADD(gather, .source = wide, .indices = u, .output = pairs), "\"output\" holds another type");
    REFUSED(TRY_ADD(compact, .flags = f, .indices = u, .count = words(1)), "\"flags\" holds f32");
    REFUSED(TRY_ADD(sort, .keys = u, .sorted = u, .columns = &(ashsift_column){f, wide}, .column_count = 1),
            "\"columns[0].input\" holds f32");
    REFUSED(ashsift_view_concat(graph, (ashsift_view[]){u, f}, 2, &view), "another type, f32");
    OK(ashsift_graph_transient_flags(graph, "flags", 4, &view));
    REFUSED(ashsift_add_copy(graph, view, u), "must be a view of elements, but is packed flags");
    REFUSED(ashsift_graph_declare_use(graph, u, 0, 0), "\"imported\" must be what ashsift_graph_import gave");
}

TEST(handles_of_another_graph_are_refused) {
    ashsift_graph *other;
    ashsift_view own = imported("slot", ASHSIFT_U32, 1), foreign, view;
    ashsift_readout readout;
    ashsift_type type;
    uint32_t word;
    // It has the same place in its graph as `own` has here.
    OK(ashsift_graph_create(gpu, "other", &other));
    OK(ashsift_graph_import(other, "slot", ASHSIFT_U32, 1, &foreign));
    OK(ashsift_graph_readout(other, foreign, &readout));
    OK(ashsift_type_array(other, ASHSIFT_U32, 5, &type));
    ashsift_graph_destroy(other);
    REFUSED(TRY_ADD(sort, .keys = own, .sorted = foreign), "\"sorted\" is a handle of another graph");
    REFUSED(ashsift_graph_import(graph, "name", type, 1, &view), "no array or struct of this graph");
    REFUSED(ashsift_add_copy(graph, own, (ashsift_view){own.id + 1000}), "is no handle");
    compile();
    REFUSED(ashsift_job_bind_buffer(job, foreign, upload(NULL, 4), 0), "another graph");
    REFUSED(ashsift_job_get(job, readout, &word, 4), "another graph");
    REFUSED(ashsift_job_set(job, parameter("late", ASHSIFT_U32), &word, 4), "declared after the program was created");
}

TEST(an_older_callers_struct_is_neither_read_nor_written_past_its_end) {
    ashsift_view keys = WORDS(2, 3, 1);
    ashsift_sort sort = {.keys = keys, .sorted = keys, .indices = {1}, .descending = 1};
    sort.struct_size = offsetof(ashsift_sort, indices);
    OK(ashsift_add_sort(graph, &sort));
    run();
    HOLDS_WORDS(keys, 1, 2, 3);

    ashsift_gpu_stats stats = {.struct_size = offsetof(ashsift_gpu_stats, allocated_bytes), .allocated_bytes = 7};
    OK(ashsift_gpu_get_stats(gpu, &stats));
    CHECK(stats.struct_size == 16 && stats.allocations > 0 && stats.allocated_bytes == 7);
    stats.struct_size = sizeof &stats;
    REFUSED(ashsift_gpu_get_stats(gpu, &stats), "set it to the struct's sizeof");
}

TEST(a_newer_callers_struct_serves_until_it_sets_a_new_field) {
    ashsift_view keys = WORDS(2, 3, 1);
    struct {
        ashsift_sort known;
        uint64_t added;
    } sort = {{.struct_size = sizeof sort, .keys = keys, .sorted = keys, .descending = 1}, 1};
    REFUSED(ashsift_add_sort(graph, &sort.known), "upgrade the library");
    sort.added = 0;
    OK(ashsift_add_sort(graph, &sort.known));
    run();
    HOLDS_WORDS(keys, 3, 2, 1);

    struct {
        ashsift_gpu_stats known;
        uint64_t added;
    } stats = {{.struct_size = sizeof stats}, 7};
    OK(ashsift_gpu_get_stats(gpu, &stats.known));
    CHECK(stats.known.submissions > 0 && stats.added == 0);
}

TEST(a_buffers_errors_count_bytes) {
    ashsift_view slot = imported("slot", ASHSIFT_U32, 1);
    ashsift_buffer *buffer = upload(NULL, 8);
    char data[12] = {0};
    REFUSED(ashsift_buffer_read(buffer, 0, data, 12), "\"bytes\" is 12, but the buffer has 8 bytes");
    REFUSED(ashsift_buffer_write(buffer, 4, data, 8), "\"offset\" is 4 and \"bytes\" is 8, but the buffer has 8 bytes");
    compile();
    REFUSED(ashsift_job_bind_buffer(job, slot, buffer, 12), "\"offset\" is 12, but the buffer has 8 bytes");
    FAILS(ashsift_buffer_create(gpu, INFO(buffer_info, .bytes = SIZE_MAX), &buffer), ASHSIFT_ERROR_TOO_LARGE,
          "has 18446744073709551615 bytes");
}

TEST(sizes_beyond_any_device_are_refused) {
    ashsift_view view;
    ashsift_buffer *buffer;
    FAILS(ashsift_graph_import(graph, "name", ASHSIFT_U32, SIZE_MAX, &view), ASHSIFT_ERROR_TOO_LARGE, "\"name\"");
    FAILS(ashsift_buffer_create(gpu, INFO(buffer_info, .bytes = SIZE_MAX), &buffer), ASHSIFT_ERROR_TOO_LARGE, "bytes");
    REFUSED(ashsift_view_concat(graph, &view, SIZE_MAX, &view), "\"parts\" cannot have");
}
