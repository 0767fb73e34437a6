// Where the elements of INPUT that a tile keeps land in OUTPUT, which is one window of the whole output.
#ifndef LANDING_GLSL
#define LANDING_GLSL
#include "binding.glsl"

READS(INPUT)
READS(START)
WRITES(OUTPUT)
WRITES(TOTAL)
WRITES(PASSED)

const uint WORDS = WIDTH == 0u ? 1u : WIDTH;

// A word of an element, or its index if WIDTH is 0. `element` counts within the piece.
uint fetch(uint element, uint word) {
    return WIDTH == 0u ? pc.first + element : WORD(INPUT, element * WORDS + word);
}

uint start_position() {
    return has(OPTION_START) ? min(WORD(START, 0u), pc.room) : 0u;
}

void write_counts(uint start, uint kept) {
    if (has(OPTION_TOTAL)) WORD(TOTAL, 0u) = start + min(kept, pc.room - start);
    if (has(OPTION_PASSED)) WORD(PASSED, 0u) = kept;
}

// The ranks among a tile's kept elements that land in the window.
struct Landing {
    uint begin;
    uint count;
    uint target; // where `begin` lands, within the window
};

// For a tile that keeps `kept` elements, after earlier ones that keep `before`.
Landing landing_of(uint start, uint before, uint kept) {
    uint position = start + min(before, pc.room - start);
    uint begin = excess(pc.window_first, position);
    uint end = min(excess(pc.window_end, position), kept);
    return Landing(begin, excess(end, begin), excess(position, pc.window_first));
}

#endif
