// tiles.comp for a CPU.
#include "prefix/before.serial.glsl"
#include "scan/segments.serial.glsl"

// The result for the element at `at`.
uint advance(inout uint sum, uint starts, uint at, uint element) {
    uint exclusive = carried(sum, starts, at);
    sum = combine(exclusive, encode(element));
    return decode(has(INCLUSIVE) ? sum : exclusive);
}

void main() {
    Tile tile = own_tile();
    if (is_dead(tile)) return;

    uint sum = DIRECT ? sum_of(0u, tile.start).value : sum_before(tile.index).value;
    uint last = tile.start + tile.len;
    for (uint at = tile.start; at < last;) {
        uint end = min(at + STRETCH, last), starts = starts_from(at, last);
        for (uint stop = end_of_quads(at, end & ~(TURN - 1u), ALIGNED(INPUT) && ALIGNED(OUTPUT)); at < stop;) {
            [[unroll]] for (uint row = 0u; row < TURN / 4u; row++, at += 4u) {
                uvec4 quad = IN_PLACE ? QUAD(OUTPUT, at / 4u) : QUAD(INPUT, at / 4u);
                [[unroll]] for (uint i = 0u; i < 4u; i++) quad[i] = advance(sum, starts, at + i, quad[i]);
                QUAD(OUTPUT, at / 4u) = quad;
            }
        }
        for (; at < end; at++) {
            WORD(OUTPUT, at) = advance(sum, starts, at, IN_PLACE ? WORD(OUTPUT, at) : WORD(INPUT, at));
        }
    }
    if (tile.last && IS_BOUND(TOTAL)) WORD(TOTAL, 0u) = decode(sum);
}
