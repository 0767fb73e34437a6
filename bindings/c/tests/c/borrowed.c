// A borrowed device: recording into the host's command buffer, declared uses, passes, and the host's allocator.
#include "host.h"

static void compile_on(ashsift_gpu *lent) {
    OK(ashsift_program_create(lent, graph, &program));
    OK(ashsift_job_create(program, NULL, &job));
}

static void record_and_run(void) {
    OK(ashsift_job_record(job, begin_commands()));
    finish_commands();
}

TEST(a_job_is_recorded_between_the_hosts_own_commands) {
    ashsift_device_info info = open_host();
    ashsift_gpu *lent;
    info.debug_utils = 1;
    lend(&info, &lent);
    ashsift_view keys = imported("keys", ASHSIFT_U32, 4);
    ADD(sort, .keys = keys, .sorted = keys);
    compile_on(lent);
    host_buffer buffer = make_buffer((uint32_t[]){99, 8, 6, 7, 0, 1}, 6);
    REFUSED(ashsift_job_bind(job, keys, buffer.handle, 4, VK_WHOLE_SIZE), "VK_WHOLE_SIZE");
    REFUSED(ashsift_job_bind(job, keys, buffer.handle, 4, 12), "keys");
    OK(ashsift_job_bind(job, keys, buffer.handle, 4, 16));
    FAILS(ashsift_job_run(job), ASHSIFT_ERROR_NO_QUEUE, "queue");

    VkCommandBuffer commands = begin_commands();
    vkCmdFillBuffer(commands, buffer.handle, 16, 4, 5);
    OK(ashsift_job_record(job, commands));
    vkCmdFillBuffer(commands, buffer.handle, 16, 4, 9);
    finish_commands();
    SAME(buffer.words, ((uint32_t[]){99, 5, 6, 7, 9, 1}), 24);
    close_host(lent);
}

// The stages on either side of each barrier that ashsift has recorded, as seen through the lent loader.
static VkPipelineStageFlags barriers[8][2];
static size_t barrier_count;

static void spy_on_barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                           VkDependencyFlags flags, uint32_t memory_count, const VkMemoryBarrier *memory,
                           uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                           const VkImageMemoryBarrier *images) {
    if (barrier_count < COUNT(barriers)) memcpy(barriers[barrier_count++], (VkFlags[]){from, to}, sizeof *barriers);
    vkCmdPipelineBarrier(commands, from, to, flags, memory_count, memory, buffer_count, buffers, image_count, images);
}

static PFN_vkVoidFunction spy_on_device(VkDevice device, const char *name) {
    return strcmp(name, "vkCmdPipelineBarrier") ? vkGetDeviceProcAddr(device, name)
                                                : (PFN_vkVoidFunction)spy_on_barrier;
}

static PFN_vkVoidFunction spy_on_instance(VkInstance instance, const char *name) {
    return strcmp(name, "vkGetDeviceProcAddr") ? vkGetInstanceProcAddr(instance, name)
                                               : (PFN_vkVoidFunction)spy_on_device;
}

TEST(declared_uses_of_a_buffer_and_a_host_image_narrow_the_barriers) {
    ashsift_device_info info = open_host();
    ashsift_gpu *lent;
    info.get_instance_proc_addr = spy_on_instance;
    lend(&info, &lent);
    ashsift_argument arguments[] = {
        {.role = ASHSIFT_INPUT_IMAGE, .name = "texels"},
        {.role = ASHSIFT_OUTPUT, .name = "got", .view = imported("got", ASHSIFT_U32, 4)},
    };
    OK(ashsift_graph_import_image(graph, "texels", INFO(image_info, VK_FORMAT_R32_UINT, 2, 2, .levels = 1),
                                  &arguments[0].image));
    ADD(kernel, .grid = {2, 2}, .body = "got = texels(cell) + index;", ARGUMENTS(arguments));
    OK(ashsift_graph_declare_image_use(graph, arguments[0].image, ASHSIFT_USE_TRANSFER_WRITE, ASHSIFT_USE_NONE));
    OK(ashsift_graph_declare_use(graph, arguments[1].view, ASHSIFT_USE_NONE, ASHSIFT_USE_HOST_READ));
    compile_on(lent);
    host_buffer buffer = make_buffer((uint32_t[4]){0}, 4);
    host_image image = make_image();
    ashsift_host_image *texels = INFO(host_image, image.handle, .view = image.view, .layout = VK_IMAGE_LAYOUT_GENERAL);
    REFUSED(ashsift_job_bind_host_image(job, arguments[0].image, texels), "\"create_info\" is NULL");
    texels->create_info = &image.created;
    OK(ashsift_job_bind_host_image(job, arguments[0].image, texels));
    OK(ashsift_job_bind(job, arguments[1].view, buffer.handle, 0, 16));

    VkCommandBuffer commands = begin_commands();
    vkCmdClearColorImage(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){.uint32 = {10}}, 1,
                         &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
    barrier_count = 0;
    OK(ashsift_job_record(job, commands));
    finish_commands();
    VkFlags want[] = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT};
    CHECK(barrier_count == 2);
    SAME(barriers, want, sizeof want);
    SAME(buffer.words, ((uint32_t[]){10, 11, 12, 13}), 16);
    close_host(lent);
}

