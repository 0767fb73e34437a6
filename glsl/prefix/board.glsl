// The board: where the workgroups of one dispatch post their sums for each other.
//
// They form spans of SPAN, and the last of each span also posts the span's sum. What lies before a
// workgroup is then the earlier spans and the earlier workgroups of its own. It reads all of those
// at once, and adds them in an order that timing has no say in, so float sums repeat.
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
#pragma constant bool TICKETS // see `BoardTuning`, as for the next two
#pragma constant uint POLLS
#pragma constant uint WITHHOLD
#pragma number BOARD_SLOTS 2 // that a thread reads of the workgroups', and of the spans'

const uint SPAN = THREADS * BOARD_SLOTS;

// Each layer of workgroups has a cache line for its ticket, and then three rows of words: the
// halves of each slot, and the mark of each workgroup's last run. The spans' slots come last.
#define SLOTS (gl_NumWorkGroups.x + gl_NumWorkGroups.x / SPAN)
#define TICKET_AT (gl_WorkGroupID.y * (LINE_WORDS + 3u * SLOTS))
#define SLOT(index, row) WORD(BOARD, TICKET_AT + LINE_WORDS + (row) * SLOTS + (index))

// Each half of a value lies under the mark, so relaxed atomics suffice.
const uint RESTARTS = 1u << 16;
const uint MARK = 1u << 17;
const uint NOBODY = ~0u;

bool has_board() { return DIRECT && IS_BOUND(BOARD); }
bool closes_span(uint group) { return group % SPAN == SPAN - 1u; }
uint slot_of_span(uint span) { return gl_NumWorkGroups.x + span; }

uint own_group;
uint own_mark;        // this run's, in the first thread
uint patience;        // polls before this workgroup stands in for another
uint stood_in_until;  // for WITHHOLD

shared uint shared_mark;
shared uint first_missing;

// Gives the workgroup's number. Call this first, so that the mark's load overlaps others.
uint sign_in() {
    own_group = gl_WorkGroupID.x;
    if (TICKETS && has_board()) {
        if (thread == 0u) {
            pool[0] = atomicAdd(WORD(BOARD, TICKET_AT), 1u);
            if (pool[0] == gl_NumWorkGroups.x - 1u) atomicExchange(WORD(BOARD, TICKET_AT), 0u);
        }
        barrier();
        own_group = pool[0];
    }
    own_mark = has_board() && thread == 0u ? ~SLOT(own_group, 2u) & MARK : 0u;
    patience = POLLS;
    stood_in_until = 0u;
    return own_group;
}

// With atomicStore, which would do as well, large inputs take up to 40% longer on an H100.
void post(uint slot, Sum sum) {
    if (thread != 0u) return;
    atomicExchange(SLOT(slot, 0u), own_mark | (sum.restarts ? RESTARTS : 0u) | (sum.value & 0xffffu));
    atomicExchange(SLOT(slot, 1u), own_mark | sum.value >> 16);
}

// What a workgroup that has no work does in place of `exchange`.
void sign_out() {
    if (!has_board() || thread != 0u) return;
    SLOT(own_group, 2u) = own_mark;
    post(own_group, NOTHING);
    if (closes_span(own_group)) post(slot_of_span(own_group / SPAN), NOTHING);
}

// This thread's share of `count` slots from `first` on. The nth is posted by the workgroup
// `poster + nth * stride`, and `missing` is lowered to those that have not done so.
Sum read_slots(uint first, uint count, uint poster, uint stride, uint mark, inout uint missing) {
    uvec2 halves[BOARD_SLOTS];
    uint nths[BOARD_SLOTS];
    [[unroll]] for (uint i = 0u; i < BOARD_SLOTS; i++) {
        nths[i] = SEGMENTED ? thread * BOARD_SLOTS + i : i * THREADS + thread;
        halves[i] = uvec2(mark | (IDENTITY & 0xffffu), mark | IDENTITY >> 16);
        if (nths[i] < count) {
            halves[i].x = atomicLoad(SLOT(first + nths[i], 0u), gl_ScopeDevice, 0, gl_SemanticsRelaxed);
            halves[i].y = atomicLoad(SLOT(first + nths[i], 1u), gl_ScopeDevice, 0, gl_SemanticsRelaxed);
        }
    }
    Sum sum = NOTHING;
    [[unroll]] for (uint i = 0u; i < BOARD_SLOTS; i++) {
        uint group = poster + nths[i] * stride;
        bool is_stale = (((halves[i].x ^ mark) | (halves[i].y ^ mark)) & MARK) != 0u;
        if (WITHHOLD != 0u && nths[i] < count && group >= stood_in_until && group % max(WITHHOLD, 1u) == 0u) is_stale = true;
        if (is_stale) missing = min(missing, group);
        sum = join(sum, Sum(halves[i].y << 16 | (halves[i].x & 0xffffu), (halves[i].x & RESTARTS) != 0u));
    }
    return sum;
}

// Adds up the first `spans`, and the workgroups before `group` in its own. Returns the first
// workgroup whose post is missing, or NOBODY.
uint collect(uint group, uint spans, out Sum sum) {
    barrier();
    if (thread == 0u) {
        shared_mark = own_mark;
        first_missing = NOBODY;
    }
    barrier();

    uint mark = shared_mark, first = group - group % SPAN, missing, tries = 0u;
    Sum near, far = NOTHING;
    [[dont_unroll]] do {
        missing = NOBODY;
        if (spans > 0u) far = read_slots(slot_of_span(0u), spans, SPAN - 1u, SPAN, mark, missing);
        near = read_slots(first, group - first, first, 1u, mark, missing);
    } while (missing != NOBODY && ++tries < patience);
    if (missing != NOBODY) atomicMin(first_missing, missing);

    // Without segments, the order of the shares does not matter.
    sum = workgroup_total(SEGMENTED ? near : join(far, near));
    if (SEGMENTED && spans > 0u) sum = join(workgroup_total(far), sum);
    return first_missing;
}

// Posts `total`, the sum of `group`. If that is the workgroup's own, this returns true, and gives
// the sum before it if it `wants` that. Otherwise the caller must add up the `group` that this
// leaves, and call again. Every thread must call this, and all get the same answer.
bool exchange(inout uint group, Sum total, bool wants, out Sum before) {
    before = NOTHING;
    if (!has_board()) return true;
    bool is_own = group == own_group;
    post(group, total);
    if (thread == 0u) SLOT(own_group, 2u) = own_mark;

    // A span's sum goes first, or each span would wait for the one before.
    uint missing = NOBODY;
    bool closes = closes_span(group), reads = is_own && wants && group > 0u;
    [[dont_unroll]] while (closes || reads) {
        missing = collect(group, closes ? 0u : group / SPAN, before);
        if (missing != NOBODY || !closes) break;
        post(slot_of_span(group / SPAN), join(before, total));
        closes = false;
        reads = reads && group >= SPAN;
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
