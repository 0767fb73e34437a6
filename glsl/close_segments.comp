// Finishes a list of segment offsets, of which OUTPUT is one window: the element total in INPUT
// goes after the last segment, and the number of segments to TOTAL. START holds the number of
// start flags. If pc.value is 1, an unflagged first segment starts at offset 0.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "piece.glsl"

layout(local_size_x = 1) in;
READS(INPUT)
READS(START)
WRITES(OUTPUT)
WRITES(TOTAL)

void main() {
    uint segments = live_total() == 0u ? 0u : WORD(START, 0u) + pc.value;
    if (pc.window_first == 0u) {
        WORD(TOTAL, 0u) = segments;
        if (pc.value != 0u) WORD(OUTPUT, 0u) = 0u;
    }
    if (segments >= pc.window_first && segments < pc.window_end) {
        WORD(OUTPUT, segments - pc.window_first) = WORD(INPUT, 0u);
    }
}
