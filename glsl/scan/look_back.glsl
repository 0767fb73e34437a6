// Finds the sum before a tile from what other workgroups publish in STATE, which starts as zeros:
// it adds up earlier tiles' sums until it meets one that covers everything before it (Merrill and
// Garland, 2016).
//
// Vulkan does not promise that another workgroup makes progress. So after POLLS tries, the
// workgroup sums the missing tile itself (Smith, Levien and Owens, 2025).
#ifndef LOOK_BACK_GLSL
#define LOOK_BACK_GLSL
#extension GL_KHR_memory_scope_semantics : require
#include "scan/segments.glsl"

#pragma shares STATE
#pragma push state_tiles // the tiles that STATE has room for
#pragma constant uint POLLS
#pragma constant uint WITHHOLD // see `LookBackTuning::withhold`

// A tile has two words, each with half of the value under a status. Relaxed atomics then suffice:
// halves with the same status belong together.
const uint MISSING = 0u;
const uint OWN = 1u;      // the sum of this tile alone
const uint COMPLETE = 2u; // the sum back to the start of the view or of a segment

// The ticket has the first cache line to itself.
#define STATE_OF(index, half_) WORD(STATE, LINE_WORDS + (half_) * pc.state_tiles + (index))

void publish(uint index, Sum sum, bool complete) {
    if (thread >= 2u || (WITHHOLD != 0u && index % max(WITHHOLD, 1u) == 0u)) return;
    uint status = complete || sum.restarts ? COMPLETE : OWN;
    // With atomicStore, which would do as well, a scan takes 30% longer on an H200.
    atomicMax(STATE_OF(index, thread), status << 16 | (sum.value >> (16u * thread) & 0xffffu));
}

// The nearest tiles before some tile, up to the first that has not published just its own sum.
struct Run {
    uint len;  // tiles before that one
    uint ends; // that one's status, or OWN if none was in sight
    uint sum;  // of the run, and of that one if it is COMPLETE
};

// Thread t looks at the t-th tile before `end`.
Run look_once(uint end) {
    uint index = excess(end, thread + 1u);
    uint low = atomicLoad(STATE_OF(index, 0u), gl_ScopeDevice, 0, gl_SemanticsRelaxed);
    uint high = atomicLoad(STATE_OF(index, 1u), gl_ScopeDevice, 0, gl_SemanticsRelaxed);
    uint status = thread >= end ? COMPLETE : low >> 16 == high >> 16 ? low >> 16 : MISSING;
    uint value = thread >= end || status == MISSING ? IDENTITY : high << 16 | (low & 0xffffu);

    // Each subgroup says where its own run stops, as 4 * thread + status, so that the least is the nearest.
    const uint NO_STOP = THREADS * 4u + OWN;
    barrier();
    bool in_run = subgroupBallotExclusiveBitCount(subgroupBallot(status != OWN)) == 0u;
    value = subgroup_inclusive(in_run ? value : IDENTITY);
    if (in_run && (status != OWN || lane == lanes - 1u)) {
        put_pair(gl_SubgroupID, status == OWN ? NO_STOP : thread * 4u + status, value);
    }
    barrier();
    uint stop = NO_STOP, sum = IDENTITY;
    for (uint other = 0u; other < gl_NumSubgroups; other++) {
        uvec2 theirs = get_pair(other);
        if (stop == NO_STOP) sum = combine(sum, theirs.y);
        stop = min(stop, theirs.x);
    }
    return Run(stop / 4u, stop % 4u, sum);
}

// The sum before tile `end`. The whole workgroup takes each turn of the loop together.
// Integer operators commute, so the order of the sums does not matter.
uint look_back(uint end) {
    uint sum = IDENTITY;
    uint tries = 0u;
    while (end > 0u) {
        Run run = look_once(end);
        sum = combine(sum, run.sum);
        end = run.ends == COMPLETE ? 0u : excess(end, run.len);
        tries = run.len > 0u ? 1u : tries + 1u;
        if (run.ends == MISSING && tries >= POLLS) {
            Sum missing = sum_other_tile(end - 1u);
            sum = combine(sum, missing.value);
            end = missing.restarts ? 0u : excess(end, 1u);
            tries = 0u;
        }
    }
    return sum;
}

// The number of a tile, in the first thread. Tickets follow the order in which workgroups really
// get to work, whatever their ids.
uint take_ticket() {
    return thread == 0u ? atomicAdd(WORD(STATE, 0u), 1u) : 0u;
}

// Every thread of the workgroup must call this.
Tile tile_of_ticket(uint ticket) {
    barrier();
    if (thread == 0u) pool[0] = ticket;
    barrier();
    return tile_of(this_piece(), pool[0]);
}

#endif