// Copies the first buffer to the image, and leaves in `user` what asking for a second one gave.
static void copy_to_image(void *user, ashsift_vk_command_buffer commands, const ashsift_recording *recording) {
    ashsift_region from;
    ashsift_image_handles to;
    if (ashsift_recording_buffer(recording, 0, &from) || ashsift_recording_image(recording, 0, &to)) return;
    VkBufferImageCopy all = {from.offset, .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                             .imageExtent = {2, 2, 1}};
    vkCmdCopyBufferToImage(commands, from.buffer, to.image, (VkImageLayout)to.layout, 1, &all);
    *(ashsift_status *)user = ashsift_recording_buffer(recording, 1, &from);
}

TEST(a_pass_records_the_hosts_commands_inside_a_graph) {
    ashsift_device_info info = open_host();
    ashsift_gpu *lent;
    ashsift_status second = ASHSIFT_OK;
    ashsift_view scratch, sums;
    lend(&info, &lent);
    ashsift_argument arguments[] = {
        {.role = ASHSIFT_INPUT_IMAGE, .name = "texels"},
        {.role = ASHSIFT_OUTPUT, .name = "got", .view = imported("values", ASHSIFT_U32, 4)},
    };
    OK(ashsift_graph_import_image(graph, "texels", INFO(image_info, VK_FORMAT_R32_UINT, 2, 2, .levels = 1),
                                  &arguments[0].image));
    OK(ashsift_graph_transient(graph, "scratch", ASHSIFT_U32, 5, ASHSIFT_CLEAR_WHERE_READ, &scratch));
    OK(ashsift_view_slice(graph, scratch, 1, 4, &sums));
    ADD(scan, .combine = ASHSIFT_SUM, .input = arguments[1].view, .output = sums, .inclusive = 1);
    ADD(pass, .record = copy_to_image, .user = &second, .buffer_count = 1, .image_count = 1,
        .buffers = &(ashsift_pass_buffer){sums, ASHSIFT_USE_TRANSFER_READ, 0},
        .images = &(ashsift_pass_image){arguments[0].image, ASHSIFT_USE_TRANSFER_WRITE});
    ADD(kernel, .grid = {2, 2}, .body = "got = texels(cell.yx);", ARGUMENTS(arguments));
    compile_on(lent);
    host_buffer buffer = make_buffer((uint32_t[]){1, 2, 3, 4}, 4);
    host_image image = make_image();
    OK(ashsift_job_bind(job, arguments[1].view, buffer.handle, 0, 16));
    OK(ashsift_job_bind_host_image(job, arguments[0].image, INFO(host_image, image.handle, &image.created, image.view,
                                                                 .layout = VK_IMAGE_LAYOUT_GENERAL)));
    record_and_run();
    SAME(buffer.words, ((uint32_t[]){1, 6, 3, 10}), 16);
    REFUSED(second, "\"nth\" is 1, but the pass states 1");
    close_host(lent);
}

TEST(a_recorded_run_tells_its_failure_once) {
    ashsift_device_info info = open_host();
    ashsift_gpu *lent;
    ashsift_view sources, count;
    lend(&info, &lent);
    OK(ashsift_graph_transient(graph, "sources", ASHSIFT_U32, 2, ASHSIFT_CLEAR_WHERE_READ, &sources));
    OK(ashsift_graph_transient(graph, "count", ASHSIFT_U32, 1, ASHSIFT_CLEAR_WHERE_READ, &count));
    ashsift_view wanted = parameter("wanted", ASHSIFT_U32);
    ADD(expand, .name = "spread", .counts = wanted, .sources = sources, .count = count);
    compile_on(lent);
    OK(ashsift_job_set(job, wanted, &(uint32_t){3}, 4));
    record_and_run();
    FAILS(ashsift_job_status(job), ASHSIFT_ERROR_RUN, "test/spread");
    OK(ashsift_job_status(job));
    record_and_run();
    OK(ashsift_job_set(job, wanted, &(uint32_t){2}, 4));
    FAILS(ashsift_job_record(job, begin_commands()), ASHSIFT_ERROR_RUN, "test/spread");
    record_and_run();
    OK(ashsift_job_status(job));
    close_host(lent);
}

typedef struct {
    // What `allocate` returns in place of allocating, if `is_broken`.
    int is_broken;
    VkResult result;
    int live, locations, saw_name;
} heap;

