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
#pragma updates STATE // a ticket for each pass, in a line of their own, and then the tiles' words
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
    atomicStore(WORD(STATE, STATE_AT(tile, digit)), OWN_STATUS | count, gl_ScopeDevice, 0, gl_SemanticsRelaxed);
}

// A thread's way back for one digit: it has added up the tiles from `end` on, and may have looked at the next.
struct Walk {
    uint digit;
    uint first; // the segment's first tile
    uint end;
    uint sum;
};

uint seen[LOOKS];

Walk walk_from(Segment segment, uint tile, uint digit) {
    return Walk(digit, segment.first_tile, digit < RADIX ? tile : segment.first_tile, 0u);
}

// Other work can come between this and `advance`, while the loads are under way.
void look(Walk walk) {
    if (walk.end == walk.first) return;
    [[unroll]] for (uint back = 0u; back < LOOKS; back++) {
        seen[back] = atomicLoad(WORD(STATE, STATE_AT(excess(walk.end, back + 1u), walk.digit)), gl_ScopeDevice, 0, gl_SemanticsRelaxed);
    }
}

// Says whether it got any further.
bool advance(inout Walk walk) {
    uint before = walk.end;
    bool goes_on = true;
    [[unroll]] for (uint back = 0u; back < LOOKS; back++) {
        uint word = WITHHOLD != 0u && (walk.end - 1u) % max(WITHHOLD, 1u) == 0u ? ~0u : seen[back] ^ OWN_STATUS;
        goes_on = all(bvec3(goes_on, walk.end > walk.first, word < 2u * STATUS_STEP));
        walk.sum += goes_on ? word % STATUS_STEP : 0u;
        walk.end = mix(walk.end, mix(walk.end - 1u, walk.first, word >= STATUS_STEP), goes_on);
    }
    return walk.end < before;
}

// Ends the walk, and publishes the count up to this tile's end. Every thread of the workgroup must call it,
// once `counters` is free and `awaited` is 0.
uint look_back(Segment segment, uint tile, Walk walk) {
    bool is_published = walk.digit >= RADIX || (WITHHOLD != 0u && tile % 3u != 0u);
    for (;;) {
        for (uint tries = 0u; walk.end > walk.first && tries < POLLS; tries = advance(walk) ? 0u : tries + 1u) look(walk);
        if (walk.end > walk.first) {
            atomicMax(awaited, walk.end);
        } else if (!is_published) {
            atomicAdd(WORD(STATE, STATE_AT(tile, walk.digit)), STATUS_STEP + walk.sum);
            is_published = true;
        }
        barrier();
        uint missing = awaited;
        if (missing == 0u) return walk.sum;

        for (uint at = thread; at < RADIX; at += THREADS) counters[at] = 0u;
        barrier();
        if (thread == 0u) awaited = 0u;
        for (uint at = thread; at < tile_step; at += THREADS) {
            uvec2 key = LOAD_KEY(KEYS, start_of(segment, missing - 1u) + at);
            if (!is_dropped(key)) atomicAdd(counters[digit_of(field_of(key), pc.pass)], 1u);
        }
        barrier();
        if (walk.end == missing) {
            walk.sum += counters[walk.digit];
            walk.end--;
        }
    }
}

#endif
