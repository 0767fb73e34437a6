// The host that the tests of a borrowed device play: plain Vulkan 1.1 under synchronization validation.
#ifndef HOST_H
#define HOST_H

#include <vulkan/vulkan.h>

#include "harness.h"

#define VK(call) CHECK((call) == VK_SUCCESS)

typedef struct {
    VkBuffer handle;
    uint32_t *words;
} host_buffer;

typedef struct {
    VkImageCreateInfo created;
    VkImage handle;
    VkImageView view;
} host_image;

// Creates the device, and gives the least that lends it. `queue` is not among that.
ashsift_device_info open_host(void);
VkQueue host_queue(void);
// Makes `graph` one of `*lent`, a new `ashsift_gpu`.
void lend(const ashsift_device_info *info, ashsift_gpu **lent);
// Destroys all of the test's and the host's objects, and fails if validation has said anything, as of a leak.
void close_host(ashsift_gpu *lent);

// Mapped and coherent.
VkResult host_memory(uint64_t bytes, uint32_t type_bits, VkDeviceMemory *memory, void **mapped);
void free_host_memory(VkDeviceMemory memory);
// These last until `close_host`. The image has 2 by 2 words, and the layout GENERAL.
host_buffer make_buffer(const uint32_t *words, size_t len);
host_image make_image(void);

VkCommandBuffer begin_commands(void);
// Submits them, and waits.
void finish_commands(void);

#endif
