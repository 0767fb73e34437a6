// Copies the elements of SOURCE that INDICES names to OUTPUT. Consecutive threads move consecutive
// words, and all of a thread's loads are issued before its first store.
#pragma no_twin // it is loads and stores alone
#pragma reads INDICES
#pragma reads SOURCE // one window of it
#pragma reads LIVE_SOURCE // the GPU-side length of all, if bound
#pragma reads START // if bound, outputs before this position are left alone
#pragma writes OUTPUT
#pragma push window_first
#pragma push window_len
#pragma push source_len // before any limit. The first window writes zeros for the indices beyond.
#pragma constant uint WIDTH // words in an element
#pragma constant uint WORDS // that a thread moves
#include "lib/piece.glsl"

void main() {
    uint end = this_piece().len * WIDTH, first = gl_WorkGroupID.x * THREADS * WORDS + gl_LocalInvocationIndex;
    uint begin = IS_BOUND(START) ? min(excess(WORD(START, 0u), pc.first), pc.len) * WIDTH : 0u;
    if (first >= end) return;

    uint live = IS_BOUND(LIVE_SOURCE) ? min(pc.source_len, WORD(LIVE_SOURCE, 0u)) : pc.source_len;

    // Clamped rather than guarded, so that the loads overlap.
    uint indices[WORDS], words[WORDS];
    [[unroll]] for (uint i = 0u; i < WORDS; i++) {
        indices[i] = WORD(INDICES, min(first + i * THREADS, end - 1u) / WIDTH);
        words[i] = 0u;
    }
    if (IS_BOUND(SOURCE)) {
        [[unroll]] for (uint i = 0u; i < WORDS; i++) {
            words[i] = WORD(SOURCE, min(indices[i] - pc.window_first, pc.window_len - 1u) * WIDTH + (first + i * THREADS) % WIDTH);
        }
    }
    [[unroll]] for (uint i = 0u; i < WORDS; i++) {
        uint at = first + i * THREADS;
        bool is_own = indices[i] < live ? indices[i] - pc.window_first < pc.window_len : pc.window_first == 0u;
        if (at >= begin && at < end && is_own) WORD(OUTPUT, at) = indices[i] < live ? words[i] : 0u;
    }
}
