// Copies the elements of SOURCE that INDICES names to OUTPUT. Consecutive threads move consecutive
// words, and all of a thread's loads are issued before its first store.
#pragma no_twin // it is loads and stores alone
#pragma reads INDICES
#pragma reads SOURCE // one window of it
#pragma reads START // if bound, outputs before this position are left alone
#pragma writes OUTPUT
#pragma push window_first
#pragma push window_len
#pragma constant uint WIDTH // words in an element
#pragma constant uint WORDS // that a thread moves
#include "lib/piece.glsl"

void main() {
    uint end = this_piece().len * WIDTH, first = gl_WorkGroupID.x * THREADS * WORDS + gl_LocalInvocationIndex;
    uint begin = IS_BOUND(START) ? min(excess(WORD(START, 0u), pc.first), pc.len) * WIDTH : 0u;
    if (first >= end) return;

    // Clamped rather than guarded, so that the loads overlap.
    uint indices[WORDS], words[WORDS];
    [[unroll]] for (uint i = 0u; i < WORDS; i++) {
        indices[i] = WORD(INDICES, min(first + i * THREADS, end - 1u) / WIDTH) - pc.window_first;
    }
    [[unroll]] for (uint i = 0u; i < WORDS; i++) {
        words[i] = WORD(SOURCE, min(indices[i], pc.window_len - 1u) * WIDTH + (first + i * THREADS) % WIDTH);
    }
    [[unroll]] for (uint i = 0u; i < WORDS; i++) {
        uint at = first + i * THREADS;
        if (at >= begin && at < end && indices[i] < pc.window_len) WORD(OUTPUT, at) = words[i];
    }
}
