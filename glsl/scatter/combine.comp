// Combines a word of each element into the slot of TARGET that its index names, with an atomic.
//
// Atomics on one slot go one by one. So the elements that share the workgroup's first index are combined
// first, which bounds what it costs if nearly all have the same.
#pragma no_twin // it is loads and atomics alone
#pragma reads VALUES // unbound for the elements' own indices
#pragma shares TARGET
#pragma constant bool RESETS // the slots become 0 instead
#include "lib/operator.glsl"
#include "scatter/indices.glsl"

layout(binding = BINDING_TARGET) coherent buffer SignedTarget { int signed_target[]; };

shared uint crowd;

void combine_into(uint slot, uint word) {
    if (RESETS) {
        // Some validation layers would take atomicStore for a write, and the other atomics for reads that race with it.
        atomicAnd(WORD(TARGET, slot), 0u);
    } else if (ADDS) {
        atomicAdd(WORD(TARGET, slot), word);
    } else if (SCALAR == SCALAR_I32) {
        if (OPERATOR == OPERATOR_MIN) atomicMin(signed_target[TARGET_shift() + slot], int(word));
        if (OPERATOR == OPERATOR_MAX) atomicMax(signed_target[TARGET_shift() + slot], int(word));
    } else {
        if (OPERATOR == OPERATOR_MIN) atomicMin(WORD(TARGET, slot), word);
        if (OPERATOR == OPERATOR_MAX) atomicMax(WORD(TARGET, slot), word);
    }
}

void main() {
    if (!load_indices(1u)) return;
    uint words[WORDS], crowded = WORD(INDICES, gl_WorkGroupID.x * WORDS * THREADS), own = IDENTITY;
    [[unroll]] for (uint i = 0u; i < WORDS; i++) words[i] = IS_BOUND(VALUES) ? WORD(VALUES, clamped_word(i)) : pc.first + word_of(i);
    if (gl_LocalInvocationIndex == 0u) crowd = IDENTITY;
    [[unroll]] for (uint i = 0u; i < WORDS; i++) {
        if (indices[i] == crowded) {
            own = combine(own, encode(words[i]));
        } else if (indices[i] < slots) {
            combine_into(indices[i], words[i]);
        }
    }
    barrier();
    if (own != IDENTITY && ADDS) atomicAdd(crowd, own);
    if (own != IDENTITY && !ADDS) atomicMin(crowd, own);
    barrier();
    if (gl_LocalInvocationIndex == 0u && crowded < slots) combine_into(crowded, decode(crowd));
}
