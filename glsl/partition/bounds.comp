// Hands out where each bucket starts: as offsets, or as the instances of a draw command.
#pragma no_twin // a thread has a few words to move
#pragma updates OUTPUT
#pragma push words // in an element: 1, or those of a command, whose last is its first instance
#include "lib/piece.glsl"
#include "partition/starts.glsl"

// Unless FLAT, there may be any number of buckets, and STARTS has their end too.
uint start_of(uint bucket) {
    return has(FLAT) ? flat_starts[bucket] : WORD(STARTS, bucket * pc.tiles);
}

void main() {
    if (has(FLAT)) add_up_counts(0u);
    uint own = gl_GlobalInvocationID.x, bucket = pc.first + own;
    if (own >= this_piece().len) return;
    WORD(OUTPUT, (own + 1u) * pc.words - 1u) = start_of(bucket);
    if (pc.words > 1u) WORD(OUTPUT, own * pc.words + 1u) = start_of(bucket + 1u) - start_of(bucket);
}
