#version 450
// Adds a sampled texel and a loaded one to a third, and stores the negated sum in a fourth.
layout(local_size_x = 1) in;
layout(binding = 0) uniform texture2D sampled;
layout(binding = 1) uniform sampler filtering;
layout(binding = 2, r32f) readonly uniform image2D loaded;
layout(binding = 3, r32f) uniform image2D updated;
layout(binding = 4, r32f) writeonly uniform image2D stored;

void main() {
    vec4 sum = textureLod(sampler2D(sampled, filtering), vec2(0.5), 0.0) + imageLoad(loaded, ivec2(0));
    sum += imageLoad(updated, ivec2(0));
    imageStore(updated, ivec2(0), sum);
    imageStore(stored, ivec2(0), -sum);
}
