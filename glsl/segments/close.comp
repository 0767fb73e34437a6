// Finishes a list of segment offsets: the number of elements goes after the last segment.
#pragma no_twin // one thread does it all
#pragma reads ELEMENT_TOTAL
#pragma reads SEGMENTS // their number, if there are any slots
#pragma writes OFFSETS // one window of the list
#pragma writes SEGMENT_COUNT // bound with the first window
#pragma push window_first // the first position that OFFSETS holds
#pragma push window_end // the position after its last
#pragma option IMPLICIT_FIRST // a segment starts at offset 0, with a flag or without
#include "lib/piece.glsl"

void main() {
    uint segments = live_total() == 0u ? 0u : WORD(SEGMENTS, 0u);
    if (pc.window_first == 0u) {
        WORD(SEGMENT_COUNT, 0u) = segments;
        if (has(IMPLICIT_FIRST)) WORD(OFFSETS, 0u) = 0u;
    }
    if (segments >= pc.window_first && segments < pc.window_end) {
        WORD(OFFSETS, segments - pc.window_first) = WORD(ELEMENT_TOTAL, 0u);
    }
}
