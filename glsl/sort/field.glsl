// A key's field: the bits that it is sorted by, as an unsigned integer whose bytes are its digits.
#ifndef FIELD_GLSL
#define FIELD_GLSL
#include "lib/key.glsl"

#pragma push low_bit // below the key's width
#pragma push low_mask // of the field's first word
#pragma push high_mask
#pragma push passes // digits in the field
#pragma push last_id // with IDS, any greater key counts as one above this
#pragma option DESCENDING
#pragma constant bool IDS
#pragma number RADIX 256

uvec2 field_of(uvec2 key) {
    uvec2 order = ordered(key, has(DESCENDING));
    if (IDS) return uvec2(min(key.x, pc.last_id + 1u), 0u);
    if (KEY_SIGNED || KEY_FLOAT) return order;
    if (KEY_WORDS == 1u) return uvec2(order.x >> pc.low_bit & pc.low_mask, 0u);
    uint within = pc.low_bit % 32u;
    if (pc.low_bit >= 32u) order = uvec2(order.y, 0u);
    return uvec2(order.x >> within | order.y << 1 << (31u - within), order.y >> within) & uvec2(pc.low_mask, pc.high_mask);
}

// Ids of one digit are sorted in one pass, which leaves out those that are too great.
bool is_dropped(uvec2 key) {
    return IDS && pc.passes == 1u && key.x > pc.last_id;
}

uint digit_of(uvec2 field, uint pass) {
    return (KEY_WORDS == 1u || pass < 4u ? field.x : field.y) >> pass % 4u * 8u & 0xffu;
}

#endif
