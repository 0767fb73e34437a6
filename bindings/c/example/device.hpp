// Plain Vulkan 1.1 with VMA, under synchronization validation.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include <vk_mem_alloc.h>

// Throws unless it is VK_SUCCESS.
void require(VkResult result, const char *what);

// The validation layer's warnings and errors so far. Each is also printed.
extern std::atomic<int> validation_messages;

// A Vulkan struct that is zeros but for its sType.
template <class Info> Info blank(VkStructureType type) {
    Info info{};
    info.sType = type;
    return info;
}

// Destroys what an object has created, last first, also if its constructor throws.
class Teardown {
public:
    Teardown() = default;
    Teardown(const Teardown &) = delete;
    ~Teardown() {
        for (; !steps_.empty(); steps_.pop_back()) steps_.back()();
    }
    void add(std::function<void()> step) { steps_.push_back(std::move(step)); }

    // Calls a vkCreate, and later its vkDestroy.
    template <class Parent, class Info, class Handle>
    Handle create(VkResult(VKAPI_PTR *make)(Parent, const Info *, const VkAllocationCallbacks *, Handle *),
                  void(VKAPI_PTR *destroy)(Parent, Handle, const VkAllocationCallbacks *), Parent parent,
                  const Info &info) {
        Handle handle;
        require(make(parent, &info, nullptr, &handle), "creating a Vulkan object");
        add([=] { destroy(parent, handle, nullptr); });
        return handle;
    }

private:
    std::vector<std::function<void()>> steps_;
};

struct Device {
    Device();

    VkInstance instance;
    VkPhysicalDevice physical;
    uint32_t family;
    VkDevice handle;
    VkQueue queue;
    VmaAllocator vma;

private:
    void create_instance();
    void choose_device();
    Teardown teardown_;
};

// It is mapped, so that the example can check it. A real renderer keeps most of its own on the device.
struct Buffer {
    Buffer(const Device &device, VkDeviceSize bytes, VkBufferUsageFlags usage);
    template <class T> T *as() const { return static_cast<T *>(mapped_); }

    VkBuffer handle;
    VkDeviceSize bytes;

private:
    void *mapped_;
    Teardown teardown_;
};

// A command buffer with its fence.
class Commands {
public:
    explicit Commands(const Device &device);

    VkCommandBuffer begin();
    void submit();
    void wait();

private:
    const Device &device_;
    VkCommandPool pool_;
    VkCommandBuffer handle_;
    VkFence fence_;
    Teardown teardown_;
};
