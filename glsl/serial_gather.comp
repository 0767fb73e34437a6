// gather.comp for a CPU.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "landing.glsl"
#include "serial_flags.glsl"
#include "serial_prefix.glsl"

void main() {
    Tile tile = own_tile();
    if (is_dead(tile)) return;

    uint start = start_position();
    uint before = DIRECT != 0u ? count_flags(0u, tile.start) : sum_before(tile.index).value;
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
