// Tiles for a CPU: each thread works through one on its own, with no barrier or subgroup operation.
//
// On lavapipe a shared-memory access, a subgroup operation or a barrier costs as much as a load.
// It also runs both sides of every branch, but leaves a loop after one idle turn. So these shaders
// are made of loops: one over whole quads where the views are aligned, then one over the rest.
#ifndef SERIAL_GLSL
#define SERIAL_GLSL
#include "lib/piece.glsl"

Tile own_tile() {
    return sized_tile(this_piece(), gl_GlobalInvocationID.x, pc.group_items / THREADS);
}

// Where the whole quads end among the elements from `first`, a multiple of 4, up to `end`.
uint end_of_quads(uint first, uint end, bool aligned) {
    return aligned ? max(first, end & ~3u) : first;
}

#endif
