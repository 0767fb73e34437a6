// Fills OUTPUT, as words.
#pragma reads PATTERN // written over and over
#pragma writes OUTPUT
#pragma push element_words
#pragma push word // written where there is no pattern
#pragma constant uint QUADS // that a thread writes
#pragma constant uint WIDTH // words in the pattern; 0 if there is none
#include "lib/piece.glsl"

void main() {
    uint end = this_piece().len * pc.element_words;
    uint base = gl_WorkGroupID.x * pc.group_items;
    [[unroll]] for (uint i = 0u; i < QUADS * 4u; i++) {
        uint at = base + i * THREADS + gl_LocalInvocationIndex;
        if (at < end) WORD(OUTPUT, at) = WIDTH == 0u ? pc.word : WORD(PATTERN, at % max(WIDTH, 1u));
    }
}
