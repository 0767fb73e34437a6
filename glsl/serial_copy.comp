// copy.comp for a CPU.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "serial.glsl"

READS(INPUT)
READS(START)
WRITES(OUTPUT)

void main() {
    uint first = gl_GlobalInvocationID.x * COPY_QUADS * 4u;
    uint end = min(first + COPY_QUADS * 4u, this_piece().len * pc.scale);
    uint at = first;
    if (has(OPTION_START)) at = max(at, min(excess(WORD(START, 0u), pc.first), pc.len) * pc.scale);

    for (uint stop = end_of_quads(at, end, at == first && ALIGNED(INPUT) && ALIGNED(OUTPUT)); at < stop; at += 4u) {
        QUAD(OUTPUT, at / 4u) = QUAD(INPUT, at / 4u);
    }
    for (; at < end; at++) WORD(OUTPUT, at) = WORD(INPUT, at);
}
