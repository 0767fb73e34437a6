// scan.glsl for a CPU. The shader defines QUAD_TO_SCAN(at) and WORD_TO_SCAN(at), which give its elements.
#ifndef SCAN_SERIAL_GLSL
#define SCAN_SERIAL_GLSL
#include "reduce/values.serial.glsl"
#include "scan/weights.glsl"

// The result for the element at `at`.
uint advance(inout Running sum, uint starts, uint at, bool ends_turn, uint element) {
    bool restarts = starts_at(starts, at), leads = EMPTY != IDENTITY && pc.first + at == 0u;
    uint exclusive = restarts || leads ? EMPTY : value_of(sum);
    add_element(sum, restarts, ends_turn, element);
    return unless_weightless(decode(has(INCLUSIVE) ? value_of(sum) : exclusive), element);
}

void scan_from(Tile tile, Sum before) {
    Running sum = running_from(before.value);
    uint last = tile.start + tile.len;
    for (uint at = tile.start; at < last;) {
        uint end = min(at + STRETCH, last), starts = starts_from(at, last);
        for (uint stop = end_of_quads(at, end & ~(TURN - 1u), ALIGNED(INPUT) && ALIGNED(OUTPUT)); at < stop; at += TURN) {
            [[unroll]] for (uint row = 0u; row < TURN; row += 4u) {
                uvec4 quad = QUAD_TO_SCAN(at + row);
                [[unroll]] for (uint i = 0u; i < 4u; i++) {
                    quad[i] = advance(sum, starts, at + row + i, row + i == TURN - 1u, quad[i]);
                }
                QUAD(OUTPUT, (at + row) / 4u) = quad;
            }
        }
        for (; at < end; at++) {
            WORD(OUTPUT, at) = advance(sum, starts, at, at % TURN == TURN - 1u, WORD_TO_SCAN(at));
        }
    }
    if (tile.last && IS_BOUND(TOTAL)) WORD(TOTAL, 0u) = decode(unless_empty(value_of(sum), EMPTY));
    if (saw_bad_weight()) report_bad_weight();
}

#endif
