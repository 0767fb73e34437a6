// Expands a tile of a mask into offsets in OUTPUT, counted from START. The last tile writes TOTAL.
//
// An offset is the count before its word of the mask plus the bits below it, so the pass does
// little but write. A tile with a flag above 1 is summed from the flags' words, in INPUT.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "mask.glsl"
#include "store.glsl"

READS(INPUT)
READS(START)
WRITES(TOTAL)

void write_from_bits(Tile tile, uint own_bits, uint own_offset) {
    if (BLOCKED == 0u) {
        exchange[thread] = uvec2(own_bits, own_offset);
        barrier();
    }
    uint own_bit = uint(has(OPTION_INCLUSIVE));
    [[unroll]] for (uint row = 0u; row < ROWS; row++) {
        uint quad = quad_of(row);
        uvec2 word = BLOCKED != 0u ? uvec2(own_bits, own_offset) : exchange[quad / ROWS];
        uint first_bit = 4u * (BLOCKED != 0u ? row : quad % ROWS);
        uint offset = word.y + bitCount(word.x & ((1u << first_bit) - 1u));
        uvec4 set = uvec4(word.x >> first_bit) >> uvec4(0u, 1u, 2u, 3u) & 1u;
        store_quad(tile, row, offset + uvec4(0u, set.x, set.x + set.y, set.x + set.y + set.z) + set * own_bit);
    }
}

void main() {
    find_thread();
    Tile tile = this_tile();
    if (is_dead(tile)) return;

    uint start = has(OPTION_START) ? WORD(START, 0u) : 0u;
    Mask mask = read_mask(tile);
    uint first = tile.start + thread * THREAD_ELEMENTS;
    uint end = min(first + THREAD_ELEMENTS, tile.start + tile.len);
    uint owned = bitCount(mask.bits);
    if (mask.wide) {
        owned = 0u;
        for (uint at = first; at < end; at++) owned += WORD(INPUT, at);
    }

    uint total;
    uint offset = start + mask.before + workgroup_scan_values(owned, total);
    if (tile.last && thread == 0u && has(OPTION_TOTAL)) WORD(TOTAL, 0u) = start + mask.before + total;

    if (mask.wide) {
        for (uint at = first; at < end; at++) {
            WORD(OUTPUT, at) = offset;
            offset += WORD(INPUT, at);
        }
    } else {
        write_from_bits(tile, mask.bits, offset);
    }
}
