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

// The key `index` of an array of words.
#define KEY_IN(words, index) uvec2(words[(index) * KEY_WORDS], KEY_WORDS == 2u ? words[(index) * KEY_WORDS + KEY_WORDS - 1u] : 0u)

#define STORE_KEY(NAME, index, key) { \
    WORD(NAME, (index) * KEY_WORDS) = key.x; \
    if (KEY_WORDS == 2u) WORD(NAME, (index) * KEY_WORDS + 1u) = key.y; \
}

bool is_below(uvec2 a, uvec2 b) {
    return KEY_WORDS == 1u || a.y == b.y ? a.x < b.x : a.y < b.y;
}

bool is_nan(uvec2 key) {
    if (KEY_WORDS == 1u) return KEY_FLOAT && key.x << 1 > 0xff000000u;
    return KEY_FLOAT && (key.y << 1 | uint(key.x != 0u)) > 0xffe00000u;
}

uint flip_for(bool descending) {
    return descending ? ~0u : 0u;
}

// For a key of one word that is not NaN. Negating a negative float's bits puts -0 where +0 goes.
uint rising(uint key) {
    uint negative = KEY_FLOAT ? uint(int(key) >> 31) : 0u;
    return (key ^ (negative | (KEY_SIGNED || KEY_FLOAT ? KEY_SIGN : 0u))) - negative;
}

// And back, which gives +0 for either zero.
uint key_from(uint order) {
    uint negative = KEY_FLOAT ? uint(int(~order) >> 31) : 0u;
    return (order + negative) ^ (negative | (KEY_SIGNED || KEY_FLOAT ? KEY_SIGN : 0u));
}

// An unsigned integer that orders as the key does.
uvec2 ordered(uvec2 key, bool descending) {
    if (KEY_WORDS == 1u) return uvec2(mix(rising(key.x) ^ flip_for(descending), ~0u, is_nan(key)), 0u);
    uvec2 negated = uvec2(0u - key.x, ~key.y + uint(key.x == 0u)), order = key ^ uvec2(0u, KEY_SIGNED || KEY_FLOAT ? KEY_SIGN : 0u);
    order = mix(order, negated, bvec2(KEY_FLOAT && key.y >= KEY_SIGN));
    return mix(order ^ flip_for(descending), uvec2(~0u), bvec2(is_nan(key)));
}

#endif
