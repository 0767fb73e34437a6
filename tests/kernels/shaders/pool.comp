// Rebuild with: glslangValidator -V -g0 pool.comp -o pool.spv
#version 450
layout(local_size_x = 1) in;
struct Particle { vec3 position; vec3 velocity; float life; };
layout(binding = 0) buffer Pool { Particle pool[]; };
layout(binding = 1) uniform Frame { float weights[4]; layout(row_major) mat2x3 turn; vec4 unused; };
layout(push_constant) uniform Push { mat4 view; uint unread; };

void main() {
    uint at = gl_GlobalInvocationID.x;
    if (at < pool.length()) pool[at].life = (view * vec4(weights[at % 4u], turn[1])).w;
}
