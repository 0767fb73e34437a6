// Uses each thing that a node can state, and skips a set.
// Rebuild with: glslc --target-env=vulkan1.1 classify.comp -o classify.spv
#version 450
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 5) const bool INVERT = false;
layout(set = 0, binding = 3) readonly buffer Sums { uint sums[]; };
layout(set = 0, binding = 20) writeonly buffer Keep { uint keep[]; };
layout(set = 2, binding = 0) uniform Rule { uint divisor; };
layout(set = 2, binding = 1) buffer Tally { uint tally; };
layout(set = 2, binding = 2) buffer Unused { uint unused; };
layout(push_constant) uniform Push { uint width; uint remainder; };

bool passes(uint i) {
    return (sums[i] % divisor == remainder) != INVERT;
}

void main() {
    uint i = gl_GlobalInvocationID.y * width + gl_GlobalInvocationID.x;
    if (gl_GlobalInvocationID.x >= width || i >= keep.length()) return;
    keep[i] = uint(passes(i));
    atomicAdd(tally, 1);
}
