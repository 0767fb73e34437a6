#include "cull.hpp"

// What a kernel sees of a Sprite.
template <> struct ashsift::Element<Sprite> {
    static ashsift_type declare(Graph &graph) {
        return graph.structure<Sprite>("Sprite", {graph.field("corner", &Sprite::corner),
                                                  graph.field("side", &Sprite::side),
                                                  graph.field("depth", &Sprite::depth)});
    }
};

static ashsift_device_info lend(const Device &device) {
    ashsift_device_info info{};
    info.get_instance_proc_addr = vkGetInstanceProcAddr;
    info.instance = device.instance;
    info.physical_device = device.physical;
    info.device = device.handle;
    info.queue_family = device.family;
    info.api_version = VK_API_VERSION_1_1;
    info.debug_utils = true;
    return info;
}

Cull::Cull(const Device &device) : memory_(device.vma), gpu_(lend(device), &memory_), program_(compile()) {}

ashsift::Program Cull::compile() {
    ashsift::Graph graph(gpu_, "cull");
    scene_ = graph.import<Sprite>("scene", SPRITES);
    sprites_ = graph.import<Sprite>("sprites", SPRITES);
    ids_ = graph.import<uint32_t>("ids", SPRITES);
    command_ = graph.import<VkDrawIndirectCommand>("command", 1);
    camera_ = graph.parameter<std::array<int32_t, 2>>("camera");
    auto visible = graph.transient_flags("visible", SPRITES);
    auto depths = graph.transient<float>("depths", SPRITES), kept = graph.transient<float>("kept depths", SPRITES);
    auto count = graph.instance_count(command_);

    ashsift_argument arguments[] = {
        {ASHSIFT_INPUT, "sprite", scene_, {}, 0, {}},
        {ASHSIFT_PARAMETER, "camera", camera_, {}, 0, {}},
        {ASHSIFT_OUTPUT_FLAGS, "visible", visible, {}, 0, {}},
        {ASHSIFT_OUTPUT, "depth", depths, {}, 0, {}},
    };
    ashsift_constant screen{"screen", ASHSIFT_I32, &SCREEN};
    ashsift_kernel test{};
    test.name = "test";
    test.grid.width = SPRITES;
    test.body = "ivec2 at = sprite.corner - camera;"
                "visible = max(at.x, at.y) < screen && min(at.x, at.y) + sprite.side > 0;"
                "depth = sprite.depth;";
    test.arguments = arguments;
    test.argument_count = std::size(arguments);
    test.constants = &screen;
    test.constant_count = 1;
    graph.add(test);

    ashsift_compact compact{};
    compact.flags = visible;
    compact.input = depths;
    compact.output = kept;
    compact.indices = ids_;
    compact.count = count;
    graph.add(compact);

    // From here on, the work follows a count that only the GPU knows.
    ashsift_column ids{ids_, ids_};
    ashsift_sort sort{};
    sort.keys = sort.sorted = graph.limit(kept, count);
    sort.columns = &ids;
    sort.column_count = 1;
    sort.descending = true;
    graph.add(sort);

    ashsift_gather gather{};
    gather.source = scene_;
    gather.indices = graph.limit(ids_, count);
    gather.output = sprites_;
    graph.add(gather);

    // A fence lies between a list's last use and this one. The host reads only to check.
    graph.declare_use(scene_, ASHSIFT_USE_NONE, ASHSIFT_USE_NONE);
    graph.declare_use(sprites_, ASHSIFT_USE_NONE, ASHSIFT_USE_VERTEX_INPUT);
    graph.declare_use(ids_, ASHSIFT_USE_NONE, ASHSIFT_USE_VERTEX_INPUT | ASHSIFT_USE_HOST_READ);
    graph.declare_use(command_, ASHSIFT_USE_NONE, ASHSIFT_USE_INDIRECT_COMMAND | ASHSIFT_USE_HOST_READ);
    return {gpu_, graph};
}

DrawList::DrawList(const Device &device)
    : sprites(device, SPRITES * sizeof(Sprite), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT),
      ids(device, SPRITES * sizeof(uint32_t), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT),
      command(device, sizeof(VkDrawIndirectCommand),
              VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT) {
    // The graph writes only instanceCount.
    *command.as<VkDrawIndirectCommand>() = {4, 0, 0, 0};
}

ashsift::Job Cull::make_job(const Buffer &scene, const DrawList &list) const {
    ashsift::Job job(program_);
    job.bind(scene_, scene.handle, 0, scene.bytes);
    job.bind(sprites_, list.sprites.handle, 0, list.sprites.bytes);
    job.bind(ids_, list.ids.handle, 0, list.ids.bytes);
    job.bind(command_, list.command.handle, 0, list.command.bytes);
    return job;
}

void Cull::record(ashsift::Job &job, VkCommandBuffer commands, const Camera &camera) const {
    job.set(camera_, {camera.corner[0], camera.corner[1]});
    job.record(commands);
}

ashsift_allocation Cull::Memory::allocate(const ashsift_allocation_request &request) {
    VmaAllocationCreateInfo wanted{};
    if (request.location != ASHSIFT_MEMORY_DEVICE) {
        wanted.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT;
        wanted.requiredFlags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    }
    if (request.location == ASHSIFT_MEMORY_READ_BACK) {
        wanted.preferredFlags = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    } else if (!request.staging) {
        wanted.preferredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    }
    VkMemoryRequirements needs{request.size, request.alignment, request.memory_type_bits};
    VmaAllocation allocation;
    VmaAllocationInfo got;
    require(vmaAllocateMemory(vma, &needs, &wanted, &allocation, &got), request.name);
    vmaSetAllocationName(vma, allocation, request.name);
    return {got.deviceMemory, got.offset, got.pMappedData, allocation};
}

void Cull::Memory::free(void *token) noexcept { vmaFreeMemory(vma, static_cast<VmaAllocation>(token)); }
