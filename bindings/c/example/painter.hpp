// Draws a list of sprites in its order, with no depth test. A pixel gets its last sprite's number plus 1, or stays 0.
#pragma once

#include "cull.hpp"

class Painter {
public:
    explicit Painter(const Device &device);

    // Draws, and copies the picture to `pixels` for the host.
    void record(VkCommandBuffer commands, const DrawList &list, const Camera &camera, const Buffer &pixels) const;

private:
    void create_render_pass();
    void create_target();
    void create_pipeline();

    const Device &device_;
    VkRenderPass pass_;
    VkImage image_;
    VkFramebuffer framebuffer_;
    VkPipelineLayout layout_;
    VkPipeline pipeline_;
    Teardown teardown_;
};
