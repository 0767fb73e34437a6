// Hands out where each bucket starts: as offsets, or as the instances of a draw command.
#pragma no_twin // a thread has a few words to move
#pragma reads STARTS // of all buckets, and their end
#pragma updates OUTPUT
#pragma push stride // between the starts
#pragma push words // in an element: 1, or those of a command, whose last is its first instance
#include "lib/piece.glsl"

void main() {
    uint own = gl_GlobalInvocationID.x, at = (pc.first + own) * pc.stride;
    if (own >= this_piece().len) return;
    WORD(OUTPUT, (own + 1u) * pc.words - 1u) = WORD(STARTS, at);
    if (pc.words > 1u) WORD(OUTPUT, own * pc.words + 1u) = WORD(STARTS, at + pc.stride) - WORD(STARTS, at);
}
