#version 450
// Each target becomes its source times FACTOR, plus three terms that each arrive in another way.
layout(local_size_x = 4) in;
layout(constant_id = 3) const float FACTOR = 1.0;
layout(push_constant) uniform Pushed { uint fixed_term; uint changing_term; };
layout(set = 0, binding = 0) readonly buffer Sources { uint sources[]; };
layout(set = 0, binding = 1) writeonly buffer Targets { uint targets[]; };
layout(set = 1, binding = 2) uniform Settings { uint uniform_term; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    targets[i] = uint(sources[i] * FACTOR) + fixed_term + changing_term + uniform_term;
}
