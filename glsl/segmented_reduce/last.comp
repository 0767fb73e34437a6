// Takes each segment's result from the end of its running sums.
#pragma no_twin // a thread has a few words to move
#pragma reads SUMS // one window of them
#pragma writes RESULTS
#pragma push window_first
#pragma push window_len
#include "lib/operator.glsl"
#include "segmented_reduce/segment.glsl"

void main() {
    uint segment = gl_GlobalInvocationID.x;
    if (!is_live(segment)) return;
    uvec2 ends = min(offsets_of(segment), live_values());
    if (ends.y <= ends.x) {
        if (pc.window_first == 0u) WORD(RESULTS, segment) = decode(EMPTY);
    } else if (ends.y - 1u - pc.window_first < pc.window_len) {
        WORD(RESULTS, segment) = WORD(SUMS, ends.y - 1u - pc.window_first);
    }
}
