// The board: where the workgroups of one small dispatch post their sums for each other.
//
// Clearing it would take another dispatch and a barrier, as long as all the rest. So it lasts from
// run to run, and each post flips the mark of its slot. All marks are alike between runs, because
// every workgroup posts exactly once in each, even one that has nothing else to do.
//
// Vulkan does not promise that another workgroup makes progress. So `collect` gives up after POLLS
// tries, and the caller then reads the earlier tiles itself, as it does where there is no board.
#ifndef BOARD_GLSL
#define BOARD_GLSL
#extension GL_KHR_memory_scope_semantics : require
#include "lib/piece.glsl"
#include "lib/workgroup.glsl"

#pragma shares BOARD // unbound where there is none
#pragma constant bool DIRECT // no earlier pass has left sums
#pragma constant uint POLLS
#pragma number BOARD_SLOTS 4 // the most that one thread reads

// A slot is two words, each with half of the value under the mark, so relaxed atomics suffice.
// Each layer of workgroups has slots of its own.
#define SLOT(index, half_) WORD(BOARD, (gl_WorkGroupID.y * 2u + (half_)) * gl_NumWorkGroups.x + (index))
const uint RESTARTS = 1u << 16;
const uint MARK = 1u << 17;

bool has_board() {
    return DIRECT && IS_BOUND(BOARD);
}

// This run's mark, in the first thread.
uint own_mark;

// Says whether the workgroup, which starts at `tile`, has work. If so, it must `post` once.
// Call this first, so that the mark's load overlaps others.
bool sign_in(Tile tile) {
    bool posts = has_board() && thread == 0u;
    own_mark = posts ? ~SLOT(gl_WorkGroupID.x, 0u) & MARK : 0u;
    if (!is_dead(tile)) return true;
    // No other workgroup reads this slot. The plain stores also show validation layers that BOARD
    // is written: some take an atomic store for a read.
    if (posts) {
        SLOT(gl_WorkGroupID.x, 0u) = own_mark;
        SLOT(gl_WorkGroupID.x, 1u) = own_mark;
    }
    return false;
}

void post(Sum sum) {
    if (!has_board() || thread != 0u) return;
    uint low = own_mark | (sum.restarts ? RESTARTS : 0u) | (sum.value & 0xffffu);
    atomicStore(SLOT(gl_WorkGroupID.x, 0u), low, gl_ScopeDevice, 0, gl_SemanticsRelaxed);
    atomicStore(SLOT(gl_WorkGroupID.x, 1u), own_mark | sum.value >> 16, gl_ScopeDevice, 0, gl_SemanticsRelaxed);
}

// Joins the slots from `first` up to `end`, if they all have the mark.
bool read_slots(uint mark, uint first, uint end, out Sum sum) {
    uvec2 halves[BOARD_SLOTS];
    [[unroll]] for (uint i = 0u; i < BOARD_SLOTS; i++) {
        halves[i] = uvec2(mark | (IDENTITY & 0xffffu), mark | IDENTITY >> 16);
        if (first + i < end) {
            halves[i].x = atomicLoad(SLOT(first + i, 0u), gl_ScopeDevice, 0, gl_SemanticsRelaxed);
            halves[i].y = atomicLoad(SLOT(first + i, 1u), gl_ScopeDevice, 0, gl_SemanticsRelaxed);
        }
    }
    sum = NOTHING;
    uint stale = 0u;
    [[unroll]] for (uint i = 0u; i < BOARD_SLOTS; i++) {
        stale |= (halves[i].x ^ mark) | (halves[i].y ^ mark);
        sum = join(sum, Sum(halves[i].y << 16 | (halves[i].x & 0xffffu), (halves[i].x & RESTARTS) != 0u));
    }
    return (stale & MARK) == 0u;
}

// Gives the sum of all earlier workgroups' posts, unless one is missing. Every thread of the
// workgroup must call this, and all get the same answer.
bool collect(out Sum before) {
    before = NOTHING;
    if (gl_WorkGroupID.x == 0u) return true;
    if (!has_board()) return false;

    barrier();
    if (thread == 0u) put_pair(0u, own_mark, 0u);
    barrier();
    uint mark = pool[0];
    uint each = div_ceil(gl_WorkGroupID.x, THREADS);
    uint first = thread * each, end = min(first + each, gl_WorkGroupID.x);
    Sum share = NOTHING;
    bool arrived = first >= end;
    for (uint tries = 0u; tries < POLLS && !arrived; tries++) arrived = read_slots(mark, first, end, share);
    if (!arrived) atomicOr(pool[1], 1u);
    barrier();
    bool complete = pool[1] == 0u;
    before = workgroup_total(share);
    return complete;
}

#endif
