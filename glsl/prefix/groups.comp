// Scans the tile sums, one group of tiles for each workgroup.
//
// Groups are so large that few totals remain, and whoever needs those adds them up.
#pragma no_twin // there are few sums, and each thread takes many
#pragma reads TILE_SUMS
#pragma writes TILE_PREFIXES // exclusive sums within the group
#pragma writes GROUP_SUMS
#include "lib/workgroup.glsl"

void main() {
    uint each = div_ceil(pc.group_items, THREADS);
    uint base = gl_WorkGroupID.x * pc.group_items;
    uint first = base + thread * each;
    uint end = min(first + each, min(base + pc.group_items, pc.len));

    Sum owned = NOTHING;
    for (uint tile = first; tile < end; tile++) owned = join(owned, LOAD_SUM(TILE_SUMS, tile));
    Scanned owners = workgroup_scan(owned, NOTHING, false);
    // A thread's own sums are added first, so that small floats are not lost beside a large one.
    Sum running = NOTHING;
    for (uint tile = first; tile < end; tile++) {
        Sum before = join(owners.before, running);
        STORE_SUM(TILE_PREFIXES, tile, before);
        running = join(running, LOAD_SUM(TILE_SUMS, tile));
    }
    if (thread == 0u) STORE_SUM(GROUP_SUMS, gl_WorkGroupID.x, owners.total);
}
