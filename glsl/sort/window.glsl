// A workgroup's short segments: those that start in its window, which is at most half a tile. None is
// longer than a window, so a tile holds them all. Places here count from the window's start.
#ifndef WINDOW_GLSL
#define WINDOW_GLSL
#include "sort/rank.glsl"

#pragma reads MARKS
#pragma reads PLAN
#pragma reads WINDOWS // the numbers of those that have a segment which is not tiny
#pragma push keys // before any limit

const uint WINDOW_WORDS = TILE / 64u, MARK_WORDS = 2u * WINDOW_WORDS;

shared uint marks[MARK_WORDS], marks_before[MARK_WORDS];
shared uint first_mark, last_mark, next_mark;

// Finds the first place and the length of the segments in the window that starts at the key `start`.
uvec2 open_window(uint start) {
    if (thread == 0u) {
        first_mark = next_mark = ~0u;
        last_mark = 0u;
    }
    barrier();
    bool are_valid = WORD(PLAN, 0u) != ~0u;
    for (uint word = thread; word < MARK_WORDS; word += THREADS) {
        uint bits = are_valid && start / 32u + word <= pc.keys / 32u ? WORD(MARKS, start / 32u + word) : 0u;
        marks[word] = bits;
        if (bits != 0u && word >= WINDOW_WORDS) atomicMin(next_mark, word * 32u + findLSB(bits));
        if (bits != 0u && word < WINDOW_WORDS) {
            atomicMin(first_mark, word * 32u + findLSB(bits));
            atomicMax(last_mark, word * 32u + findMSB(bits));
        }
    }
    barrier();
    uint end = next_mark - last_mark <= WINDOW_WORDS * 32u ? next_mark : last_mark;
    return uvec2(first_mark, excess(end, first_mark));
}

void number_segments() {
    uvec2 carry = uvec2(0u);
    for (uint first = 0u; first < MARK_WORDS; first += THREADS) {
        uint word = first + thread, before = sums_before(uvec2(word < MARK_WORDS ? bitCount(marks[word]) : 0, 0u), carry).x;
        if (word < MARK_WORDS) marks_before[word] = before;
    }
    barrier();
}

uint number_of(uint place) {
    return marks_before[place / 32u] + bitCount(marks[place / 32u] << 31u - place % 32u) - 1u;
}

#endif
