// A workgroup's shared memory: one array of POOL_WORDS words for each thread, at least 2, which the
// shader defines. Every use starts with a barrier, which ends the use before it.
//
// There is one array because NVIDIA's Vulkan driver has only about 32 KiB for all workgroups on
// a multiprocessor, so that every kilobyte costs loads in flight.
#ifndef POOL_GLSL
#define POOL_GLSL
#include "lib/subgroup.glsl"

#ifndef POOL_WORDS
#define POOL_WORDS 2u
#endif

const uint POOL_SIZE = THREADS * POOL_WORDS;
shared uint pool[POOL_SIZE + POOL_SIZE / 32u];

// An index into the pool that keeps threads 1, 4 or 8 words apart on different banks.
uint padded(uint index) {
    return index + index / 32u;
}

void put_pair(uint index, uint first, uint second) {
    pool[2u * index] = first;
    pool[2u * index + 1u] = second;
}

uvec2 get_pair(uint index) {
    return uvec2(pool[2u * index], pool[2u * index + 1u]);
}

#endif
