// The first index of the least order.
#ifndef BEST_GLSL
#define BEST_GLSL

// The order's high word, its low word, and the index. Nothing comes after NONE.
const uvec3 NONE = uvec3(~0u);

shared uint least[3];

// Every thread of the workgroup must call this, once.
uvec3 workgroup_best(uvec3 own) {
    if (gl_LocalInvocationIndex < 3u) least[gl_LocalInvocationIndex] = ~0u;
    bool leads = true;
    [[unroll]] for (uint word = 0u; word < 3u; word++) {
        barrier();
        if (word > 0u) leads = leads && own[word - 1u] == least[word - 1u];
        if (leads && own[word] != ~0u) atomicMin(least[word], own[word]);
    }
    barrier();
    return uvec3(least[0], least[1], least[2]);
}

#endif
