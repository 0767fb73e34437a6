// Finds how many keys of each digit the segment's earlier tiles have, from what their workgroups
// publish in STATE. After POLLS tries it counts a missing tile itself, which it can, since no pass
// writes its input.
//
// Passes take turns with two pairs of statuses, so that nothing has to be cleared between them.
#ifndef SORT_LOOK_BACK_GLSL
#define SORT_LOOK_BACK_GLSL
#extension GL_KHR_memory_scope_semantics : require
#include "sort/rank.glsl"
#include "sort/tiles.glsl"

#pragma reads KEYS
#pragma shares STATE // a ticket for each pass, in a line of their own, and then the tiles' words
#pragma push pass
#pragma constant uint LOOKS // tiles that are read at once
#pragma constant uint POLLS
#pragma constant uint WITHHOLD // see `SortTuning::withhold`

// The status of a tile's own count. The next one is that of a count from the segment's start.
#define OWN_STATUS (pc.pass << 31)
const uint STATUS_STEP = 1u << 30;

// One past the nearest tile that some thread has given up on, or 0.
shared uint awaited;

void publish_own(uint tile, uint digit, uint count) {
    atomicExchange(WORD(STATE, STATE_AT(tile, digit)), OWN_STATUS | count);
}

void publish_before(uint tile, uint digit, uint before) {
    if (WITHHOLD == 0u || tile % 3u == 0u) atomicAdd(WORD(STATE, STATE_AT(tile, digit)), STATUS_STEP + before);
}

// Adds up the tiles before `end`, and leaves that at `first`, or after a tile that is missing.
void walk_back(uint digit, uint first, inout uint end, inout uint sum) {
    for (uint tries = 0u; end > first && tries < POLLS; tries++) {
        uint words[LOOKS];
        [[unroll]] for (uint look = 0u; look < LOOKS; look++) {
            uint tile = excess(end, look + 1u);
            words[look] = atomicLoad(WORD(STATE, STATE_AT(tile, digit)), gl_ScopeDevice, 0, gl_SemanticsRelaxed) ^ OWN_STATUS;
            if (WITHHOLD != 0u && tile % max(WITHHOLD, 1u) == 0u) words[look] = ~0u;
        }
        bool goes_on = true;
        [[unroll]] for (uint look = 0u; look < LOOKS; look++) {
            goes_on = goes_on && end > first && words[look] < 2u * STATUS_STEP;
            if (goes_on) {
                sum += words[look] % STATUS_STEP;
                end = words[look] >= STATUS_STEP ? first : end - 1u;
                tries = 0u;
            }
        }
    }
}

// Every thread of the workgroup must call this, once `counters` is free and `awaited` is 0.
uint look_back(Segment segment, uint tile, uint digit) {
    uint sum = 0u, end = digit < RADIX ? tile : segment.first_tile;
    for (;;) {
        walk_back(digit, segment.first_tile, end, sum);
        if (end > segment.first_tile) atomicMax(awaited, end);
        barrier();
        uint missing = awaited;
        if (missing == 0u) return sum;

        for (uint at = thread; at < RADIX; at += THREADS) counters[at] = 0u;
        barrier();
        if (thread == 0u) awaited = 0u;
        for (uint at = thread; at < tile_step; at += THREADS) {
            uvec2 key = LOAD_KEY(KEYS, start_of(segment, missing - 1u) + at);
            atomicAdd(counters[digit_of(field_of(key), pc.pass)], 1u);
        }
        barrier();
        if (end == missing) {
            sum += counters[digit];
            end--;
        }
    }
}

#endif
