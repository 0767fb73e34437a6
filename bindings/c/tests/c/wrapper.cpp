// The C++ header: ownership, typed views, and exceptions on both sides of a callback.
#include <cstdio>

#include <ashsift.hpp>
#include <vulkan/vulkan.h>

#include "harness.h"

using namespace ashsift;
using Words = std::vector<uint32_t>;

struct Spark {
    float position[2];
    uint32_t age;
};

template <> struct ashsift::Element<Spark> {
    static ashsift_type declare(Graph &own) {
        return own.structure<Spark>("Spark", {own.field("position", &Spark::position), own.field("age", &Spark::age)});
    }
};

template <class T>
constexpr bool only_moves = !std::is_copy_constructible_v<T> && std::is_nothrow_move_constructible_v<T> &&
                            std::is_nothrow_move_assignable_v<T>;
static_assert(only_moves<Gpu> && only_moves<Buffer<float>> && only_moves<Image> && only_moves<Graph> &&
              only_moves<Program> && only_moves<Scratch> && only_moves<Job>);

// What ends a test here, since the harness's way would skip destructors.
#define REQUIRE(condition) ((condition) ? (void)0 : throw std::logic_error(#condition " is false"))

#define CPP_TEST(name)                                                                                                 \
    static void name##_on(const Gpu &device);                                                                          \
    TEST(name) { run_on_own_device(name##_on); }                                                                       \
    static void name##_on(const Gpu &device)

static void run_on_own_device(void (*test)(const Gpu &)) {
    static char problem[1000];
    try {
        ashsift_headless_info info{};
        info.validation = true;
        Gpu device = Gpu::headless(info);
        test(device);
        std::snprintf(problem, sizeof problem, "%s", device.validation_messages().c_str());
    } catch (const std::exception &error) {
        std::snprintf(problem, sizeof problem, "thrown: %s", error.what());
    }
    if (*problem) fail(__FILE__, __LINE__, "%s", problem);
}

template <class Thrown, class F> static std::optional<Thrown> thrown_by(F call) {
    try {
        call();
    } catch (const Thrown &thrown) {
        return thrown;
    }
    return std::nullopt;
}

static ashsift_argument argument(ashsift_role role, const char *name, ashsift_view view) {
    return {role, name, view, {}, 0, {}};
}

static ashsift_kernel kernel(size_t cells, const char *body, const std::vector<ashsift_argument> &arguments) {
    ashsift_kernel own{};
    own.grid.width = cells;
    own.body = body;
    own.arguments = arguments.data();
    own.argument_count = arguments.size();
    return own;
}

CPP_TEST(cpp_sorts_typed_keys_with_a_column_of_any_struct) {
    struct Label {
        char text[8];
    };
    Buffer<double> keys(device, {9.0, 2.5, -1.0, 0.5});
    Buffer<Label> labels(device, {{"third"}, {"first"}, {"second"}});
    Graph own(device, "test");
    Import<double> slot = own.import<double>("keys", 3);
    ashsift_column column{own.view(labels), own.view(labels)};
    ashsift_sort sort{};
    sort.keys = sort.sorted = slot;
    sort.columns = &column;
    sort.column_count = 1;
    own.add(sort);
    Readout<double> least = own.readout(own.slice(slot, 0, 1));

    ashsift_job_info timed{};
    timed.timed = true;
    Job work(Program(device, own), timed);
    work.bind(slot, keys, 1);
    work.submit();
    REQUIRE(work.wait() && work.result(least) == -1.0 && work.timings().at(0).first == "sort");
    REQUIRE((keys.read() == std::vector{9.0, -1.0, 0.5, 2.5}));
    REQUIRE(labels.read()[1].text == std::string("second"));
}

CPP_TEST(cpp_kernels_see_declared_structs_arrays_and_included_files) {
    Buffer<Spark> sparks(device, {{{1, 2}, 3}, {{4, 5}, 6}});
    Graph own = Graph::debug(device, "test");
    auto wind = own.parameter<std::array<float, 2>>("wind");
    std::vector arguments{argument(ASHSIFT_UPDATE, "spark", own.view(sparks)),
                          argument(ASHSIFT_PARAMETER, "wind", wind)};
    ashsift_kernel step = kernel(2, "spark.position += wind; spark.age += STEP; debug_print(spark.age);", arguments);
    step.functions = "#include \"step.glsl\"";
    own.add(step, [](const char *name) { return name == std::string("step.glsl") ? "#define STEP 10u" : "#error"; });
    Job work{Program(device, own)};
    work.set(wind, {0.5f, 0.25f});
    work.run();
    Spark got = sparks.read()[1];
    REQUIRE(got.position[0] == 4.5f && got.position[1] == 5.25f && got.age == 16);
    REQUIRE(work.messages().find("spark.age = 13") != std::string::npos);
}

CPP_TEST(cpp_braces_hold_a_buffers_values_and_never_its_length) {
    REQUIRE(Buffer<uint32_t>(device, {1000}).read() == Words{1000});
    REQUIRE(Buffer<float>(device, {3}).read() == std::vector{3.0f});
    REQUIRE(Buffer<uint32_t>(device, {}).size() == 0 && Buffer<uint32_t>(device, 3).read() == Words(3));
}

CPP_TEST(cpp_an_emptied_vector_makes_an_empty_buffer) {
    Words emptied{1};
    emptied.clear();
    REQUIRE(Buffer<uint32_t>(device, emptied).size() == 0);
}

CPP_TEST(cpp_views_are_joined_limited_and_cast) {
    Buffer<uint32_t> kept(device, 4);
    Buffer<VkDrawIndirectCommand> draw(device, 1, nullptr, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    kept.write({7, 7}, 2);
    Graph own(device, "test");
    View<uint32_t> wide = own.cast<uint32_t>(own.constant<uint64_t>("wide", {2ull << 32 | 1}));
    View<uint32_t> nines = own.transient<uint32_t>("nines", 2);
    own.fill(nines, 9);
    View<uint32_t> all = own.concat<uint32_t>({wide, nines});
    ashsift_compact compact{};
    compact.flags = own.packed_flags(own.constant<uint32_t>("bits", {0b1110}), 0, own.len(all));
    compact.input = own.limit(all, own.constant<uint32_t>("live", {3}));
    compact.output = own.view(kept);
    compact.count = own.instance_count(own.view(draw));
    own.add(compact);
    Program compiled(device, own);
    ashsift_job_info info{};
    Scratch scratch(device, {compiled.get()});
    info.scratch = scratch.get();
    Job(compiled, info).run();
    REQUIRE((kept.read() == Words{2, 9, 7, 7}) && draw.read()[0].instanceCount == 2);
}

CPP_TEST(cpp_images_are_written_bound_and_read) {
    ashsift_image_info info{0, VK_FORMAT_R32_UINT, 2, 1, 0, 0, ASHSIFT_ALL_LEVELS, 0};
    Image image(device, info);
    image.write(0, Words{3, 4});
    Graph own(device, "test");
    ashsift_image_view levels = own.import_image("levels", info);
    std::vector<ashsift_argument> arguments{{ASHSIFT_INPUT_IMAGE, "fine", {}, own.level(levels, 0), 0, {}},
                                            {ASHSIFT_OUTPUT_IMAGE, "coarse", {}, own.level(levels, 1), 0, {}}};
    own.add(kernel(1, "coarse_set(cell, fine(ivec2(0)) * fine(ivec2(1, 0)));", arguments));
    Job work{Program(device, own)};
    work.bind(levels, image);
    work.run();
    uint32_t got[1];
    image.read(1, got);
    REQUIRE(got[0] == 12);
}

CPP_TEST(cpp_owners_free_once_and_refusals_are_thrown) {
    uint64_t before = device.stats().allocations;
    {
        Buffer<float> first(device, 4), second(device, 8);
        second = std::move(first);
        REQUIRE(second.size() == 4 && device.stats().allocations == before + 1);
        std::optional<Error> error = thrown_by<Error>([&] { first.read(); });
        REQUIRE(error && error->status() == ASHSIFT_ERROR_INVALID && strstr(error->what(), "\"buffer\" is NULL"));
        REQUIRE(thrown_by<Error>([&] { Buffer<float>(device, SIZE_MAX / 4 + 2); }));
    }
    REQUIRE(device.stats().allocations == before);
}

CPP_TEST(cpp_a_loops_body_is_a_lambda_whose_exceptions_come_out) {
    Buffer<uint32_t> state(device, Words{1});
    Graph own(device, "test");
    View<uint32_t> view = own.view(state);
    ashsift_repeat repeat{};
    repeat.rounds = 3;
    auto throws = [&] { own.fill(view, 0), throw 7; };
    REQUIRE(thrown_by<int>([&] { own.add(repeat, [&] { own.add(repeat, throws); }); }) == 7);
    own.add(repeat, [&] {
        auto [now, next] = own.round_pair(view);
        own.add(kernel(1, "next = 10 * now + turn;",
                       {argument(ASHSIFT_INPUT, "now", now), argument(ASHSIFT_OUTPUT, "next", next),
                        argument(ASHSIFT_PARAMETER, "turn", own.round_index())}));
    });
    Job(Program(device, own)).run();
    REQUIRE(state.read() == Words{1012});
}

CPP_TEST(cpp_a_pass_lives_as_long_as_its_job_and_its_exceptions_come_out) {
    Buffer<uint32_t> target(device, 1);
    bool throws = true;
    Job work = [&] {
        Graph own(device, "test");
        ashsift_pass_buffer stated{own.view(target), ASHSIFT_USE_TRANSFER_WRITE, false};
        ashsift_pass pass{};
        pass.buffers = &stated;
        pass.buffer_count = 1;
        own.add(pass, [&throws, value = Words{5}](VkCommandBuffer commands, const ashsift_recording *recording) {
            ashsift_region region;
            check(ashsift_recording_buffer(recording, 0, &region));
            if (throws) throw 7;
            vkCmdFillBuffer(commands, region.buffer, region.offset, region.bytes, value[0]);
        });
        return Job(Program(device, own));
    }();
    REQUIRE(thrown_by<int>([&] { work.run(); }) == 7);
    throws = false;
    work.run();
    REQUIRE(target.read() == Words{5});
}

CPP_TEST(cpp_exceptions_come_out_of_includes_the_queue_and_the_allocator) {
    struct Full : Allocator {
        ashsift_allocation allocate(const ashsift_allocation_request &) override { throw 3; }
        void free(void *) noexcept override { std::abort(); }
    } full;
    Graph own(device, "test");
    ashsift_kernel including = kernel(1, "", {});
    including.functions = "#include \"any.glsl\"";
    REQUIRE(thrown_by<int>([&] { own.add(including, [](const char *) -> std::string { throw 1; }); }) == 1);
    REQUIRE(thrown_by<int>([&] { device.with_queue([](VkQueue) { throw 2; }); }) == 2);

    ashsift_gpu_properties handles = device.properties();
    ashsift_device_info info{};
    info.get_instance_proc_addr = vkGetInstanceProcAddr;
    info.instance = handles.instance;
    info.physical_device = handles.physical_device;
    info.device = handles.device;
    info.queue_family = handles.queue_family;
    REQUIRE(thrown_by<int>([&] { Buffer<float>(Gpu(info, &full), 1); }) == 3);
}

CPP_TEST(cpp_calibrates_cancels_and_filters_under_the_profile) {
    REQUIRE(!device.calibrate([](float) { return false; }));
    try {
        device.calibrate([](float) -> bool { throw 7; });
        REQUIRE(false);
    } catch (int thrown) {
        REQUIRE(thrown == 7);
    }
    Gpu tuned = device.with_profile(device.calibrate([](float) { return true; }).value().profile);

    Graph own(tuned, "filter");
    Import<uint32_t> indices = own.import<uint32_t>("indices", 5), count = own.import<uint32_t>("count", 1);
    ashsift_compact compact{};
    compact.indices = indices;
    compact.count = count;
    ashsift_kernel is_odd{};
    is_odd.grid = {5, 1, 1};
    is_odd.body = "keep = index % 2u == 1u;";
    own.add(compact, is_odd);
    Buffer<uint32_t> kept(device, 5), counted(device, 1);
    Job work{Program(tuned, own)};
    work.bind(indices, kept);
    work.bind(count, counted);
    work.run();
    REQUIRE(kept.read() == (Words{1, 3, 0, 0, 0}) && counted.read() == Words{2});
}
