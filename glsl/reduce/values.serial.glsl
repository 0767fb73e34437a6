// Adds up the shader's INPUT element by element.
#ifndef VALUES_SERIAL_GLSL
#define VALUES_SERIAL_GLSL
#include "lib/operator.glsl"
#include "lib/serial.glsl"

// Elements between two looks at the flags. Without segments there is no need to stop.
const uint STRETCH = SEGMENTED ? 32u : 1u << 30;

// Elements in one turn of a loop over quads. A turn has a cost of its own.
const uint TURN = 16u;

// What sum_of reads goes through these, which a shader may define to keep it.
#ifndef SEEN_QUAD
#define SEEN_QUAD(at, quad) quad
#define SEEN_WORD(at, word) word
#endif

// The shader defines this: the segment starts among up to 32 elements from `first`, as bits.
uint starts_from(uint first, uint end);

// A sum in the making. A float sum adds up each turn, then the turns, and only then adds those to
// what came before, so that small elements are not lost beside a large sum.
struct Running {
    uint before;
    uint turns;
    uint turn;
};

const bool ROUNDS = ADDS && FLOATS;

Running running_from(uint before) {
    return ROUNDS ? Running(before, IDENTITY, IDENTITY) : Running(IDENTITY, IDENTITY, before);
}

uint value_of(Running sum) {
    return ROUNDS ? combine(sum.before, combine(sum.turns, sum.turn)) : sum.turn;
}

bool starts_at(uint starts, uint at) {
    return SEGMENTED && (starts >> (at % 32u) & 1u) != 0u;
}

void add_element(inout Running sum, bool restarts, bool ends_turn, uint element) {
    sum.before = restarts ? IDENTITY : sum.before;
    sum.turns = restarts ? IDENTITY : sum.turns;
    sum.turn = combine(restarts ? IDENTITY : sum.turn, encode(element));
    if (ROUNDS && ends_turn) {
        sum.turns = combine(sum.turns, sum.turn);
        sum.turn = IDENTITY;
    }
}

// Both loops add in the same order, so a float sum does not depend on the alignment.
Sum sum_of(uint first, uint last) {
    Running sum = running_from(IDENTITY);
    uint all_starts = 0u;
    for (uint at = first; at < last;) {
        uint end = min(at + STRETCH, last), starts = starts_from(at, last);
        for (uint stop = end_of_quads(at, end & ~(TURN - 1u), ALIGNED(INPUT)); at < stop; at += TURN) {
            [[unroll]] for (uint row = 0u; row < TURN; row += 4u) {
                uvec4 quad = SEEN_QUAD(at + row, QUAD(INPUT, (at + row) / 4u));
                [[unroll]] for (uint i = 0u; i < 4u; i++) {
                    add_element(sum, starts_at(starts, at + row + i), row + i == TURN - 1u, quad[i]);
                }
            }
        }
        for (; at < end; at++) {
            add_element(sum, starts_at(starts, at), at % TURN == TURN - 1u, SEEN_WORD(at, WORD(INPUT, at)));
        }
        all_starts |= starts;
    }
    return Sum(value_of(sum), all_starts != 0u);
}

#endif
