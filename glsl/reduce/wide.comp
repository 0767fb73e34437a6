// Adds integers of one or two words to a sum of three, which no view is long enough to overflow.
#pragma no_twin // a thread's loads are most of the work on any device
#pragma reads INPUT
#pragma updates TOTAL // zeros at first
#pragma constant uint WIDTH // words in an element
#pragma constant bool SIGNED
#include "lib/piece.glsl"

shared uint partial[3];

// Adds the uvec3 `sum` to three words. Each carry goes with the addition that caused it.
#define ADD_TO(low, middle, high, sum) { \
    uint carry = uint(atomicAdd(low, sum.x) > ~sum.x), next = sum.y + carry; \
    carry = uint(next < carry) + uint(next != 0u && atomicAdd(middle, next) > ~next); \
    if (sum.z + carry != 0u) atomicAdd(high, sum.z + carry); \
}

uvec3 plus(uvec3 sum, uint low, uint high) {
    uint carry, further, last;
    sum.x = uaddCarry(sum.x, low, carry);
    sum.y = uaddCarry(uaddCarry(sum.y, high, further), carry, last);
    return uvec3(sum.xy, sum.z + further + last - (SIGNED ? high >> 31 : 0u));
}

void main() {
    const uint LOADS = 8u;
    Tile tile = sized_tile(this_piece(), gl_WorkGroupID.x, pc.group_items);
    if (tile.len == 0u) return;
    if (gl_LocalInvocationIndex < 3u) partial[gl_LocalInvocationIndex] = 0u;
    barrier();

    uvec3 sum = uvec3(0u);
    for (uint first = gl_LocalInvocationIndex; first < tile.len; first += LOADS * THREADS) {
        // Clamped rather than guarded, so that the loads overlap.
        uvec2 elements[LOADS];
        [[unroll]] for (uint i = 0u; i < LOADS; i++) {
            uint at = (tile.start + min(first + i * THREADS, tile.len - 1u)) * WIDTH, low = WORD(INPUT, at);
            elements[i] = uvec2(low, WIDTH == 2u ? WORD(INPUT, at + 1u) : SIGNED ? uint(int(low) >> 31) : 0u);
        }
        [[unroll]] for (uint i = 0u; i < LOADS; i++) {
            if (first + i * THREADS < tile.len) sum = plus(sum, elements[i].x, elements[i].y);
        }
    }
    ADD_TO(partial[0], partial[1], partial[2], sum)
    barrier();
    sum = uvec3(partial[0], partial[1], partial[2]);
    if (gl_LocalInvocationIndex == 0u) ADD_TO(WORD(TOTAL, 0u), WORD(TOTAL, 1u), WORD(TOTAL, 2u), sum)
}
