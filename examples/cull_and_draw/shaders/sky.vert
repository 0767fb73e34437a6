// One triangle over the whole viewport, with the direction of the ray through each corner.

layout(location = 0) out vec3 ray;

void main() {
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, 0.9, 1.0);
    vec4 point = inverse(camera.view_projection) * gl_Position;
    ray = point.xyz / point.w - camera.eye;
}
