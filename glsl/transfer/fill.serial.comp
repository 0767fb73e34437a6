// fill.comp for a CPU.
#include "lib/serial.glsl"

void main() {
    uint first = gl_GlobalInvocationID.x * QUADS * 4u;
    uint end = min(first + QUADS * 4u, this_piece().len * pc.element_words);
    for (uint at = first; at < end; at++) WORD(OUTPUT, at) = WIDTH == 0u ? pc.word : WORD(PATTERN, at % max(WIDTH, 1u));
}
