// All but the rocks: stars, the planet, and the ring's dust.

layout(location = 0) in vec3 ray;

layout(location = 0) out vec4 pixel;

// Smooth, from 0 to 1.
float noise(vec3 p) {
    uvec3 cell = uvec3(ivec3(floor(p)));
    vec3 t = smoothstep(0.0, 1.0, fract(p));
    float sum = 0.0;
    for (uint i = 0; i < 8; i++) {
        uvec3 corner = uvec3(i, i >> 1, i >> 2) & 1u;
        vec3 weight = mix(1.0 - t, t, vec3(corner));
        sum += random(cell + corner).x * weight.x * weight.y * weight.z;
    }
    return sum;
}

float clouds(vec3 p) {
    return noise(p) * 0.54 + noise(p * 2.3) * 0.3 + noise(p * 5.1) * 0.16;
}

// The ring's colour and density.
vec4 dust(float radius) {
    float at = clamp((radius - INNER_RADIUS) / (OUTER_RADIUS - INNER_RADIUS), 0.0, 0.9999) * (BANDS.length() - 1);
    float grooves = 0.8 + 0.12 * sin(radius * 97.0) + 0.08 * sin(radius * 233.0);
    return mix(BANDS[int(at)], BANDS[int(at) + 1], fract(at)) * vec4(1.0, 1.0, 1.0, grooves);
}

vec3 space(vec3 direction) {
    vec3 grid = direction * 110.0;
    vec3 star = random(uvec3(ivec3(floor(grid))));
    float glint = smoothstep(0.17, 0.0, distance(fract(grid), 0.2 + 0.6 * star)) * pow(fract(star.x * 91.0), 9.0);
    float nebula = clouds(direction * 3.5 + 4.0);
    vec3 light = mix(vec3(0.002, 0.004, 0.014), vec3(0.022, 0.010, 0.045), smoothstep(0.4, 0.9, nebula));
    light += vec3(0.5, 0.16, 0.1) * pow(dot(direction, SUN) * 0.5 + 0.5, 44.0) * (0.5 + nebula);
    return light + mix(vec3(2.0, 2.6, 4.0), vec3(4.0, 3.0, 2.0), star.y) * glint;
}

vec3 planet(vec3 normal, vec3 direction) {
    float latitude = normal.y + 0.09 * clouds(normal * vec3(4.0, 11.0, 4.0));
    float belt = clouds(vec3(normal.xz * 0.5, latitude * 11.0));
    vec3 albedo = mix(vec3(0.015, 0.10, 0.26), vec3(0.08, 0.42, 0.52), smoothstep(0.25, 0.52, belt));
    albedo = mix(albedo, vec3(0.72, 0.82, 0.76), smoothstep(0.5, 0.78, belt));

    float to_ring = -normal.y / SUN.y;
    float ring_shadow = to_ring > 0.0 ? dust(length(normal + SUN * to_ring)).a : 0.0;
    float day = pow(max(dot(normal, SUN) + 0.08, 0.0), 1.2) * (1.0 - 0.92 * ring_shadow);
    float haze = pow(1.0 + dot(normal, direction), 3.0) * smoothstep(-0.45, 0.6, dot(normal, SUN));
    return albedo * (SUNLIGHT * day + STARLIGHT * 0.9) + vec3(0.35, 0.8, 1.5) * haze;
}

void main() {
    vec3 direction = normalize(ray);
    float miss = closest_approach(camera.eye, direction);
    float covered = clamp((1.0 - miss) / fwidth(miss) + 0.5, 0.0, 1.0);
    float to_planet = -dot(camera.eye, direction) - sqrt(max(1.0 - miss * miss, 0.0));
    vec3 normal = normalize(camera.eye + direction * to_planet);
    vec4 surface = camera.view_projection * vec4(normal, 1.0);
    gl_FragDepth = miss < 1.0 ? surface.z / surface.w : 1.0;

    vec3 light = camera.is_map != 0 ? vec3(0.002, 0.003, 0.008) : space(direction);
    light += vec3(0.25, 0.6, 1.2) * exp(min(1.0 - miss, 0.0) * 45.0) * smoothstep(-0.45, 0.7, dot(normal, SUN));
    if (covered > 0.0) light = mix(light, planet(normal, direction), covered);

    float to_ring = -camera.eye.y / direction.y;
    if (to_ring > 0.0) {
        vec3 at = camera.eye + direction * to_ring;
        vec4 ring = dust(length(at));
        // Near the camera there is little dust between the rocks.
        float opacity = ring.a * mix(0.0, 0.95, smoothstep(0.4, 2.4, to_ring)) * (to_ring < to_planet ? 1.0 : 1.0 - covered);
        vec3 lit = camera.is_map != 0 ? vec3(0.045, 0.055, 0.08) : ring.rgb * (SUNLIGHT * 0.4 * sunshine(at) + STARLIGHT);
        light = mix(light, lit, opacity);
    }
    pixel = exposed(light);
}
