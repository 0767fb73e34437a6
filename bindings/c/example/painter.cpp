#include "painter.hpp"

#include "sprite_frag.h"
#include "sprite_vert.h"

constexpr VkFormat FORMAT = VK_FORMAT_R32_UINT;
constexpr VkRect2D AREA{{0, 0}, {SCREEN, SCREEN}};

struct Pushed {
    Camera camera;
    int32_t screen;
};

Painter::Painter(const Device &device) : device_(device) {
    create_render_pass();
    create_target();
    create_pipeline();
}

void Painter::create_render_pass() {
    VkAttachmentDescription target{};
    target.format = FORMAT;
    target.samples = VK_SAMPLE_COUNT_1_BIT;
    target.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    target.finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    VkAttachmentReference colour{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass{};
    subpass.colorAttachmentCount = 1;
    subpass.pColorAttachments = &colour;
    // After the last frame's copy, and before this one's.
    VkPipelineStageFlags draws = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, copies = VK_PIPELINE_STAGE_TRANSFER_BIT;
    VkSubpassDependency order[] = {
        {VK_SUBPASS_EXTERNAL, 0, copies, draws, 0, VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT, 0},
        {0, VK_SUBPASS_EXTERNAL, draws, copies, VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT, VK_ACCESS_TRANSFER_READ_BIT, 0},
    };
    pass_ =
        teardown_.create(vkCreateRenderPass, vkDestroyRenderPass, device_.handle,
                         {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &target, 1, &subpass, 2, order});
}

void Painter::create_target() {
    auto image = blank<VkImageCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO);
    image.imageType = VK_IMAGE_TYPE_2D;
    image.format = FORMAT;
    image.extent = {SCREEN, SCREEN, 1};
    image.mipLevels = image.arrayLayers = 1;
    image.samples = VK_SAMPLE_COUNT_1_BIT;
    image.usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    VmaAllocationCreateInfo wanted{};
    wanted.usage = VMA_MEMORY_USAGE_AUTO;
    VmaAllocation allocation;
    require(vmaCreateImage(device_.vma, &image, &wanted, &image_, &allocation, nullptr), "creating an image");
    teardown_.add([this, allocation] { vmaDestroyImage(device_.vma, image_, allocation); });

    VkImageView view = teardown_.create(vkCreateImageView, vkDestroyImageView, device_.handle,
                                        {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, image_,
                                         VK_IMAGE_VIEW_TYPE_2D, FORMAT, {}, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}});
    framebuffer_ =
        teardown_.create(vkCreateFramebuffer, vkDestroyFramebuffer, device_.handle,
                         {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass_, 1, &view, SCREEN, SCREEN, 1});
}

void Painter::create_pipeline() {
    VkPushConstantRange pushed{VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(Pushed)};
    layout_ = teardown_.create(vkCreatePipelineLayout, vkDestroyPipelineLayout, device_.handle,
                               {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 0, nullptr, 1, &pushed});
    auto stage = [this](VkShaderStageFlagBits kind, const auto &code) -> VkPipelineShaderStageCreateInfo {
        auto shader = teardown_.create(vkCreateShaderModule, vkDestroyShaderModule, device_.handle,
                                       {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, sizeof code, code});
        return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, kind, shader, "main", nullptr};
    };
    VkPipelineShaderStageCreateInfo stages[] = {stage(VK_SHADER_STAGE_VERTEX_BIT, sprite_vert),
                                                stage(VK_SHADER_STAGE_FRAGMENT_BIT, sprite_frag)};

    VkVertexInputBindingDescription bindings[] = {{0, sizeof(Sprite), VK_VERTEX_INPUT_RATE_INSTANCE},
                                                  {1, sizeof(uint32_t), VK_VERTEX_INPUT_RATE_INSTANCE}};
    VkVertexInputAttributeDescription attributes[] = {{0, 0, VK_FORMAT_R32G32B32_SINT, 0},
                                                      {1, 1, VK_FORMAT_R32_UINT, 0}};
    VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 2, bindings, 2, attributes};
    VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                    nullptr, 0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, false};
    VkViewport viewport{0, 0, SCREEN, SCREEN, 0, 1};
    VkPipelineViewportStateCreateInfo viewports{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &AREA};
    auto raster =
        blank<VkPipelineRasterizationStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO);
    raster.lineWidth = 1;
    auto samples =
        blank<VkPipelineMultisampleStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO);
    samples.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT;
    VkPipelineColorBlendAttachmentState overwrite{};
    overwrite.colorWriteMask = VK_COLOR_COMPONENT_R_BIT;
    auto blend = blank<VkPipelineColorBlendStateCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO);
    blend.attachmentCount = 1;
    blend.pAttachments = &overwrite;

    auto info = blank<VkGraphicsPipelineCreateInfo>(VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO);
    info.stageCount = 2;
    info.pStages = stages;
    info.pVertexInputState = &input;
    info.pInputAssemblyState = &assembly;
    info.pViewportState = &viewports;
    info.pRasterizationState = &raster;
    info.pMultisampleState = &samples;
    info.pColorBlendState = &blend;
    info.layout = layout_;
    info.renderPass = pass_;
    require(vkCreateGraphicsPipelines(device_.handle, nullptr, 1, &info, nullptr, &pipeline_), "creating a pipeline");
    teardown_.add([this] { vkDestroyPipeline(device_.handle, pipeline_, nullptr); });
}

void Painter::record(VkCommandBuffer commands, const DrawList &list, const Camera &camera, const Buffer &pixels) const {
    VkClearValue nothing{};
    VkRenderPassBeginInfo pass{
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass_, framebuffer_, AREA, 1, &nothing};
    Pushed pushed{camera, SCREEN};
    VkBuffer instances[] = {list.sprites.handle, list.ids.handle};
    VkDeviceSize offsets[] = {0, 0};
    vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
    vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof pushed, &pushed);
    vkCmdBindVertexBuffers(commands, 0, 2, instances, offsets);
    vkCmdDrawIndirect(commands, list.command.handle, 0, 1, 0);
    vkCmdEndRenderPass(commands);

    VkBufferImageCopy all{0, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {}, {SCREEN, SCREEN, 1}};
    VkMemoryBarrier copied{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                           VK_ACCESS_HOST_READ_BIT};
    vkCmdCopyImageToBuffer(commands, image_, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, pixels.handle, 1, &all);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &copied, 0,
                         nullptr, 0, nullptr);
}
