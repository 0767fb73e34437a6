#include "host.h"

#include <stdio.h>

static struct host {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
    struct {
        VkBuffer buffer;
        VkImage image;
        VkImageView view;
        VkDeviceMemory memory;
    } made[8];
    size_t made_count, messages;
} host;

static VkBool32 on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                           const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    (void)severity, (void)types, (void)user;
    puts(data->pMessage);
    host.messages++;
    return VK_FALSE;
}

#define EXTENSION(name) ((PFN_##name)vkGetInstanceProcAddr(host.instance, #name))

static void create_instance(void) {
    VkValidationFeaturesEXT features = {
        VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures =
            (VkValidationFeatureEnableEXT[]){VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT}};
    VkInstanceCreateInfo info = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        &features,
        .pApplicationInfo = &(VkApplicationInfo){VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1},
        .enabledLayerCount = 1,
        .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = 2,
        .ppEnabledExtensionNames = (const char *[]){"VK_EXT_debug_utils", "VK_EXT_validation_features"}};
    VK(vkCreateInstance(&info, NULL, &host.instance));
    VkDebugUtilsMessengerCreateInfoEXT listening = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, .pfnUserCallback = on_message};
    VK(EXTENSION(vkCreateDebugUtilsMessengerEXT)(host.instance, &listening, NULL, &host.messenger));
}

// The one that the headless device runs on.
static VkPhysicalDevice find_device(const char *name) {
    VkPhysicalDevice all[16];
    uint32_t count = COUNT(all);
    VK(vkEnumeratePhysicalDevices(host.instance, &count, all));
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(all[i], &properties);
        if (strcmp(properties.deviceName, name) == 0) return all[i];
    }
    fail(__FILE__, __LINE__, "%s is gone", name);
}

ashsift_device_info open_host(void) {
    ashsift_gpu_properties headless = {.struct_size = sizeof headless};
    OK(ashsift_gpu_get_properties(gpu, &headless));
    uint32_t family = headless.queue_family;
    host = (struct host){0};
    create_instance();
    host.physical = find_device(headless.name);
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = family,
                                     .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue};
    VK(vkCreateDevice(host.physical, &device, NULL, &host.device));
    vkGetDeviceQueue(host.device, family, 0, &host.queue);
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family};
    VK(vkCreateCommandPool(host.device, &pool, NULL, &host.pool));
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = host.pool,
                                            .commandBufferCount = 1};
    VK(vkAllocateCommandBuffers(host.device, &commands, &host.commands));
    return *INFO(device_info, .get_instance_proc_addr = vkGetInstanceProcAddr, .instance = host.instance,
                 .physical_device = host.physical, .device = host.device, .queue_family = family);
}

VkQueue host_queue(void) { return host.queue; }

void lend(const ashsift_device_info *info, ashsift_gpu **lent) {
    OK(ashsift_gpu_create(info, lent));
    ashsift_graph_destroy(graph);
    graph = NULL;
    OK(ashsift_graph_create(*lent, "test", &graph));
}

void close_host(ashsift_gpu *lent) {
    ashsift_gpu_destroy(lent);
    clean_up();
    for (size_t i = 0; i < host.made_count; i++) {
        vkDestroyBuffer(host.device, host.made[i].buffer, NULL);
        vkDestroyImageView(host.device, host.made[i].view, NULL);
        vkDestroyImage(host.device, host.made[i].image, NULL);
        free_host_memory(host.made[i].memory);
    }
    vkDestroyCommandPool(host.device, host.pool, NULL);
    vkDestroyDevice(host.device, NULL);
    EXTENSION(vkDestroyDebugUtilsMessengerEXT)(host.instance, host.messenger, NULL);
    vkDestroyInstance(host.instance, NULL);
    CHECK(host.messages == 0);
}

static VkResult allocate(uint64_t bytes, uint32_t type_bits, VkMemoryPropertyFlags wanted, VkDeviceMemory *memory) {
    VkPhysicalDeviceMemoryProperties all;
    vkGetPhysicalDeviceMemoryProperties(host.physical, &all);
    for (uint32_t type = 0; type < all.memoryTypeCount; type++) {
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, bytes, type};
        if (type_bits >> type & 1 && (all.memoryTypes[type].propertyFlags & wanted) == wanted) {
            return vkAllocateMemory(host.device, &info, NULL, memory);
        }
    }
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

VkResult host_memory(uint64_t bytes, uint32_t type_bits, VkDeviceMemory *memory, void **mapped) {
    VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkResult result = allocate(bytes, type_bits, wanted, memory);
    return result != VK_SUCCESS ? result : vkMapMemory(host.device, *memory, 0, VK_WHOLE_SIZE, 0, mapped);
}

void free_host_memory(VkDeviceMemory memory) { vkFreeMemory(host.device, memory, NULL); }

host_buffer make_buffer(const uint32_t *words, size_t len) {
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 4 * len,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;
    VkBuffer buffer;
    void *mapped;
    CHECK(host.made_count < COUNT(host.made));
    VK(vkCreateBuffer(host.device, &info, NULL, &buffer));
    vkGetBufferMemoryRequirements(host.device, buffer, &needs);
    VK(host_memory(needs.size, needs.memoryTypeBits, &host.made[host.made_count].memory, &mapped));
    VK(vkBindBufferMemory(host.device, buffer, host.made[host.made_count].memory, 0));
    host.made[host.made_count++].buffer = buffer;
    return (host_buffer){buffer, memcpy(mapped, words, 4 * len)};
}

host_image make_image(void) {
    host_image own = {.created = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
                                  .format = VK_FORMAT_R32_UINT, .extent = {2, 2, 1}, .mipLevels = 1, .arrayLayers = 1,
                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                  .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT}};
    VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    VkMemoryRequirements needs;
    CHECK(host.made_count < COUNT(host.made));
    VK(vkCreateImage(host.device, &own.created, NULL, &own.handle));
    vkGetImageMemoryRequirements(host.device, own.handle, &needs);
    VK(allocate(needs.size, needs.memoryTypeBits, 0, &host.made[host.made_count].memory));
    VK(vkBindImageMemory(host.device, own.handle, host.made[host.made_count].memory, 0));
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = own.handle,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = own.created.format,
                                  .subresourceRange = all};
    VK(vkCreateImageView(host.device, &view, NULL, &own.view));
    host.made[host.made_count].image = own.handle;
    host.made[host.made_count++].view = own.view;

    VkImageMemoryBarrier transition = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = own.handle,
                                       .subresourceRange = all};
    vkCmdPipelineBarrier(begin_commands(), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         NULL, 0, NULL, 1, &transition);
    finish_commands();
    return own;
}

VkCommandBuffer begin_commands(void) {
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK(vkResetCommandPool(host.device, host.pool, 0));
    VK(vkBeginCommandBuffer(host.commands, &info));
    return host.commands;
}

void finish_commands(void) {
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &host.commands};
    VK(vkEndCommandBuffer(host.commands));
    VK(vkQueueSubmit(host.queue, 1, &info, VK_NULL_HANDLE));
    VK(vkQueueWaitIdle(host.queue));
}
