// All of this renderer that uses ashsift.
#pragma once

#include <ashsift.hpp>

#include "device.hpp"
#include "scene.hpp"

// What one frame draws: the visible sprites from back to front, their numbers, and a VkDrawIndirectCommand.
struct DrawList {
    explicit DrawList(const Device &device);
    Buffer sprites, ids, command;
};

class Cull {
public:
    explicit Cull(const Device &device);

    // A frame in flight needs a job of its own.
    ashsift::Job make_job(const Buffer &scene, const DrawList &list) const;
    void record(ashsift::Job &job, VkCommandBuffer commands, const Camera &camera) const;

private:
    // Lends ashsift the renderer's VMA.
    struct Memory : ashsift::Allocator {
        explicit Memory(VmaAllocator vma) : vma(vma) {}
        ashsift_allocation allocate(const ashsift_allocation_request &request) override;
        void free(void *token) noexcept override;
        VmaAllocator vma;
    };

    ashsift::Program compile();

    Memory memory_;
    ashsift::Gpu gpu_;
    ashsift::Import<Sprite> scene_, sprites_;
    ashsift::Import<uint32_t> ids_;
    ashsift::Import<VkDrawIndirectCommand> command_;
    ashsift::Parameter<std::array<int32_t, 2>> camera_;
    ashsift::Program program_;
};
