// Scans and reductions of one value for each thread. Every thread of the workgroup must call them.
#ifndef WORKGROUP_GLSL
#define WORKGROUP_GLSL
#include "lib/subgroup_scan.glsl"

struct Scanned {
    Sum before; // the threads before this one
    Sum total;  // all threads
    Sum shares; // the total of a second value
};

// Scans `mine` and adds up `share`, for the barriers of one. It ignores segments. Drivers would scan
// even a constant, so `has_share` says whether there is one.
Scanned workgroup_scan_values(uint mine, uint share, bool has_share) {
    barrier();
    uint in_subgroup = subgroup_exclusive(mine);
    share = has_share ? subgroup_inclusive(share) : IDENTITY;
    if (lane == lanes - 1u) put_pair(gl_SubgroupID, combine(in_subgroup, mine), share);
    barrier();
    uint before = IDENTITY, total = IDENTITY, shares = IDENTITY;
    for (uint other = 0u; other < gl_NumSubgroups; other++) {
        if (other == gl_SubgroupID) before = total;
        uvec2 theirs = get_pair(other);
        total = combine(total, theirs.x);
        shares = combine(shares, theirs.y);
    }
    return Scanned(Sum(combine(before, in_subgroup), false), Sum(total, false), Sum(shares, false));
}

Scanned workgroup_scan_values(uint mine, uint share) { return workgroup_scan_values(mine, share, true); }
Scanned workgroup_scan_values(uint mine) { return workgroup_scan_values(mine, IDENTITY, false); }

Sum get_sum(uint index) {
    uvec2 pair = get_pair(index);
    return Sum(pair.x, pair.y != 0u);
}

// No subgroup operation restarts at a flag, and shuffles are optional, so this doubles its
// reach through shared memory.
Sum workgroup_scan_segments(Sum mine, out Sum total) {
    for (uint reach = 1u;; reach *= 2u) {
        barrier();
        put_pair(thread, mine.value, uint(mine.restarts));
        barrier();
        if (reach >= THREADS) break;
        if (thread >= reach + hidden_zero) mine = join(get_sum(thread - reach), mine);
    }
    total = get_sum(THREADS - 1u);
    return thread == 0u ? NOTHING : get_sum(thread - 1u);
}

Sum workgroup_total(Sum mine) {
    barrier();
    uint value = mine.value, count = 0u;
    if (SEGMENTED) {
        // Only the threads from the last restart on count, and they may combine in any order.
        uvec4 restarts = subgroupBallot(mine.restarts);
        count = subgroupBallotBitCount(restarts);
        if (subgroupBallotInclusiveBitCount(restarts) != count) value = IDENTITY;
    }
    value = subgroup_inclusive(value);
    if (lane == lanes - 1u) put_pair(gl_SubgroupID, value, count);
    barrier();
    Sum total = NOTHING;
    for (uint other = 0u; other < gl_NumSubgroups; other++) total = join(total, get_sum(other));
    return total;
}

Scanned workgroup_scan(Sum mine, Sum share, bool has_share) {
    if (!SEGMENTED) return workgroup_scan_values(mine.value, share.value, has_share);
    Scanned scanned;
    scanned.before = workgroup_scan_segments(mine, scanned.total);
    scanned.shares = has_share ? workgroup_total(share) : NOTHING;
    return scanned;
}

#endif
