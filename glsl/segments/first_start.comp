// Works out where later passes start, so that the flag of slot 0 makes no difference to them.
#pragma no_twin // one thread does it all
#pragma writes STARTS // what the segments' indices start from, and where the first flagged offset goes
#include "lib/piece.glsl"
#include "mask/bits.glsl"

void main() {
    uint flagged = this_piece().len > 0u ? min(flag_at(0u), 1u) : 0u;
    WORD(STARTS, 0u) = 0u - flagged;
    WORD(STARTS, 1u) = 1u - flagged;
}
