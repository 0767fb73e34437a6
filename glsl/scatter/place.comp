// Copies each element to the slot of TARGET that its index names. Consecutive threads move consecutive words.
#pragma no_twin // it is loads and stores alone
#pragma reads VALUES
#pragma reads OWNERS // if bound, the one element that may write each slot
#pragma writes TARGET
#pragma constant uint WIDTH // words in an element
#include "scatter/indices.glsl"

void main() {
    if (!load_indices(WIDTH)) return;
    uint words[WORDS];
    [[unroll]] for (uint i = 0u; i < WORDS; i++) words[i] = WORD(VALUES, clamped_word(i));
    if (IS_BOUND(OWNERS)) {
        [[unroll]] for (uint i = 0u; i < WORDS; i++) {
            if (WORD(OWNERS, min(indices[i], slots - 1u)) != pc.first + clamped_word(i) / WIDTH) indices[i] = ~0u;
        }
    }
    [[unroll]] for (uint i = 0u; i < WORDS; i++) {
        if (indices[i] < slots) WORD(TARGET, indices[i] * WIDTH + clamped_word(i) % WIDTH) = words[i];
    }
}
