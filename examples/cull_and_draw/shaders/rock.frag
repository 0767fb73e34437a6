// Flat facets, lit by the sun, the planet and the rest of the ring.

layout(location = 0) in vec3 from_eye;
layout(location = 1) flat in vec3 albedo;

layout(location = 0) out vec4 pixel;

void main() {
    vec3 normal = normalize(cross(dFdy(from_eye), dFdx(from_eye)));
    vec3 at = camera.eye + from_eye;
    if (camera.is_map != 0) {
        pixel = exposed(albedo * 2.0);
        return;
    }

    float sun = sunshine(at);
    vec3 light = SUNLIGHT * max(dot(normal, SUN), 0.0) * sun + STARLIGHT * (2.0 + normal.y);
    light += vec3(0.15, 0.4, 0.6) * max(-dot(normal, normalize(at)), 0.0) / dot(at, at);
    light += vec3(0.05, 0.025, 0.02) * (1.0 - normal.y) * sun;
    // Far rocks fade into the dust.
    light = mix(light, SUNLIGHT * 0.4 * sun + STARLIGHT, 0.8 * smoothstep(0.7, 3.5, length(from_eye)));
    pixel = exposed(albedo * light);
}
