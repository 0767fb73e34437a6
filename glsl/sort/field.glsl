// A key's field: the bits that it is sorted by, as an unsigned integer whose bytes are its digits.
#ifndef FIELD_GLSL
#define FIELD_GLSL
#include "lib/key.glsl"

#pragma push low_bit // below the key's width
#pragma push low_mask // of the field's first word
#pragma push high_mask
#pragma push passes // digits in the field
#pragma option DESCENDING
#pragma number RADIX 256

uvec2 field_of(uvec2 key) {
    uvec2 order = ordered(key, has(DESCENDING));
    if (KEY_SIGNED || KEY_FLOAT) return order;
    if (KEY_WORDS == 1u) return uvec2(order.x >> pc.low_bit & pc.low_mask, 0u);
    uint within = pc.low_bit % 32u;
    if (pc.low_bit >= 32u) order = uvec2(order.y, 0u);
    return uvec2(order.x >> within | order.y << 1 << (31u - within), order.y >> within) & uvec2(pc.low_mask, pc.high_mask);
}

uint digit_of(uvec2 field, uint pass) {
    return (KEY_WORDS == 1u || pass < 4u ? field.x : field.y) >> pass % 4u * 8u & 0xffu;
}

#endif
