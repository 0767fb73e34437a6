#include "device.hpp"

#include <cstdio>
#include <stdexcept>
#include <string>

std::atomic<int> validation_messages;

void require(VkResult result, const char *what) {
    if (result != VK_SUCCESS) throw std::runtime_error(what + (" failed with VkResult " + std::to_string(result)));
}

static VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT,
                                                 VkDebugUtilsMessageTypeFlagsEXT,
                                                 const VkDebugUtilsMessengerCallbackDataEXT *data, void *) {
    std::fprintf(stderr, "%s\n", data->pMessage);
    validation_messages++;
    return VK_FALSE;
}

void Device::create_instance() {
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const char *extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT features{
        VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &synchronization, 0, nullptr};
    auto application = blank<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
    application.apiVersion = VK_API_VERSION_1_1;
    VkInstanceCreateInfo info{
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &features, 0, &application, 1, &layer, 2, extensions};
    require(vkCreateInstance(&info, nullptr, &instance), "creating an instance with the validation layer");
    teardown_.add([this] { vkDestroyInstance(instance, nullptr); });

    auto messenger = blank<VkDebugUtilsMessengerCreateInfoEXT>(VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT);
    messenger.messageSeverity =
        VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
    messenger.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
    messenger.pfnUserCallback = on_message;
#define LOAD(name) reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr(instance, #name))
    teardown_.create(LOAD(vkCreateDebugUtilsMessengerEXT), LOAD(vkDestroyDebugUtilsMessengerEXT), instance, messenger);
}

// The first with a queue family that can both draw and compute.
void Device::choose_device() {
    constexpr VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    uint32_t count;
    require(vkEnumeratePhysicalDevices(instance, &count, nullptr), "listing devices");
    std::vector<VkPhysicalDevice> all(count);
    require(vkEnumeratePhysicalDevices(instance, &count, all.data()), "listing devices");
    for (VkPhysicalDevice candidate : all) {
        vkGetPhysicalDeviceQueueFamilyProperties(physical = candidate, &count, nullptr);
        std::vector<VkQueueFamilyProperties> families(count);
        vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
        for (family = 0; family < count; family++) {
            if ((families[family].queueFlags & wanted) == wanted) return;
        }
    }
    throw std::runtime_error("no Vulkan device can draw and compute");
}

Device::Device() {
    create_instance();
    choose_device();
    float priority = 1;
    VkDeviceQueueCreateInfo queues{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
    auto info = blank<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queues;
    require(vkCreateDevice(physical, &info, nullptr, &handle), "creating a device");
    teardown_.add([this] { vkDestroyDevice(handle, nullptr); });
    vkGetDeviceQueue(handle, family, 0, &queue);

    VmaAllocatorCreateInfo allocator{};
    allocator.instance = instance;
    allocator.physicalDevice = physical;
    allocator.device = handle;
    allocator.vulkanApiVersion = VK_API_VERSION_1_1;
    require(vmaCreateAllocator(&allocator, &vma), "creating an allocator");
    teardown_.add([this] { vmaDestroyAllocator(vma); });
}

Buffer::Buffer(const Device &device, VkDeviceSize bytes, VkBufferUsageFlags usage) : bytes(bytes) {
    auto info = blank<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    info.size = bytes;
    info.usage = usage;
    VmaAllocationCreateInfo wanted{};
    wanted.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT;
    wanted.requiredFlags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VmaAllocation allocation;
    VmaAllocationInfo got;
    require(vmaCreateBuffer(device.vma, &info, &wanted, &handle, &allocation, &got), "creating a buffer");
    teardown_.add([this, vma = device.vma, allocation] { vmaDestroyBuffer(vma, handle, allocation); });
    mapped_ = got.pMappedData;
}

Commands::Commands(const Device &device) : device_(device) {
    pool_ = teardown_.create(vkCreateCommandPool, vkDestroyCommandPool, device.handle,
                             {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, device.family});
    fence_ = teardown_.create(vkCreateFence, vkDestroyFence, device.handle,
                              {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr, VK_FENCE_CREATE_SIGNALED_BIT});
    VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                     VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    require(vkAllocateCommandBuffers(device.handle, &info, &handle_), "allocating a command buffer");
    teardown_.add([this] { vkQueueWaitIdle(device_.queue); });
}

VkCommandBuffer Commands::begin() {
    auto info = blank<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    require(vkResetCommandPool(device_.handle, pool_, 0), "resetting a command pool");
    require(vkBeginCommandBuffer(handle_, &info), "beginning a command buffer");
    return handle_;
}

void Commands::submit() {
    auto info = blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    info.commandBufferCount = 1;
    info.pCommandBuffers = &handle_;
    require(vkEndCommandBuffer(handle_), "ending a command buffer");
    require(vkResetFences(device_.handle, 1, &fence_), "resetting a fence");
    require(vkQueueSubmit(device_.queue, 1, &info, fence_), "submitting");
}

void Commands::wait() { require(vkWaitForFences(device_.handle, 1, &fence_, true, UINT64_MAX), "waiting for a frame"); }
