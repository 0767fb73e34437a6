// Turns a tile of a mask into offsets.
//
// An offset is the count before its word of the mask plus the bits below it, so the pass does
// little but write. A tile with a flag above 1 is summed from the flags' words.
#pragma reads FLAG_WORDS // the caller's, with SUMMED
#pragma reads START // if bound, it is added to every result
#pragma writes OFFSETS
#pragma writes TOTAL // if bound, the last tile writes it
#pragma option INCLUSIVE // each offset includes its own flag
#define POOL_WORDS 4u
#include "mask/mask.glsl"
#include "lib/store.glsl"

TILE_STORER(OFFSETS)

void write_from_bits(Tile tile, uint own_bits, uint own_offset) {
    barrier();
    put_pair(thread, own_bits, own_offset);
    barrier();
    uint counted = 4u * nth_of_owner() + uint(has(INCLUSIVE)); // bits, in a quad's first offset
    uvec4 quads[ROWS];
    [[unroll]] for (uint row = 0u; row < ROWS; row++) {
        uvec2 word = get_pair(owner_of(row));
        quads[row].x = word.y + bitCount(word.x & ((1u << counted) - 1u));
        [[unroll]] for (uint i = 0u; i < 3u; i++) quads[row][i + 1u] = quads[row][i] + uint((word.x & 1u << i << counted) != 0u);
    }
    store_OFFSETS(tile, false, quads);
}

void main() {
    uint group = sign_in();
    Tile tile = tile_of(this_piece(), group);
    if (is_dead(tile)) {
        sign_out();
        return;
    }
    uint start = IS_BOUND(START) ? WORD(START, 0u) : 0u, first, end;
    Mask mask;
    [[dont_unroll]] for (;; tile = tile_of(this_piece(), group)) {
        mask = read_mask(tile);
        first = tile.start + thread * THREAD_ELEMENTS;
        end = min(first + THREAD_ELEMENTS, tile.start + tile.len);
        if (mask.wide) {
            uint owned = 0u;
            for (uint at = first; at < end; at++) owned += WORD(FLAG_WORDS, at);
            Scanned owners = workgroup_scan_values(owned);
            mask.rank = owners.before.value;
            mask.count = owners.total.value;
        }
        if (place(group, mask)) break;
    }
    if (tile.last && thread == 0u && IS_BOUND(TOTAL)) WORD(TOTAL, 0u) = start + mask.before + mask.count;

    uint offset = start + mask.before + mask.rank;
    if (mask.wide) {
        for (uint at = first; at < end; at++) {
            WORD(OFFSETS, at) = offset;
            offset += WORD(FLAG_WORDS, at);
        }
    } else {
        write_from_bits(tile, mask.bits, offset);
    }
}
