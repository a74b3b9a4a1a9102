// A strip that turns its face to the camera.
VARYING vec3 colour;
VARYING float across;

#ifdef VERTEX
layout(location = 0) in vec4 position_offset;
layout(location = 1) in vec3 own_colour;
layout(location = 2) in vec3 tangent;

void main() {
    vec3 point = (view * vec4(position_offset.xyz, 1.0)).xyz;
    vec3 side = cross(mat3(view) * tangent, point);
    // Where it would be thinner than the pixels, it gets fainter instead.
    float wanted = nearness * abs(position_offset.w);
    float width = max(wanted, 1.5 * pixel * length(point));
    colour = own_colour * wanted / width;
    across = sign(position_offset.w);
    gl_Position = projection * vec4(point + across * width * side / (length(side) + 1e-20), 1.0);
}
#else
void main() {
    float core = max(1.0 - across * across, 0.0);
    result = vec4(colour * (0.5 * core * core + 1.6 * pow(core, 10.0)), 0.0);
}
#endif
