// The frame of a filter that moves the rows it keeps. A row's first result is its flag.
void main() {
    if (!$sign_in(this_piece().len, pc.group_items)) {
        if ($writes_count()) COUNT_WORD = 0u;
        return;
    }
    prepare();
    uint loaded[ROWS][LOADS], results[ROWS][RESULTS], kept;
    [[dont_unroll]] do {
        base = $tile_start, live = $tile_len, kept = 0u;
        if (ROWS > 4 && $is_whole()) {
            // Summed in this order, the addresses differ by constants, and take fewer registers.
            [[unroll]] for (uint nth = 0u; nth < ROWS; nth++) load(base + $place(0u) + nth * $LANES, loaded[nth]);
        } else {
            [[unroll]] for (uint nth = 0u; nth < ROWS; nth++) load(base + min($place(nth), live - 1u), loaded[nth]);
        }
        // Past the end, a thread repeats the last row, which it does not keep.
#define COMPUTE(nth) compute(base + min($place(nth), live - 1u), loaded[nth], results[nth]); kept |= results[nth][0] << nth;
        COMPUTE_EACH
        kept = bitfieldExtract(kept, 0, int($own_rows));
    } while (!$exchange_counts(kept));

    if ($writes_count()) COUNT_WORD = $kept_in_all;
    [[unroll]] for (uint nth = 0u; nth < ROWS; nth++) {
        bool keeps = (kept >> nth & 1u) != 0u;
        uint position = $claim(keeps);
        if (keeps) store(position, results[nth]);
    }
    flush();
}
