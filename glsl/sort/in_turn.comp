// One digit's pass for a CPU, where each thread works through a tile alone and none waits. It runs
// twice: to count the tiles' digits, and once COUNTS has been scanned, to move the keys.
#pragma no_twin // only CPU drivers run it
#pragma reads KEYS
#pragma reads VALUES // unbound for the keys' indices
#pragma updates COUNTS // by segment, then by digit, then by tile
#pragma writes USED // the live words of COUNTS
#pragma writes SORTED_KEYS // unbound if nobody wants them
#pragma writes SORTED_VALUES
#pragma push pass
#pragma constant bool MOVES
#pragma constant bool HAS_VALUES
#include "sort/tiles.glsl"

void main() {
    measure_tiles();
    uint tile = pc.first + gl_GlobalInvocationID.x;
    if (!MOVES && tile == 0u) WORD(USED, 0u) = live_tiles * RADIX;
    if (tile >= live_tiles) return;
    Segment segment = segment_of(tile);
    uint first = segment.first_tile * RADIX, own = first + tile - segment.first_tile;
    uint stride = div_ceil(segment.end - segment.start, TILE), offset = MOVES ? segment.start - WORD(COUNTS, first) : 0u;

    uint places[RADIX];
    for (uint digit = 0u; digit < RADIX; digit++) places[digit] = MOVES ? offset + WORD(COUNTS, own + digit * stride) : 0u;
    for (uint at = start_of(segment, tile), end = min(at + TILE, segment.end); at < end; at++) {
        uvec2 key = LOAD_KEY(KEYS, at);
        uint target = places[digit_of(field_of(key), pc.pass)]++;
        if (MOVES && IS_BOUND(SORTED_KEYS)) STORE_KEY(SORTED_KEYS, target, key)
        if (MOVES && HAS_VALUES) WORD(SORTED_VALUES, target) = IS_BOUND(VALUES) ? WORD(VALUES, at) : at;
    }
    for (uint digit = 0u; !MOVES && digit < RADIX; digit++) WORD(COUNTS, own + digit * stride) = places[digit];
}
