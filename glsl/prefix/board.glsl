// The board: where the workgroups of one dispatch post their sums for each other.
//
// They form spans of THREADS, and the last of each span also posts the span's sum. What lies before a
// workgroup is then the earlier spans and the earlier workgroups of its own. Each thread reads one of
// either, and they are added in an order that timing has no say in, so float sums repeat.
//
// Vulkan does not promise that another workgroup makes progress. So after POLLS tries, a workgroup
// stands in for the one that it misses: it runs that one's part up to the post, and then starts over.
// The same code gives the same bits, so it does not matter who posts.
//
// Clearing the board would take another dispatch and a barrier. So it lasts from run to run, and
// posts carry a mark that flips with each. For that, every workgroup must come in every run, even
// one that has nothing else to do. An indirect dispatch gets a board of zeros.
#ifndef BOARD_GLSL
#define BOARD_GLSL
#extension GL_KHR_memory_scope_semantics : require
#include "lib/piece.glsl"
#include "lib/workgroup.glsl"

#pragma shares BOARD // unbound where there is one workgroup, or none is needed
#pragma constant bool DIRECT // no earlier pass has left sums
#pragma constant bool SHORT // tiles are half as long, for which this must come before lib/tile.glsl
#pragma constant bool TICKETS // see `BoardTuning`, as for the next two
#pragma constant uint POLLS
#pragma constant uint WITHHOLD

#define FILLED_ROWS (SHORT ? ROWS / 2u : ROWS)

// Each layer of workgroups has a cache line for its ticket, then slots of two words, the spans' last,
// and then the marks of each workgroup's last run. Two threads post, and each keeps its own.
#define SLOTS (gl_NumWorkGroups.x + gl_NumWorkGroups.x / THREADS)
#define TICKET WORD(BOARD, gl_WorkGroupID.y * (LINE_WORDS + 4u * SLOTS))
#define SLOT(index, half_) BOARD_words[first_slot + 2u * (index) + (half_)]
#define LAST_MARK SLOT(SLOTS + own_group, thread)

// Each half of a value lies under the mark, so relaxed atomics suffice.
const uint RESTARTS = 1u << 16;
const uint MARK = 1u << 17;
const uint NOBODY = ~0u;

bool has_board() { return DIRECT && IS_BOUND(BOARD); }
bool closes_span(uint group) { return group % THREADS == THREADS - 1u; }
uint slot_of_span(uint span) { return gl_NumWorkGroups.x + span; }

uint own_group;
uint first_slot;
uint last_mark;       // the last run's, in the first two threads
uint patience;        // polls before this workgroup stands in for another
uint stood_in_until;  // for WITHHOLD

shared uint shared_mark;
shared uint first_missing;

// Gives the workgroup's number. Call this before anything else, so that its loads overlap others.
uint sign_in() {
    // NVIDIA's cards fetch the push constants and then the descriptors, which lie beside the number of
    // workgroups. This loop never turns, but makes one subgroup ask for those first, which saves 0.15 us.
    if (DIRECT && gl_SubgroupID == 1u) {
        [[dont_unroll]] for (uint i = lane; i / 128u >= gl_NumWorkGroups.x; i /= 2u) shared_mark = i;
    }
    own_group = gl_WorkGroupID.x;
    if (TICKETS && has_board()) {
        if (thread == 0u) {
            pool[0] = atomicAdd(TICKET, 1u);
            if (pool[0] == gl_NumWorkGroups.x - 1u) atomicExchange(TICKET, 0u);
        }
        barrier();
        own_group = UNIFORM(pool[0]);
    }
    first_slot = BOARD_shift() + gl_WorkGroupID.y * (LINE_WORDS + 4u * SLOTS) + LINE_WORDS;
    last_mark = 0u;
    if (has_board() && thread < 2u) last_mark = LAST_MARK;
    patience = POLLS;
    stood_in_until = 0u;
    return own_group;
}

