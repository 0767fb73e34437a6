// The body that finds one splat's spot, depth and box of tiles.
vec3 from_eye = splat.position - camera.eye, seen = from_eye * camera.axes;
if (!(seen.z >= 0.2)) return;

// The covariance on the screen is that of `across` and `down`, which say how far the splat's three axes reach that way.
vec2 slope = clamp(seen.xy / seen.z, -1.3 * camera.half_size / camera.focal, 1.3 * camera.half_size / camera.focal);
vec3 across = camera.axes[0] - slope.x * camera.axes[2], down = camera.axes[1] - slope.y * camera.axes[2];
vec4 back = splat.rotation * vec4(-1.0, -1.0, -1.0, 1.0);
across = (across + 2.0 * cross(back.xyz, cross(back.xyz, across) + back.w * across)) * splat.scale * (camera.focal / seen.z);
down = (down + 2.0 * cross(back.xyz, cross(back.xyz, down) + back.w * down)) * splat.scale * (camera.focal / seen.z);
vec2 variance = vec2(dot(across, across), dot(down, down)) + 0.3;
// In this form the determinant loses nothing for a long, thin splat.
vec3 area = cross(across, down);
float determinant = dot(area, area) + 0.3 * (variance.x + variance.y) - 0.09;

// Alpha is below 1/255 beyond `reach`.
vec2 center = camera.half_size + camera.focal * seen.xy / seen.z;
vec2 reach = sqrt(variance * max(2.0 * log(255.0 * splat.opacity), 0.0));
vec2 first = max(ceil(center - reach - 0.5), 0.0), last = min(floor(center + reach - 0.5), 2.0 * camera.half_size - 1.0);
is_seen = all(lessThanEqual(first, last)) && splat.opacity >= 1.0 / 255.0 && determinant < 1e37;
if (!is_seen) return;

uvec2 corner = uvec2(first) / camera.tile_size, touched = uvec2(last) / camera.tile_size - corner + 1;
box = uvec2(corner.y * camera.tiles.x + corner.x, touched.y << 16 | touched.x);
depth = seen.z;
vec3 shape = vec3(sqrt(variance.y / determinant), dot(across, down) / variance.y, inversesqrt(variance.y));
spot = Spot(center, shape, color_towards(normalize(from_eye)), splat.opacity);
