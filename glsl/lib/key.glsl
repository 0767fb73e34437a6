// The order of keys: numeric, with -0 equal to +0, and all NaNs equal and last in both directions.
//
// A key is a uvec2, low word first. One of 32 bits has a second word of 0.
#ifndef KEY_GLSL
#define KEY_GLSL

#pragma constant uint KEY_WORDS
#pragma constant bool KEY_SIGNED // a signed integer
#pragma constant bool KEY_FLOAT

const uint KEY_SIGN = 0x80000000u;

#define LOAD_KEY(NAME, index) \
    uvec2(WORD(NAME, (index) * KEY_WORDS), KEY_WORDS == 2u ? WORD(NAME, (index) * KEY_WORDS + 1u) : 0u)

bool is_below(uvec2 a, uvec2 b) {
    return KEY_WORDS == 1u || a.y == b.y ? a.x < b.x : a.y < b.y;
}

bool is_nan(uvec2 key) {
    if (KEY_WORDS == 1u) return KEY_FLOAT && key.x << 1 > 0xff000000u;
    return KEY_FLOAT && (key.y << 1 | uint(key.x != 0u)) > 0xffe00000u;
}

// An unsigned integer that orders as the key does.
uvec2 ordered(uvec2 key, bool descending) {
    uint flip = descending ? ~0u : 0u, sign = KEY_SIGNED || KEY_FLOAT ? KEY_SIGN : 0u;
    // Negating a negative float's bits puts -0 where +0 goes.
    if (KEY_WORDS == 1u) {
        uint rising = KEY_FLOAT && key.x >= KEY_SIGN ? 0u - key.x : key.x ^ sign;
        return uvec2(is_nan(key) ? ~0u : rising ^ flip, 0u);
    }
    uvec2 rising = KEY_FLOAT && key.y >= KEY_SIGN ? uvec2(0u - key.x, ~key.y + uint(key.x == 0u)) : key ^ uvec2(0u, sign);
    return is_nan(key) ? uvec2(~0u) : rising ^ flip;
}

// Whether `unordered` would give another key in place of this one, of 32 bits.
bool shares_its_order(uint key) {
    return KEY_FLOAT && (key == KEY_SIGN || is_nan(uvec2(key, 0u)));
}

uint unordered(uint order, bool descending) {
    uint rising = order ^ (descending ? ~0u : 0u);
    return KEY_FLOAT && rising < KEY_SIGN ? 0u - rising : rising ^ (KEY_SIGNED || KEY_FLOAT ? KEY_SIGN : 0u);
}

#endif
