// Where the elements that a tile keeps land in the output.
#ifndef LANDING_GLSL
#define LANDING_GLSL
#include "lib/status.glsl"

const uint WORDS = WIDTH == 0u ? 1u : WIDTH;

// A word of an element, or its index if WIDTH is 0. `element` counts within the piece.
uint fetch(uint element, uint word) {
    return WIDTH == 0u ? pc.first + element : WORD(INPUT, element * WORDS + word);
}

uint start_position() {
    return IS_BOUND(START) ? min(WORD(START, 0u), pc.room) : 0u;
}

void write_counts(uint start, uint kept) {
    if (IS_BOUND(COUNT)) WORD(COUNT, 0u) = start + min(kept, pc.room - start);
    if (IS_BOUND(PASSED)) WORD(PASSED, 0u) = kept;
    if (IS_BOUND(STATUS)) {
        uint asked = WORD(START, 0u);
        if (asked > pc.room || kept > pc.room - start) FAIL(STATUS, asked, kept)
    }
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
