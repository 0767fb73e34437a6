// offsets.comp for a CPU.
#include "mask/flags.serial.glsl"
#include "prefix/before.serial.glsl"

void main() {
    Tile tile = own_tile();
    if (is_dead(tile)) return;

    uint offset = DIRECT ? count_flags(0u, tile.start) : sum_before(tile.index).value;
    if (IS_BOUND(START)) offset += WORD(START, 0u);
    bool marked = SUMMED && !DIRECT && WORD(FLAGS, wide_mark_of(tile.index)) != 0u;
    uint own_bit = uint(has(INCLUSIVE));
    uint last = tile.start + tile.len;

    for (uint at = tile.start; at < last;) {
        Flags flags = read_flags(at, last);
        bool wide = marked || flags.wide;
        uint end = min(at + 32u, last);
        for (uint stop = end_of_quads(at, end, ALIGNED(OFFSETS) && !wide); at < stop; at += 4u) {
            uvec4 set = uvec4(flags.bits >> (at % 32u)) >> uvec4(0u, 1u, 2u, 3u) & 1u;
            uvec4 offsets = offset + uvec4(0u, set.x, set.x + set.y, set.x + set.y + set.z);
            QUAD(OFFSETS, at / 4u) = offsets + set * own_bit;
            offset = offsets.w + set.w;
        }
        for (; at < end; at++) {
            uint flag = SUMMED && wide ? WORD(FLAG_WORDS, at) : flags.bits >> (at % 32u) & 1u;
            WORD(OFFSETS, at) = offset + flag * own_bit;
            offset += flag;
        }
    }
    if (tile.last && IS_BOUND(TOTAL)) WORD(TOTAL, 0u) = offset;
}
