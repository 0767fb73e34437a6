// Scans and reductions of one value for each thread. Every thread of the workgroup must call them.
#ifndef WORKGROUP_GLSL
#define WORKGROUP_GLSL
#include "operator.glsl"
#include "subgroup.glsl"

shared uvec2 exchange[THREADS];

// No subgroup operation restarts at a flag, and shuffles are optional, so this doubles its
// reach through shared memory.
Sum workgroup_scan_segments(Sum mine, out Sum total) {
    exchange[thread] = uvec2(mine.value, mine.restarts);
    barrier();
    [[unroll]] for (uint reach = 1u; reach < THREADS; reach *= 2u) {
        uvec2 earlier = exchange[excess(thread, reach)];
        barrier();
        if (thread >= reach) mine = join(Sum(earlier.x, earlier.y != 0u), mine);
        exchange[thread] = uvec2(mine.value, mine.restarts);
        barrier();
    }
    uvec2 all = exchange[THREADS - 1u];
    uvec2 before = exchange[excess(thread, 1u)];
    barrier();
    total = Sum(all.x, all.y != 0u);
    return thread == 0u ? NOTHING : Sum(before.x, before.y != 0u);
}

uint workgroup_scan_values(uint mine, out uint total) {
    uint in_subgroup = subgroup_exclusive(mine);
    if (lane == lanes - 1u) exchange[gl_SubgroupID].x = combine(in_subgroup, mine);
    barrier();
    uint before = IDENTITY;
    total = IDENTITY;
    for (uint other = 0u; other < gl_NumSubgroups; other++) {
        if (other == gl_SubgroupID) before = total;
        total = combine(total, exchange[other].x);
    }
    barrier();
    return combine(before, in_subgroup);
}

// Returns the sum of the threads before this one.
Sum workgroup_scan(Sum mine, out Sum total) {
    if (SEGMENTED != 0u) return workgroup_scan_segments(mine, total);
    total.restarts = false;
    return Sum(workgroup_scan_values(mine.value, total.value), false);
}

Sum workgroup_total(Sum mine) {
    Sum total;
    workgroup_scan(mine, total);
    return total;
}

// Two integer sums for the barriers of one.
uvec2 workgroup_add(uvec2 mine) {
    uvec2 in_subgroup = subgroupAdd(mine);
    if (lane == 0u) exchange[gl_SubgroupID] = in_subgroup;
    barrier();
    uvec2 total = uvec2(0u);
    for (uint other = 0u; other < gl_NumSubgroups; other++) total += exchange[other];
    barrier();
    return total;
}

uint workgroup_min(uint mine) {
    uint in_subgroup = subgroupMin(mine);
    if (lane == 0u) exchange[gl_SubgroupID].x = in_subgroup;
    barrier();
    uint least = ~0u;
    for (uint other = 0u; other < gl_NumSubgroups; other++) least = min(least, exchange[other].x);
    barrier();
    return least;
}

#endif
