// A renderer on plain Vulkan that culls sprites, sorts them from back to front and draws them indirectly, all in its
// own command buffer, with two frames in flight. It checks each frame against the CPU. cull.cpp calls ashsift.
#include <algorithm>
#include <random>

#include "painter.hpp"

struct Frame {
    Frame(const Device &device, const Cull &cull, const Buffer &scene)
        : list(device), pixels(device, 4 * SCREEN * SCREEN, VK_BUFFER_USAGE_TRANSFER_DST_BIT),
          job(cull.make_job(scene, list)), commands(device) {}

    DrawList list;
    Buffer pixels;
    ashsift::Job job;
    // Last, so that it waits for the queue before the others are destroyed.
    Commands commands;
    // That of the submission that is in flight.
    std::optional<Camera> camera;
};

static void scatter_sprites(Sprite *scene) {
    std::mt19937 random;
    auto below = [&](int32_t bound) { return static_cast<int32_t>(random() % bound); };
    for (uint32_t id = 0; id < SPRITES; id++) {
        scene[id] = {{below(WORLD), below(WORLD)}, 2 + below(30), below(999) / 8.f};
    }
}

// The visible sprites from back to front.
static std::vector<uint32_t> expected_ids(const Sprite *scene, const Camera &camera) {
    std::vector<uint32_t> ids;
    for (uint32_t id = 0; id < SPRITES; id++) {
        int32_t x = scene[id].corner[0] - camera.corner[0], y = scene[id].corner[1] - camera.corner[1];
        if (std::max(x, y) < SCREEN && std::min(x, y) + scene[id].side > 0) ids.push_back(id);
    }
    std::stable_sort(ids.begin(), ids.end(), [&](uint32_t a, uint32_t b) { return scene[a].depth > scene[b].depth; });
    return ids;
}

static std::vector<uint32_t> expected_pixels(const Sprite *scene, const Camera &camera,
                                             const std::vector<uint32_t> &ids) {
    std::vector<uint32_t> pixels(SCREEN * SCREEN);
    for (uint32_t id : ids) {
        int32_t left = scene[id].corner[0] - camera.corner[0], top = scene[id].corner[1] - camera.corner[1];
        for (int32_t y = std::max(top, 0); y < std::min(top + scene[id].side, SCREEN); y++) {
            for (int32_t x = std::max(left, 0); x < std::min(left + scene[id].side, SCREEN); x++) {
                pixels[y * SCREEN + x] = id + 1;
            }
        }
    }
    return pixels;
}

// Waits for what the frame has in flight, and checks it.
static void finish(Frame &frame, const Sprite *scene) {
    std::optional<Camera> camera = std::exchange(frame.camera, std::nullopt);
    if (!camera) return;
    frame.commands.wait();
    frame.job.status();
    std::vector<uint32_t> ids = expected_ids(scene, *camera), pixels = expected_pixels(scene, *camera, ids);
    const uint32_t *drawn = frame.list.ids.as<uint32_t>();
    uint32_t count = frame.list.command.as<VkDrawIndirectCommand>()->instanceCount;
    if (!std::equal(ids.begin(), ids.end(), drawn, drawn + count)) {
        throw std::runtime_error("the sprites that were drawn are not the CPU's");
    } else if (!std::equal(pixels.begin(), pixels.end(), frame.pixels.as<uint32_t>())) {
        throw std::runtime_error("the picture is not the CPU's");
    }
    std::printf("At (%d, %d), %zu of %u sprites were drawn\n", camera->corner[0], camera->corner[1], ids.size(),
                SPRITES);
}

static void render() {
    Device device;
    Buffer scene(device, SPRITES * sizeof(Sprite), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    scatter_sprites(scene.as<Sprite>());
    Cull cull(device);
    Painter painter(device);
    Frame frames[] = {{device, cull, scene}, {device, cull, scene}};

    // The camera starts outside the world, where there is nothing to draw.
    for (int32_t turn = 0; turn < 6; turn++) {
        Frame &frame = frames[turn % 2];
        finish(frame, scene.as<Sprite>());
        Camera camera{{300 * turn - 400, 500 * turn}};
        VkCommandBuffer commands = frame.commands.begin();
        cull.record(frame.job, commands, camera);
        painter.record(commands, frame.list, camera, frame.pixels);
        frame.commands.submit();
        frame.camera = camera;
    }
    for (Frame &frame : frames) finish(frame, scene.as<Sprite>());
}

int main() {
    try {
        render();
    } catch (const std::exception &error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 1;
    }
    std::printf("Each frame matches the CPU, with %d validation messages\n", validation_messages.load());
    return validation_messages > 0;
}
