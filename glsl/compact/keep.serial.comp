// keep.comp for a CPU.
#include "compact/landing.glsl"
#include "mask/flags.serial.glsl"
#include "prefix/before.serial.glsl"

void main() {
    Tile tile = own_tile();
    if (is_dead(tile)) return;

    uint start = start_position();
    uint before = DIRECT ? count_flags(0u, tile.start) : sum_before(tile.index).value;
    Landing landing = landing_of(start, before, tile.len);
    uint rank = 0u, end = tile.start + tile.len;
    for (uint first = tile.start; first < end; first += 32u) {
        for (uint bits = read_flags(first, end).bits; bits != 0u; bits &= bits - 1u, rank++) {
            uint index = rank - landing.begin;
            if (index >= landing.count) continue;
            [[unroll]] for (uint word = 0u; word < WORDS; word++) {
                WORD(OUTPUT, (landing.target + index) * WORDS + word) = fetch(first + findLSB(bits), word);
            }
        }
    }
    if (tile.last) write_counts(start, before + rank);
}
