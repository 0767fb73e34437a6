// What all four shaders start with, after the ring's shape from scene.rs.

layout(push_constant) uniform Camera {
    mat4 view_projection;
    vec3 eye;
    uint is_map;
} camera;

const vec3 SUN = normalize(vec3(-0.9, 0.34, -0.06));
const vec3 SUNLIGHT = vec3(3.0, 2.5, 1.9);
const vec3 STARLIGHT = vec3(0.018, 0.026, 0.055);

// Three numbers from 0 to 1.
vec3 random(uvec3 v) {
    for (int i = 0; i < 2; i++) {
        v = v * 0x9e3779b1u + v.yzx * 0x85ebca6bu + v.zxy * 0x27d4eb2fu + uvec3(1, 2, 3);
        v ^= v >> 15;
    }
    return vec3(v >> 8) / 16777216.0;
}

// How close a ray gets to the planet's centre.
float closest_approach(vec3 from, vec3 direction) {
    return length(from + direction * max(-dot(from, direction), 0.0));
}

// 0 in the planet's shadow.
float sunshine(vec3 at) {
    return smoothstep(0.96, 1.04, closest_approach(at, SUN));
}

vec4 exposed(vec3 light) {
    return vec4(1.0 - exp(-light), 1.0);
}
