// Programs and jobs: submitting, failing, timing, sharing scratch, and the order of destruction.
#include <pthread.h>
#include <vulkan/vulkan.h>

#include "harness.h"

// Adds two operations, "offsets" and "greatest", with a transient of LEN words between them.
static void add_two_steps(ashsift_view flags, ashsift_view result) {
    ashsift_view offsets;
    OK(ashsift_graph_transient(graph, "offsets", ASHSIFT_U32, LEN, ASHSIFT_CLEAR_WHERE_READ, &offsets));
    ADD(scan, .name = "offsets", .combine = ASHSIFT_SUM, .input = flags, .output = offsets);
    ADD(reduce, .name = "greatest", .combine = ASHSIFT_MAX, .input = offsets, .result = result);
}

// Their greatest offset is LEN - 1.
static ashsift_view ones(void) {
    ashsift_view view = words(LEN);
    OK(ashsift_add_fill(graph, view, &(uint32_t){1}, 4));
    return view;
}

static ashsift_gpu_stats stats(void) {
    ashsift_gpu_stats own = {.struct_size = sizeof own};
    OK(ashsift_gpu_get_stats(gpu, &own));
    return own;
}

TEST(a_submitted_job_can_be_waited_for) {
    ashsift_view result = words(1);
    add_two_steps(ones(), result);
    compile();
    uint64_t submissions = stats().submissions;
    OK(ashsift_job_submit(job));
    CHECK(stats().submissions == submissions + 1);
    ashsift_status early = ashsift_job_wait(job, 0);
    CHECK(early == ASHSIFT_OK || early == ASHSIFT_ERROR_TIMEOUT);
    OK(ashsift_job_wait(job, UINT64_MAX));
    HOLDS_WORDS(result, LEN - 1);
}

TEST(a_run_that_fails_says_so_and_can_run_again) {
    ashsift_view count = parameter("count", ASHSIFT_U32), sources = words(2);
    ADD(expand, .name = "spread", .counts = count, .sources = sources, .count = words(1));
    compile();
    OK(ashsift_job_set(job, count, &(uint32_t){3}, 4));
    FAILS(ashsift_job_run(job), ASHSIFT_ERROR_RUN, "test/spread");
    OK(ashsift_job_set(job, count, &(uint32_t){2}, 4));
    run();
    HOLDS_WORDS(sources, 0, 0);
}

TEST(a_timed_job_has_a_row_for_each_operation) {
    const ashsift_timing *rows;
    size_t count;
    add_two_steps(words(LEN), words(1));
    compile();
    REFUSED(ashsift_job_timings(job, &rows, &count), "\"timed\"");
    ashsift_job_destroy(job);
    OK(ashsift_job_create(program, INFO(job_info, .timed = 1), &job));
    OK(ashsift_job_timings(job, &rows, &count));
    CHECK(count == 0);
    run();
    OK(ashsift_job_timings(job, &rows, &count));
    CHECK(count == 2 && strcmp(rows[0].name, "offsets") == 0 && strcmp(rows[1].name, "greatest") == 0);
    CHECK(rows[0].nanoseconds + rows[1].nanoseconds > 0);
}

