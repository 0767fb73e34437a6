// Kernels in GLSL, and the types that they see.
#include "harness.h"

typedef struct {
    float position[3];
    uint32_t age;
} particle;

static ashsift_type particle_type(void) {
    ashsift_field fields[] = {
        {"position", offsetof(particle, position), ASHSIFT_VEC3},
        {"age", offsetof(particle, age), ASHSIFT_U32},
    };
    ashsift_type type;
    OK(ashsift_type_struct(graph, "Particle", sizeof(particle), fields, COUNT(fields), &type));
    return type;
}

TEST(a_kernel_updates_structs_and_flags_them_for_compact) {
    particle particles[LEN], want[LEN];
    uint32_t kept = 0;
    for (size_t i = 0; i < LEN; i++) {
        particles[i] = (particle){{(float)i, 1, 2}, random_below(10)};
        if (particles[i].age < 6) want[kept++] = (particle){{(float)i + 1, 3, 5}, particles[i].age};
    }
    // The two declarations are one type.
    ashsift_view pool = INPUT(particle_type(), particles), out = output(particle_type(), sizeof want);
    ashsift_view wind = parameter("wind", ASHSIFT_VEC3), count = words(1), alive;
    OK(ashsift_graph_transient_flags(graph, "alive", LEN, &alive));
    ashsift_argument arguments[] = {
        {.role = ASHSIFT_UPDATE, .name = "p", .view = pool},
        {.role = ASHSIFT_PARAMETER, .name = "wind", .view = wind},
        {.role = ASHSIFT_OUTPUT_FLAGS, .name = "alive", .view = alive},
    };
    ADD(kernel, .grid = {LEN}, .body = "p.position += wind; alive = p.age < lifetime;", ARGUMENTS(arguments),
        .constants = &(ashsift_constant){"lifetime", ASHSIFT_U32, &(uint32_t){6}}, .constant_count = 1);
    ADD(compact, .flags = alive, .input = pool, .output = out, .count = count);
    compile();
    OK(ashsift_job_set(job, wind, (float[]){1, 2, 3}, 12));
    run();
    HOLDS_WORDS(count, kept);
    HOLDS(out, want, kept);
}

TEST(a_kernel_has_shaped_arrays_channels_and_flags) {
    ashsift_view turned = words(6), sums = WORDS(100, 200);
    ashsift_argument arguments[] = {
        {.role = ASHSIFT_INPUT, .name = "pair", .view = WORDS(1, 1, 2, 1, 3, 1, 4, 1, 5, 1, 6, 2), .channels = 2},
        {.role = ASHSIFT_INPUT_FLAGS, .name = "chosen", .view = WORDS(1, 0, 1, 0, 0, 1)},
        {.role = ASHSIFT_INPUT_ARRAY, .name = "scales", .view = WORDS(1, 10), .shape = {2}},
        {.role = ASHSIFT_OUTPUT_ARRAY, .name = "turned", .view = turned, .shape = {2, 3}},
        {.role = ASHSIFT_UPDATE_ARRAY, .name = "sums", .view = sums},
    };
    ADD(kernel, .grid = {3, 2}, ARGUMENTS(arguments), .constant_grid = 1,
        .body = "turned_set(cell.yx, pair.x * pair.y * scales(cell.y)); if (chosen) sums_add(cell.y, pair.x);");
    run();
    HOLDS_WORDS(turned, 1, 40, 2, 50, 3, 120);
    HOLDS_WORDS(sums, 104, 206);
}

