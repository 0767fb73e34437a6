// Numbers the next round of a loop that has no gate, while this one runs.
#pragma no_twin // one thread does it all
#pragma reads NOW
#pragma writes NEXT

void main() {
    WORD(NEXT, 0u) = WORD(NOW, 0u) + 1u;
}
