// Rebuild with: glslc scale.comp -o scale.spv
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Values { float values[]; };
layout(push_constant) uniform Push { float factor; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < values.length()) values[i] *= factor;
}
