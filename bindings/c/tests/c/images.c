// Images of ashsift's own, in kernels and in users' SPIR-V.
#include <vulkan/vulkan.h>

#include "harness.h"

#include "blend.h"

static ashsift_image_view imported_image(const char *name, const ashsift_image_info *info) {
    ashsift_image_view view;
    OK(ashsift_graph_import_image(graph, name, info, &view));
    return view;
}

// Creates an image with these texels in its first level, and binds it.
static ashsift_image *bound(ashsift_image_view view, const ashsift_image_info *info, ashsift_bool linear,
                            const void *texels, size_t bytes) {
    ashsift_image *image;
    OK(ashsift_image_create(gpu, info, linear, &image));
    if (texels) OK(ashsift_image_write(image, 0, texels, bytes));
    OK(ashsift_job_bind_image(job, view, image));
    return image;
}

TEST(kernels_build_a_pyramid_level_by_level) {
    ashsift_image_info *info =
        INFO(image_info, .format = VK_FORMAT_R32_UINT, .width = 4, .height = 2, .levels = ASHSIFT_ALL_LEVELS);
    ashsift_image_view pyramid = imported_image("pyramid", info), absent;
    ashsift_argument arguments[] = {
        {.role = ASHSIFT_INPUT_IMAGE, .name = "fine"},
        {.role = ASHSIFT_OUTPUT_IMAGE, .name = "coarse"},
    };
    for (size_t level = 1; level < 3; level++) {
        OK(ashsift_image_view_level(graph, pyramid, level - 1, &arguments[0].image));
        OK(ashsift_image_view_level(graph, pyramid, level, &arguments[1].image));
        ADD(kernel, .grid = {4 >> level, 1}, ARGUMENTS(arguments),
            .body = "uvec2 at = 2 * cell.xy;"
                    "coarse_set(cell, fine(at) + fine(at + uvec2(1, 0)) + fine(at + uvec2(0, 1)) + fine(at + 1));");
    }
    REFUSED(ashsift_image_view_level(graph, pyramid, 3, &absent), "level");
    compile();
    uint32_t texels[] = {1, 2, 3, 4, 50, 60, 70, 80}, got[3];
    ashsift_image *image = bound(pyramid, info, 0, texels, sizeof texels);
    ashsift_image_handles handles;
    run();
    OK(ashsift_image_read(image, 1, got, 8));
    OK(ashsift_image_read(image, 2, got + 2, 4));
    SAME(got, ((uint32_t[]){113, 157, 270}), sizeof got);
    REFUSED(ashsift_image_read(image, 1, got, 12), "\"bytes\" is 12, but there are 8");
    REFUSED(ashsift_image_write(image, 0, got, 12), "12");
    OK(ashsift_image_get_handles(image, &handles));
    CHECK(handles.image && handles.view && handles.layout == VK_IMAGE_LAYOUT_GENERAL);
    ashsift_image_destroy(image);
}

TEST(a_kernel_samples_any_format_and_updates_layers_and_volumes) {
    ashsift_image_info flat = *INFO(image_info, .format = ASHSIFT_FORMAT_ANY_FLOAT, .width = 2, .height = 1);
    ashsift_image_info layered = *INFO(image_info, .format = VK_FORMAT_R32_SFLOAT, .width = 1, .height = 1);
    ashsift_image_info deep = layered;
    layered.layers = deep.depth = 2;
    ashsift_argument arguments[] = {
        {.role = ASHSIFT_SAMPLED_IMAGE, .name = "ramp", .image = imported_image("ramp", &flat)},
        {.role = ASHSIFT_INPUT_IMAGE, .name = "layers", .image = imported_image("layers", &layered)},
        {.role = ASHSIFT_UPDATE_IMAGE, .name = "volume", .image = imported_image("volume", &deep)},
    };
    ADD(kernel, .grid = {1, 1, 2}, ARGUMENTS(arguments),
        .body = "volume_set(cell, volume(cell) + layers(cell) + round(4 * ramp_sample(vec2(0.5)).r));");
    compile();
    flat.format = VK_FORMAT_R8G8B8A8_UNORM;
    // A job keeps what is bound to it.
    ashsift_image_destroy(bound(arguments[0].image, &flat, 1, (uint8_t[8]){0, 0, 0, 0, 255}, 8));
    ashsift_image_destroy(bound(arguments[1].image, &layered, 0, (float[]){10, 20}, 8));
    ashsift_image *volume = bound(arguments[2].image, &deep, 0, (float[]){100, 200}, 8);
    REFUSED(ashsift_job_bind_image(job, arguments[1].image, volume), "layers");
    run();
    float got[2];
    OK(ashsift_image_read(volume, 0, got, sizeof got));
    ashsift_image_destroy(volume);
    CHECK(got[0] == 112 && got[1] == 222);
}

TEST(spirv_gets_images_and_a_sampler) {
    ashsift_image_info *info = INFO(image_info, .format = VK_FORMAT_R32_SFLOAT, .width = 1, .height = 1);
    ashsift_image_view sampled = imported_image("sampled", info);
    ashsift_binding bindings[] = {
        {.role = ASHSIFT_SAMPLER, .binding = 1, .image = sampled},
        {.role = ASHSIFT_SAMPLED_IMAGE, .binding = 0, .image = sampled},
        {.role = ASHSIFT_INPUT_IMAGE, .binding = 2, .image = imported_image("loaded", info)},
        {.role = ASHSIFT_UPDATE_IMAGE, .binding = 3, .image = imported_image("updated", info)},
        {.role = ASHSIFT_OUTPUT_IMAGE, .binding = 4, .image = imported_image("stored", info)},
    };
    ADD(spirv_kernel, .code = blend, .code_bytes = sizeof blend, .groups = {1, 1, 1}, .bindings = bindings,
        .binding_count = COUNT(bindings));
    compile();
    float texels[] = {1, 20, 300, 4000};
    ashsift_image *images[4];
    for (size_t i = 0; i < 4; i++) images[i] = bound(bindings[i + 1].image, info, 0, &texels[i], 4);
    run();
    for (size_t i = 0; i < 4; i++) {
        OK(ashsift_image_read(images[i], 0, &texels[i], 4));
        ashsift_image_destroy(images[i]);
    }
    SAME(texels, ((float[]){1, 20, 321, -321}), sizeof texels);
}

TEST(images_that_cannot_be_are_refused) {
    ashsift_image_view view;
    ashsift_image *image = NULL;
    ashsift_image_info *info = INFO(image_info, .format = VK_FORMAT_BC1_RGB_UNORM_BLOCK, .width = 4, .height = 4);
    REFUSED(ashsift_graph_import_image(graph, "image", info, &view), "BC1_RGB_UNORM_BLOCK is not supported");
    info->format = VK_FORMAT_UNDEFINED;
    REFUSED(ashsift_graph_import_image(graph, "image", info, &view), "UNDEFINED is not supported");
    info->format = VK_FORMAT_R32_UINT;
    info->depth = info->layers = 2;
    REFUSED(ashsift_image_create(gpu, info, 0, &image), "\"depth\" or \"layers\"");
    info->layers = info->height = 0;
    REFUSED(ashsift_image_create(gpu, info, 0, &image), "0");
    CHECK(!image);
}
