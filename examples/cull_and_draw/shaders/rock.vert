// Dents, squashes and turns the unit sphere. None of that takes it outside the bounding sphere.

layout(location = 0) in vec3 corner;
layout(location = 1) in vec4 sphere;
layout(location = 2) in vec3 color;
layout(location = 3) in uint seed;

layout(location = 0) out vec3 from_eye;
layout(location = 1) flat out vec3 albedo;

void main() {
    vec3 shape = corner * mix(0.74, 1.0, random(uvec3(seed, gl_VertexIndex, 0)).x);
    shape *= mix(vec3(0.9, 0.6, 0.5), vec3(1.0), random(uvec3(seed, 0, 1)));
    vec4 turn = normalize(vec4(random(uvec3(seed, 0, 2)) - 0.5, 0.3));
    shape += 2.0 * cross(turn.xyz, cross(turn.xyz, shape) + turn.w * shape);

    // From so far away, rocks of their true size would fall between the pixels.
    vec3 position = sphere.xyz + shape * sphere.w * (camera.is_map != 0 ? 2.5 : 1.0);
    from_eye = position - camera.eye;
    albedo = color;
    gl_Position = camera.view_projection * vec4(position, 1.0);
}
