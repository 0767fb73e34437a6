#version 450
layout(push_constant) uniform Camera { ivec2 camera; int screen; };
// Of this instance: a Sprite's corner and side, and its number.
layout(location = 0) in ivec3 sprite;
layout(location = 1) in uint id;
layout(location = 0) flat out uint colour;

void main() {
    ivec2 at = sprite.xy - camera + sprite.z * ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(2.0 * vec2(at) / screen - 1.0, 0.0, 1.0);
    colour = id + 1;
}
