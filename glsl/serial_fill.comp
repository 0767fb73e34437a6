// fill.comp for a CPU.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "serial.glsl"

READS(INPUT)
WRITES(OUTPUT)

void main() {
    uint first = gl_GlobalInvocationID.x * COPY_QUADS * 4u;
    uint end = min(first + COPY_QUADS * 4u, this_piece().len * pc.scale);
    for (uint at = first; at < end; at++) WORD(OUTPUT, at) = WIDTH == 0u ? pc.value : WORD(INPUT, at % max(WIDTH, 1u));
}
