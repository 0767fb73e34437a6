// Scans the tile sums in INPUT, one group of tiles for each workgroup: exclusive sums within the
// group go to OUTPUT, and the group's total to SUMS.
//
// Groups are so large that few totals remain, and whoever needs those adds them up.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "workgroup.glsl"

READS(INPUT)
WRITES(OUTPUT)
WRITES(SUMS)

void main() {
    uint each = div_ceil(pc.group_items, THREADS);
    uint base = gl_WorkGroupID.x * pc.group_items;
    uint first = base + thread * each;
    uint end = min(first + each, min(base + pc.group_items, pc.len));

    Sum owned = NOTHING;
    for (uint tile = first; tile < end; tile++) owned = join(owned, LOAD_SUM(INPUT, tile));
    Scanned owners = workgroup_scan(owned, NOTHING);
    Sum running = owners.before;
    for (uint tile = first; tile < end; tile++) {
        STORE_SUM(OUTPUT, tile, running);
        running = join(running, LOAD_SUM(INPUT, tile));
    }
    if (thread == 0u) STORE_SUM(SUMS, gl_WorkGroupID.x, owners.total);
}
