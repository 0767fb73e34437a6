// Sets a bit at the start of each segment that has values, and checks the offsets.
#pragma no_twin // a thread has a few words to move
#pragma updates MARKS // zeros at first
#pragma updates STATUS
#include "lib/status.glsl"
#include "segmented_reduce/segment.glsl"

shared uint has_failed;

void main() {
    if (gl_LocalInvocationIndex == 0u) has_failed = 0u;
    barrier();
    if (!is_live(gl_GlobalInvocationID.x)) return;
    uvec2 ends = offsets_of(gl_GlobalInvocationID.x);
    if (ends.y < ends.x || ends.y > pc.values) {
        if (atomicExchange(has_failed, 1u) == 0u) FAIL(STATUS, pc.first + gl_GlobalInvocationID.x + 1u, ends.y)
    } else if (ends.x < min(ends.y, live_values())) {
        atomicOr(WORD(MARKS, ends.x / 32u), 1u << ends.x % 32u);
    }
}