// With atomicStore, which would do as well, large inputs take up to 40% longer on an H100.
//
// Nothing is worked out from `last_mark` alone. Compilers would do that before the caller's loop, and
// so wait for its load before they start any other.
void post(uint slot, Sum sum) {
    uint half_ = sum.value >> (16u * (thread & 1u)) & 0xffffu;
    uint word = bitfieldInsert(MARK | (sum.restarts ? RESTARTS : 0u), half_, 0, 16) ^ last_mark;
    if (thread < 2u) {
        atomicExchange(SLOT(slot, thread), word);
        LAST_MARK = word & MARK;
    }
}

// What a workgroup that has no work does in place of `exchange`.
void sign_out() {
    if (!has_board()) return;
    post(own_group, NOTHING);
    if (closes_span(own_group)) post(slot_of_span(own_group / THREADS), NOTHING);
}

uvec2 read_slot(uint slot) {
    return uvec2(
        atomicLoad(SLOT(slot, 0u), gl_ScopeDevice, 0, gl_SemanticsRelaxed),
        atomicLoad(SLOT(slot, 1u), gl_ScopeDevice, 0, gl_SemanticsRelaxed)
    );
}

// Whether these halves are not yet what the workgroup `poster` owes.
bool is_owed(uvec2 halves, uint stale, uint poster) {
    bool is_withheld = WITHHOLD != 0u && poster >= stood_in_until && poster % max(WITHHOLD, 1u) == 0u;
    return ((halves.x ^ stale) & (halves.y ^ stale) & MARK) == 0u || is_withheld;
}

Sum posted_sum(uvec2 halves) { return Sum(halves.y << 16 | (halves.x & 0xffffu), (halves.x & RESTARTS) != 0u); }

// Adds up the first `spans`, and the workgroups before `group` in its own. Returns the first
// workgroup whose post is missing, or NOBODY.
uint collect(uint group, uint spans, out Sum sum) {
    barrier();
    if (thread == 0u) {
        shared_mark = last_mark;
        first_missing = NOBODY;
    }
    barrier();

    uint stale = shared_mark, neighbour = group - group % THREADS + thread, closer = thread * THREADS + THREADS - 1u;
    uvec2 near = uvec2(IDENTITY & 0xffffu, IDENTITY >> 16), far = near;
    bool lacks_near = neighbour < group, lacks_far = thread < spans;
    uint tries = 0u;
    [[dont_unroll]] do {
        // Polls slow down posts, so a slot is read no more once it has come.
        if (lacks_near) near = read_slot(neighbour);
        if (lacks_far) far = read_slot(slot_of_span(thread));
        lacks_near = lacks_near && is_owed(near, stale, neighbour);
        lacks_far = lacks_far && is_owed(far, stale, closer);
    } while ((lacks_near || lacks_far) && ++tries < patience);
    if (lacks_near || lacks_far) atomicMin(first_missing, lacks_far ? closer : neighbour);

    // Without segments, the order of the shares does not matter.
    sum = workgroup_total(SEGMENTED ? posted_sum(near) : join(posted_sum(far), posted_sum(near)));
    if (SEGMENTED && spans > 0u) sum = join(workgroup_total(posted_sum(far)), sum);
    return UNIFORM(first_missing);
}

// Posts `total`, the sum of `group`. If that is the workgroup's own, this returns true, and gives
// the sum before it if it `wants` that. Otherwise the caller must add up the `group` that this
// leaves, and call again. Every thread must call this, and all get the same answer.
bool exchange(inout uint group, Sum total, bool wants, out Sum before) {
    before = NOTHING;
    if (!has_board()) return true;
    bool is_own = group == own_group;
    post(group, total);

    // A span's sum goes first, or each span would wait for the one before.
    uint missing = NOBODY;
    bool closes = closes_span(group), reads = is_own && UNIFORM(uint(wants)) != 0u && group > 0u;
    [[dont_unroll]] while (closes || reads) {
        missing = collect(group, closes ? 0u : group / THREADS, before);
        if (missing != NOBODY || !closes) break;
        post(slot_of_span(group / THREADS), join(before, total));
        closes = false;
        reads = reads && group >= THREADS;
    }

    if (missing != NOBODY) {
        patience = 0u;
        group = missing;
        return false;
    }
    stood_in_until = max(stood_in_until, group + 1u);
    group = own_group;
    return is_own;
}

#endif
