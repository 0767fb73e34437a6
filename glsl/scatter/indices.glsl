// The words that a thread scatters, and their elements' indices.
#ifndef INDICES_GLSL
#define INDICES_GLSL
#include "lib/piece.glsl"

#pragma reads INDICES
#pragma reads LIVE_SLOTS // the target's GPU-side length, if bound
#pragma push slots // before any limit
#pragma constant uint WORDS // for each thread

uint slots, live_words;
// ~0u past the live words.
uint indices[WORDS];

uint word_of(uint i) {
    return (gl_WorkGroupID.x * WORDS + i) * THREADS + gl_LocalInvocationIndex;
}

// Clamped rather than guarded, so that loads overlap.
uint clamped_word(uint i) {
    return min(word_of(i), live_words - 1u);
}

// Says whether the workgroup has anything to do, where an element has `width` words.
bool load_indices(uint width) {
    slots = IS_BOUND(LIVE_SLOTS) ? min(pc.slots, WORD(LIVE_SLOTS, 0u)) : pc.slots;
    live_words = this_piece().len * width;
    if (slots == 0u || gl_WorkGroupID.x * WORDS * THREADS >= live_words) return false;
    [[unroll]] for (uint i = 0u; i < WORDS; i++) indices[i] = WORD(INDICES, clamped_word(i) / width) | 0u - uint(word_of(i) >= live_words);
    return true;
}

#endif
