// Decides whether a round runs. Once the loop has ended, every indirect command of its bodies is empty.
#pragma no_twin // it is a few words, but for once
#pragma reads CONDITION
#pragma updates TABLE // the words below, and then the commands
#pragma push words
#pragma option ENDS_AT_ZERO
#pragma number GOING 0
#pragma number STARTED 1 // rounds
#pragma number INDEX 2 // of the round that runs
#pragma number COMMANDS 3

void main() {
    bool was_going = WORD(TABLE, GOING) != 0u, ends = (WORD(CONDITION, 0u) == 0u) == has(ENDS_AT_ZERO);
    groupMemoryBarrier();
    barrier();
    if (!was_going) return;
    if (ends) {
        for (uint at = COMMANDS + gl_LocalInvocationIndex; at < pc.words; at += THREADS) WORD(TABLE, at) = 0u;
    }
    if (gl_LocalInvocationIndex != 0u) return;
    uint started = WORD(TABLE, STARTED);
    WORD(TABLE, GOING) = uint(!ends);
    WORD(TABLE, STARTED) = started + uint(!ends);
    WORD(TABLE, INDEX) = started;
}
