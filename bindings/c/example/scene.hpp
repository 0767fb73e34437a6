// Square sprites on a plane, of which a camera sees a part. All is in whole pixels, so the CPU can check it exactly.
#pragma once

#include <cstdint>

constexpr uint32_t SPRITES = 100'000;
constexpr int32_t WORLD = 4096, SCREEN = 256;

struct Sprite {
    int32_t corner[2];
    int32_t side;
    float depth;
};

struct Camera {
    int32_t corner[2];
};
