// One workgroup computes one tile of rows.
void main() {
    uint group = gl_WorkGroupID.x;
    base = (has(REVERSE) ? gl_NumWorkGroups.x - 1u - group : group) * TILE;
    live = min(excess(this_piece().len, base), TILE);
    if (live == 0u) return;
    prepare();
#if CONSECUTIVE
    // A CPU gains nothing from loads in flight, and would pay for compiling each row.
    for (uint nth = 0u; nth < ROWS && place_of(nth) < live; nth++) {
        uint loaded[LOADS], results[RESULTS];
        load(row_of(nth), loaded);
        compute(row_of(nth), loaded, results);
        store(nth, results);
    }
#else
    // All loads come before the first store, to keep enough of them in flight. Past the end, a
    // thread repeats the last row, which never gets to memory.
    uint loaded[ROWS][LOADS], results[ROWS][RESULTS];
    if (live == TILE) {
        [[unroll]] for (uint nth = 0u; nth < ROWS; nth++) load(row_of(nth), loaded[nth]);
    } else {
        [[unroll]] for (uint nth = 0u; nth < ROWS; nth++) load(base + min(place_of(nth), live - 1u), loaded[nth]);
    }
    // Written out, because Mesa unrolls no loop that holds another.
#define COMPUTE(nth) compute(row_of(nth), loaded[nth], results[nth]);
    COMPUTE_EACH
    [[unroll]] for (uint nth = 0u; nth < ROWS; nth++) store(nth, results[nth]);
#endif
    flush();
}
