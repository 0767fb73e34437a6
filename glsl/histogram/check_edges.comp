// Fails the run if an edge is NaN or below the one before. A thread looks at one edge.
#pragma no_twin // a thread has two words to read
#pragma reads EDGES
#pragma updates STATUS
#include "lib/key.glsl"
#include "lib/status.glsl"

shared uint has_failed;

void main() {
    if (gl_LocalInvocationIndex == 0u) has_failed = 0u;
    barrier();
    if (gl_GlobalInvocationID.x >= pc.len) return;
    uint index = pc.first + gl_GlobalInvocationID.x, edge = WORD(EDGES, index);
    uint before = WORD(EDGES, excess(index, 1u));
    // After a NaN, only the NaN is at fault.
    if (is_nan(uvec2(edge, 0u)) || (rising(edge) < rising(before) && !is_nan(uvec2(before, 0u)))) {
        if (atomicExchange(has_failed, 1u) == 0u) FAIL(STATUS, index, edge)
    }
}