TEST(a_kernel_sees_each_built_in_type_and_arrays_of_them) {
    ashsift_type five;
    OK(ashsift_type_array(graph, ASHSIFT_I32, 5, &five));
    float matrix[16] = {[13] = 4};
    ashsift_view out = words(6);
    ashsift_argument arguments[] = {
        {.role = ASHSIFT_INPUT, .name = "wide", .view = INPUT(ASHSIFT_U64, ((uint64_t[]){(uint64_t)1 << 32}))},
        {.role = ASHSIFT_INPUT, .name = "colour", .view = INPUT(ASHSIFT_RGBA8, ((uint8_t[]){0, 255, 0, 0}))},
        {.role = ASHSIFT_INPUT, .name = "steps", .view = INPUT(ASHSIFT_IVEC4, ((int32_t[]){0, 0, 0, -3}))},
        {.role = ASHSIFT_INPUT, .name = "matrix", .view = INPUT(ASHSIFT_MAT4, matrix)},
        {.role = ASHSIFT_INPUT, .name = "five", .view = INPUT(five, ((int32_t[]){0, 0, 0, 0, 5}))},
        {.role = ASHSIFT_INPUT, .name = "draw", .view = INPUT(ASHSIFT_DRAW_COMMAND, ((uint32_t[]){0, 6, 0, 0}))},
        {.role = ASHSIFT_OUTPUT, .name = "got", .view = out, .channels = 6},
    };
    ADD(kernel, .grid = {1}, ARGUMENTS(arguments),
        .body = "got = uint[](wide.y, uint(colour.g * 2), abs(steps.w), uint(matrix[3].y), five[4],"
                " draw.instance_count);");
    run();
    HOLDS_WORDS(out, 1, 2, 3, 4, 5, 6);
}

static const char *include(void *user, const char *name) { return strcmp(name, "twice.glsl") == 0 ? user : NULL; }

TEST(a_limited_kernel_includes_the_callers_files) {
    char twice[] = "uint twice(uint x) { return 2 * x; }";
    ashsift_argument arguments[] = {{.role = ASHSIFT_OUTPUT, .name = "got", .view = words(4)}};
    ashsift_kernel *kernel = INFO(kernel, .grid = {4}, .body = "got = twice(index);", ARGUMENTS(arguments),
                                  .include = include, .include_user = twice, .limit = WORDS(3));
    kernel->functions = "#include \"absent.glsl\"";
    REFUSED(ashsift_add_kernel(graph, kernel), "\"absent.glsl\", but \"include\" gave NULL");
    kernel->functions = "#include \"twice.glsl\"";
    OK(ashsift_add_kernel(graph, kernel));
    // It has been copied.
    memset(twice, '?', sizeof twice - 1);
    run();
    HOLDS_WORDS(arguments[0].view, 0, 2, 4, UNTOUCHED);
}

TEST(a_kernel_follows_addresses) {
    ashsift_buffer *hidden = upload((uint32_t[]){30, 40}, 8);
    ashsift_region region;
    ashsift_view reached, doubled = WORDS(5, 6), out = words(2);
    OK(ashsift_buffer_get_region(hidden, &region));
    OK(ashsift_graph_buffer(graph, hidden, ASHSIFT_U32, &reached));
    ashsift_argument arguments[] = {
        {.role = ASHSIFT_INPUT_ADDRESS, .name = "a", .view = WORDS(1, 2)},
        {.role = ASHSIFT_PARAMETER, .name = "b", .view = input(ASHSIFT_U64, &region.address, 8)},
        {.role = ASHSIFT_ALSO_READS, .view = reached},
        {.role = ASHSIFT_OUTPUT_ADDRESS, .name = "sum", .view = out},
        {.role = ASHSIFT_UPDATE_ADDRESS, .name = "doubled", .view = doubled},
    };
    ADD(kernel, .grid = {2}, ARGUMENTS(arguments),
        .functions = "layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };",
        .body = "Words(sum).at[index] = Words(a).at[index] + Words(b).at[index]; Words(doubled).at[index] *= 2;");
    run();
    HOLDS_WORDS(out, 31, 42);
    HOLDS_WORDS(doubled, 10, 12);
}

TEST(a_workgroup_kernel_runs_the_groups_that_a_count_asks_for) {
    ashsift_view limited = words(3), covered = words(3);
    ashsift_argument arguments[] = {{.role = ASHSIFT_OUTPUT_ARRAY, .name = "sums", .view = limited}};
    ashsift_workgroup_kernel *kernel =
        INFO(workgroup_kernel, .groups = {3}, .group_size = {8}, ARGUMENTS(arguments), .limit = WORDS(1),
             .body = "uint sum = workgroup_add(index); if (thread_index == 0) sums_set(group_index, sum);");
    OK(ashsift_add_workgroup_kernel(graph, kernel));
    kernel->covering = WORDS(9);
    REFUSED(ashsift_add_workgroup_kernel(graph, kernel), "both \"limit\" and \"covering\"");
    kernel->limit.id = 0;
    arguments[0].view = covered;
    OK(ashsift_add_workgroup_kernel(graph, kernel));
    run();
    HOLDS_WORDS(limited, 28, UNTOUCHED, UNTOUCHED);
    HOLDS_WORDS(covered, 28, 92, UNTOUCHED);
}

