// Paints an image's first texel white.
// Rebuild with: glslc paint.comp -o paint.spv
#version 450
layout(binding = 0, rgba8) writeonly uniform image2D target;

void main() {
    imageStore(target, ivec2(0), vec4(1));
}
