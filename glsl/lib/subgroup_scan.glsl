// Scans of one value for each thread of a subgroup. Every thread of the workgroup must call them,
// and the second word for each thread in the pool must be free.
#ifndef SUBGROUP_SCAN_GLSL
#define SUBGROUP_SCAN_GLSL
#include "lib/operator.glsl"
#include "lib/pool.glsl"

// A loop around scans sets this to a 0 that a compiler cannot tell. It would otherwise keep each test of
// a thread's number in a register, and run out of them on AMD's GPUs.
uint hidden_zero = 0u;

// As a function this makes scans 1.7 times slower on NVIDIA's driver 580, even those that never call it.
#define FROM_EARLIER_LANE(back) (back + hidden_zero <= lane ? pool[THREADS + thread - back] : IDENTITY)

// Metal has no prefix minimum, and shuffles are optional. The barriers are the workgroup's,
// since a subgroup's slowed that driver's scans as much.
uint subgroup_exclusive_min(uint value) {
    barrier();
    pool[THREADS + thread] = value;
    barrier();
    // Each takes the least of up to 8 lanes before it, and then those of every eighth.
    uint least = IDENTITY;
    [[unroll]] for (uint back = 1u; back <= 8u; back++) least = min(least, FROM_EARLIER_LANE(back));
    barrier();
    pool[THREADS + thread] = least;
    barrier();
    for (uint back = 8u; back < lanes; back += 8u) least = min(least, FROM_EARLIER_LANE(back));
    return least;
}

uint subgroup_exclusive(uint value) {
    if (!ADDS) return subgroup_exclusive_min(value);
    if (!FLOATS) return subgroupExclusiveAdd(value);
    // The driver's sum starts from +0, which would make a sum of negative zeros positive.
    uint sum = floatBitsToUint(subgroupExclusiveAdd(uintBitsToFloat(value)));
    return subgroupBallotExclusiveBitCount(subgroupBallot(value != IDENTITY)) == 0u ? IDENTITY : sum;
}

// In the last lane this is the subgroup's total.
//
// No shader here uses a subgroup reduction, such as subgroupAdd. NVIDIA's driver 580 sometimes
// guards the REDUX instruction that it becomes with the wrong predicate, which skips it. A test in
// src/graph/builtin.rs keeps them out.
uint subgroup_inclusive(uint value) {
    return combine(subgroup_exclusive(value), value);
}

#endif
