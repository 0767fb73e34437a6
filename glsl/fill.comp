// Fills OUTPUT, as words: with the WIDTH words of INPUT over and over, or with pc.value if WIDTH is 0.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "piece.glsl"

layout(local_size_x_id = LOCAL_SIZE_ID) in;
READS(INPUT)
WRITES(OUTPUT)

void main() {
    uint end = this_piece().len * pc.scale;
    uint base = gl_WorkGroupID.x * pc.group_items;
    [[unroll]] for (uint i = 0u; i < COPY_QUADS * 4u; i++) {
        uint at = base + i * THREADS + gl_LocalInvocationIndex;
        if (at < end) WORD(OUTPUT, at) = WIDTH == 0u ? pc.value : WORD(INPUT, at % max(WIDTH, 1u));
    }
}
