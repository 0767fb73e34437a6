// Says how many rounds have run.
#pragma no_twin // one thread does it all
#pragma reads STARTED // unbound if all have
#pragma writes ROUNDS
#pragma writes SWAPPED // a length for the copies back: all if the number is odd, and otherwise none
#pragma push bound_rounds

void main() {
    uint rounds = IS_BOUND(STARTED) ? WORD(STARTED, 0u) : pc.bound_rounds;
    if (IS_BOUND(ROUNDS)) WORD(ROUNDS, 0u) = rounds;
    WORD(SWAPPED, 0u) = 0u - rounds % 2u;
}
