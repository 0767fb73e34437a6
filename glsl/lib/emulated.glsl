// For tests: subgroups of EMULATED_LANES threads, made of shared memory and barriers, since no CPU
// driver runs wide ones. Every thread of the workgroup must make each call.
#ifndef EMULATED_GLSL
#define EMULATED_GLSL

#define lanes min(EMULATED_LANES, THREADS)
#define lane (gl_LocalInvocationIndex % lanes)
#define gl_NumSubgroups (THREADS / lanes)
// Backwards, so that no shader can take one numbering for the other.
#define gl_SubgroupID (gl_NumSubgroups - 1u - gl_LocalInvocationIndex / lanes)

// A function cannot take a built-in one's name.
#define subgroupExclusiveAdd emulated_exclusive_add
#define subgroupBroadcastFirst emulated_broadcast_first
#define subgroupBallot emulated_ballot
#define subgroupBallotBitCount emulated_bit_count

shared uint emulated[THREADS];

// Returns where the subgroup's values start.
uint emulated_post(uint value) {
    barrier();
    emulated[gl_LocalInvocationIndex] = value;
    barrier();
    return gl_LocalInvocationIndex - lane;
}

uint subgroupExclusiveAdd(uint value) {
    uint first = emulated_post(value), sum = 0u;
    for (uint other = 0u; other < lane; other++) sum += emulated[first + other];
    return sum;
}

float subgroupExclusiveAdd(float value) {
    uint first = emulated_post(floatBitsToUint(value));
    float sum = 0.0;
    for (uint other = 0u; other < lane; other++) sum += uintBitsToFloat(emulated[first + other]);
    return sum;
}

uint subgroupBroadcastFirst(uint value) {
    return emulated[emulated_post(value)];
}

// The bits below `end`, of a ballot.
uvec4 emulated_below(uint end) {
    uvec4 counts = uvec4(clamp(ivec4(end) - ivec4(0, 32, 64, 96), 0, 32));
    return (uvec4(1u) << counts / 2u << (counts - counts / 2u)) - 1u;
}

uvec4 subgroupBallot(bool vote) {
    uint first = emulated_post(uint(vote));
    uvec4 bits = uvec4(0u);
    for (uint other = 0u; other < lanes; other++) {
        bits |= uvec4(equal(uvec4(other / 32u), uvec4(0u, 1u, 2u, 3u))) * (emulated[first + other] << other % 32u);
    }
    return bits;
}

uint subgroupBallotBitCount(uvec4 bits) {
    ivec4 counts = bitCount(bits & emulated_below(lanes));
    return counts.x + counts.y + counts.z + counts.w;
}

#define subgroupBallotExclusiveBitCount(bits) subgroupBallotBitCount((bits) & emulated_below(lane))
#define subgroupBallotInclusiveBitCount(bits) subgroupBallotBitCount((bits) & emulated_below(lane + 1u))

#endif
