// One workgroup finds the best of what tiles.comp has left.
#pragma no_twin // there are few
#pragma reads BESTS
#pragma reads USED
#pragma writes INDEX
#include "arg_reduce/best.glsl"

void main() {
    uvec3 best = NONE;
    for (uint at = gl_LocalInvocationIndex, end = WORD(USED, 0u); at < end; at += THREADS) {
        uvec3 next = uvec3(WORD(BESTS, 3u * at), WORD(BESTS, 3u * at + 1u), WORD(BESTS, 3u * at + 2u));
        bool is_better = next.x != best.x ? next.x < best.x : next.y != best.y ? next.y < best.y : next.z < best.z;
        best = is_better ? next : best;
    }
    best = workgroup_best(best);
    if (gl_LocalInvocationIndex == 0u) WORD(INDEX, 0u) = best.z;
}