TEST(a_program_tells_its_plan_and_what_its_imports_need) {
    ashsift_view flags = imported("flags", ASHSIFT_U32, LEN), unused = imported("unused", ASHSIFT_U32, 1);
    ashsift_plan plan = {.struct_size = sizeof plan};
    uint32_t usage;
    add_two_steps(flags, words(1));
    compile();
    OK(ashsift_program_get_plan(program, &plan));
    CHECK(plan.dispatches >= 2 && plan.barriers >= 1 && plan.scratch_bytes >= 4 * LEN && strstr(plan.text, "greatest"));
    OK(ashsift_program_get_usage(program, flags, &usage));
    CHECK(usage == VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    OK(ashsift_program_get_usage(program, unused, &usage));
    CHECK(usage == 0);
}

TEST(jobs_that_share_scratch_take_less_memory) {
    ashsift_view result = words(1);
    ashsift_scratch *scratch;
    ashsift_job *sharing;
    add_two_steps(ones(), result);
    compile();
    OK(ashsift_scratch_create(gpu, (const ashsift_program *[]){program}, 1, &scratch));
    for (ashsift_bool timed = 0; timed < 2; timed++) {
        uint64_t before = stats().allocated_bytes;
        OK(ashsift_job_create(program, INFO(job_info, .scratch = scratch, .timed = timed), &sharing));
        CHECK(stats().allocated_bytes < before + 4 * LEN);
        OK(ashsift_job_run(sharing));
        ashsift_job_destroy(sharing);
    }
    ashsift_scratch_destroy(scratch);
    HOLDS_WORDS(result, LEN - 1);
}

TEST(a_job_outlives_all_that_it_was_made_from) {
    ashsift_gpu *own;
    ashsift_buffer *buffer;
    ashsift_readout readout;
    uint32_t sum;
    OK(ashsift_gpu_create_headless(NULL, &own));
    ashsift_graph_destroy(graph);
    OK(ashsift_graph_create(own, "test", &graph));
    ashsift_view slot = imported("slot", ASHSIFT_U32, 1);
    OK(ashsift_graph_readout(graph, slot, &readout));
    OK(ashsift_program_create(own, graph, &program));
    OK(ashsift_job_create(program, NULL, &job));
    OK(ashsift_buffer_create(own, INFO(buffer_info, .bytes = 4, .data = &(uint32_t){42}), &buffer));
    REFUSED(ashsift_job_bind_buffer(job, slot, upload(NULL, 4), 0), "another");
    OK(ashsift_job_bind_buffer(job, slot, buffer, 0));
    ashsift_gpu_destroy(own);
    ashsift_buffer_destroy(buffer);
    ashsift_graph_destroy(graph);
    ashsift_program_destroy(program);
    graph = NULL;
    program = NULL;
    run();
    OK(ashsift_job_get(job, readout, &sum, sizeof sum));
    CHECK(sum == 42);
}

// Gives `user` if it could run a job of its own, and saw only its own error.
static void *run_own_job(void *user) {
    ashsift_job *own = NULL;
    int is_right = !*ashsift_last_error() && ashsift_job_create(program, NULL, &own) == ASHSIFT_OK &&
                   ashsift_job_run(own) == ASHSIFT_OK && ashsift_job_run(NULL) == ASHSIFT_ERROR_INVALID;
    ashsift_job_destroy(own);
    return is_right ? user : NULL;
}

TEST(threads_share_a_program_but_not_their_errors) {
    pthread_t threads[4];
    ashsift_view result;
    int all_right = 1;
    OK(ashsift_graph_transient(graph, "result", ASHSIFT_U32, 1, ASHSIFT_CLEAR_WHERE_READ, &result));
    add_two_steps(words(LEN), result);
    compile();
    REFUSED(ashsift_job_submit(NULL), "ashsift_job_submit");
    for (size_t i = 0; i < COUNT(threads); i++) CHECK(pthread_create(&threads[i], NULL, run_own_job, threads) == 0);
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *returned = NULL;
        pthread_join(threads[i], &returned);
        all_right &= returned == threads;
    }
    CHECK(all_right && strstr(ashsift_last_error(), "ashsift_job_submit"));
}

static void keep_queue(void *user, ashsift_vk_queue queue) { *(VkQueue *)user = queue; }

TEST(a_headless_device_describes_itself_and_lends_its_queue) {
    ashsift_gpu_properties own = {.struct_size = sizeof own};
    VkPhysicalDeviceProperties want;
    VkQueue queue = VK_NULL_HANDLE, first;
    ashsift_gpu *absent = NULL;
    OK(ashsift_gpu_get_properties(gpu, &own));
    vkGetPhysicalDeviceProperties(own.physical_device, &want);
    CHECK(strcmp(own.name, want.deviceName) == 0 && own.features & ASHSIFT_FEATURE_DEVICE_ADDRESSES);
    CHECK(own.offset_alignment >= want.limits.minStorageBufferOffsetAlignment && own.storage_buffers >= 16);
    OK(ashsift_gpu_with_queue(gpu, keep_queue, &queue));
    vkGetDeviceQueue(own.device, own.queue_family, 0, &first);
    CHECK(queue == first);
    FAILS(ashsift_gpu_create_headless(INFO(headless_info, .device = "no such GPU"), &absent), ASHSIFT_ERROR_NO_DEVICE,
          "no such GPU");
    CHECK(strcmp(ashsift_version(), PACKAGE_VERSION) == 0);
}