static int32_t allocate(void *user, const ashsift_allocation_request *request, ashsift_allocation *allocation) {
    heap *own = user;
    if (own->is_broken) return own->result;
    // At an offset, as a real allocator's are.
    uint64_t offset = request->alignment;
    void *mapped;
    VkResult result = host_memory(offset + request->size, request->memory_type_bits, &allocation->memory, &mapped);
    if (result != VK_SUCCESS) return result;
    *allocation = (ashsift_allocation){allocation->memory, offset, (char *)mapped + offset, allocation->memory};
    own->live++;
    own->locations |= 1 << request->location;
    own->saw_name |= strstr(request->name, "my keys") != NULL;
    return VK_SUCCESS;
}

static void release(void *user, void *token) {
    if (!token) return;
    free_host_memory(token);
    ((heap *)user)->live--;
}

TEST(all_memory_comes_from_the_hosts_allocator_and_goes_back) {
    ashsift_device_info info = open_host();
    heap own = {0};
    ashsift_gpu *lent;
    ashsift_buffer *buffer;
    ashsift_view keys;
    info.queue = host_queue();
    info.allocate = allocate;
    info.free = release;
    info.allocator_user = &own;
    lend(&info, &lent);
    uint32_t values[] = {3, 1, 2};
    ashsift_buffer_info *wanted = INFO(buffer_info, .bytes = sizeof values, .data = values, .name = "my keys");

    own = (heap){.is_broken = 1, .result = VK_ERROR_OUT_OF_DEVICE_MEMORY};
    FAILS(ashsift_buffer_create(lent, wanted, &buffer), ASHSIFT_ERROR_OUT_OF_MEMORY, "my keys");
    own.result = VK_SUCCESS;
    FAILS(ashsift_buffer_create(lent, wanted, &buffer), ASHSIFT_ERROR_OUT_OF_MEMORY, "gave no memory");
    own.is_broken = 0;

    OK(ashsift_buffer_create(lent, wanted, &buffer));
    OK(ashsift_graph_buffer(graph, buffer, ASHSIFT_U32, &keys));
    ADD(sort, .keys = keys, .sorted = keys);
    compile_on(lent);
    run();
    OK(ashsift_buffer_read(buffer, 0, values, sizeof values));
    ashsift_buffer_destroy(buffer);
    SAME(values, ((uint32_t[]){1, 2, 3}), sizeof values);
    ashsift_gpu_stats stats = {.struct_size = sizeof stats};
    OK(ashsift_gpu_get_stats(lent, &stats));
    CHECK(own.live > 0 && stats.allocations == (uint64_t)own.live && own.saw_name);
    CHECK(own.locations & 1 << ASHSIFT_MEMORY_DEVICE);
    close_host(lent);
    CHECK(own.live == 0);
}

static PFN_vkVoidFunction load_nothing(VkInstance instance, const char *name) {
    (void)instance, (void)name;
    return NULL;
}

TEST(a_device_that_is_lent_wrongly_is_refused) {
    const ashsift_device_info right = open_host();
    ashsift_device_info info;
    ashsift_gpu *lent = NULL;
#define WITH(field, value) (info = right, info.field = value, ashsift_gpu_create(&info, &lent))
    REFUSED(WITH(get_instance_proc_addr, NULL), "\"get_instance_proc_addr\" is NULL");
    REFUSED(WITH(get_instance_proc_addr, load_nothing), "no functions of Vulkan 1.1");
    REFUSED(WITH(device, NULL), "\"device\" is NULL");
    REFUSED(WITH(queue_family, 99), "99");
    REFUSED(WITH(allocate, allocate), "both \"allocate\" and \"free\"");
    REFUSED(WITH(allowed_spirv_count, 1), "\"allowed_spirv\" is NULL");
    REFUSED(WITH(allowed_spirv, (const char *[]){"Int64"}), "\"allowed_spirv_count\" is 0");
    REFUSED(WITH(features, &(ashsift_features){1 << 30}), "unknown bits");
    CHECK(!lent);
    close_host(lent);
}

TEST(a_kernel_may_use_only_the_features_that_were_stated) {
    ashsift_device_info info = open_host();
    ashsift_gpu *lent;
    info.features = &(ashsift_features){0};
    lend(&info, &lent);
    ashsift_argument arguments[] = {{.role = ASHSIFT_UPDATE, .name = "x", .view = imported("x", ASHSIFT_F32, 1)}};
    ADD(kernel, .grid = {1}, .body = "x = float(double(x) / 3.0lf);", ARGUMENTS(arguments));
    FAILS(ashsift_program_create(lent, graph, &program), ASHSIFT_ERROR_SHADER,
          "pass ASHSIFT_FEATURE_FLOAT64 to ashsift_device_info.features");
    close_host(lent);
}
