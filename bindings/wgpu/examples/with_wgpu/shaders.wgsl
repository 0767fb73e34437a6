@group(0) @binding(0) var<storage, read_write> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> flags: array<u32>;

@compute @workgroup_size(64)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    let key = (id.x + 1) * 2654435761;
    keys[id.x] = key;
    flags[id.x] = u32(key % 3 == 0);
}

override side: u32;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) key: u32,
}

// The nth instance colours the nth pixel with its key.
@vertex
fn place(@builtin(instance_index) nth: u32, @location(0) key: u32) -> Point {
    let at = (vec2f(vec2u(nth % side, nth / side)) + 0.5) / f32(side) * 2 - 1;
    return Point(vec4f(at.x, -at.y, 0, 1), key);
}

@fragment
fn paint(point: Point) -> @location(0) u32 {
    return point.key;
}
