// copy.comp for a CPU.
#include "lib/serial.glsl"

void main() {
    uint first = gl_GlobalInvocationID.x * QUADS * 4u;
    uint end = min(first + QUADS * 4u, this_piece().len * pc.element_words);
    uint at = first;
    if (IS_BOUND(START)) at = max(at, min(excess(WORD(START, 0u), pc.first), pc.len) * pc.element_words);

    for (uint stop = end_of_quads(at, end, at == first && ALIGNED(INPUT) && ALIGNED(OUTPUT)); at < stop; at += 4u) {
        QUAD(OUTPUT, at / 4u) = QUAD(INPUT, at / 4u);
    }
    for (; at < end; at++) WORD(OUTPUT, at) = WORD(INPUT, at);
}
