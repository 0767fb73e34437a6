// Scans of one value for each thread of a subgroup. All of its threads must call them, and the
// second word for each thread in the pool must be free.
#ifndef SUBGROUP_SCAN_GLSL
#define SUBGROUP_SCAN_GLSL
#include "lib/operator.glsl"
#include "lib/pool.glsl"

// The value of the thread that is `back` lanes before this one, or IDENTITY. Shuffles are optional.
uint from_earlier_lane(uint value, uint back) {
    subgroup_barrier();
    pool[THREADS + thread] = value;
    subgroup_barrier();
    return lane >= back ? pool[THREADS + thread - back] : IDENTITY;
}

uint subgroup_exclusive(uint value) {
    if (!ADDS) {
        // Metal has no prefix minimum.
        for (uint reach = 1u; reach < lanes; reach *= 2u) value = min(value, from_earlier_lane(value, reach));
        return from_earlier_lane(value, 1u);
    }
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