TEST(an_error_in_glsl_names_the_kernel_and_the_line) {
    ashsift_argument arguments[] = {{.role = ASHSIFT_OUTPUT, .name = "got", .view = words(1)}};
    ADD(kernel, .name = "typo", .grid = {1}, .body = "got = 1;\ngot = indx;", ARGUMENTS(arguments));
    FAILS(ashsift_program_create(gpu, graph, &program), ASHSIFT_ERROR_SHADER, "body:2: error: 'indx'");
    CHECK(strstr(ashsift_last_error(), "test/typo") && !program);
}

TEST(a_debug_graph_shows_transients_and_prints) {
    ashsift_view squares;
    ashsift_graph_destroy(graph);
    OK(ashsift_graph_create_debug(gpu, "test", &graph));
    OK(ashsift_graph_transient(graph, "squares", ASHSIFT_UVEC2, 3, ASHSIFT_CLEAR_WHERE_READ, &squares));
    ashsift_argument arguments[] = {{.role = ASHSIFT_OUTPUT, .name = "got", .view = squares}};
    ADD(kernel, .grid = {3}, ARGUMENTS(arguments),
        .body = "got = uvec2(index, index * index); if (index == 2) debug_print(got.y);");
    run();
    uint32_t got[8];
    size_t len;
    const char *text;
    OK(ashsift_job_read(job, squares, got, sizeof got, &len));
    CHECK(len == 3);
    SAME(got, ((uint32_t[]){0, 0, 1, 1, 2, 4}), 24);
    REFUSED(ashsift_job_read(job, squares, got, 20, &len), "\"bytes\" is 20, but there are 24");
    OK(ashsift_job_messages(job, &text));
    CHECK(strstr(text, "got.y = 4"));
}

TEST(types_and_shapes_that_cannot_be_are_refused) {
    ashsift_type type;
    ashsift_field fields[] = {{"a", 0, ASHSIFT_U32}, {"b", 4, ASHSIFT_U32}};
    REFUSED(ashsift_type_array(graph, ASHSIFT_U32, 0, &type), "of 0 bytes");
    REFUSED(ashsift_type_array(graph, ASHSIFT_MAT4, SIZE_MAX, &type), "cannot be a type");
    REFUSED(ashsift_type_struct(graph, "Pair", 12, fields, 2, &type), "list padding too");
    REFUSED(ashsift_type_struct(graph, "Pair", 2048, fields, 2, &type), "at most 1024");
    size_t wrong_offsets[] = {0, 6, SIZE_MAX - 3};
    for (size_t i = 0; i < COUNT(wrong_offsets); i++) {
        fields[1].offset = wrong_offsets[i];
        OK(ashsift_type_struct(graph, "Pair", 8, fields, 2, &type));
        ashsift_argument arguments[] = {{.role = ASHSIFT_OUTPUT, .name = "pair", .view = output(type, 8)}};
        REFUSED(TRY_ADD(kernel, .grid = {1}, .body = "", ARGUMENTS(arguments)), "Pair");
    }
    REFUSED(TRY_ADD(kernel, .body = ""), "\"grid\" is not set; write a length as {n}");
}

TEST(a_grid_has_the_sides_that_were_written) {
    const ashsift_shape grids[] = {{1, 0, 0}, {8, 0, 0}, {8, 2, 0}, {8, 2, 3}, {0, 1, 1}, {8, 0, 1}};
    ashsift_view counts = WORDS(0, 0, 0, 0, 0, 0);
    for (uint32_t nth = 0; nth < COUNT(grids); nth++) {
        ashsift_argument arguments[] = {{.role = ASHSIFT_UPDATE_ARRAY, .name = "count"}};
        OK(ashsift_view_slice(graph, counts, nth, 1, &arguments[0].view));
        ADD(kernel, .grid = grids[nth], .body = "count_add(0, 1u);", ARGUMENTS(arguments));
    }
    run();
    HOLDS_WORDS(counts, 1, 8, 16, 48, 0, 0);
}
