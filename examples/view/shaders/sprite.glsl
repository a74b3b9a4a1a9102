uniform float size;
uniform float brightness;
flat VARYING vec3 colour;

#ifdef VERTEX
layout(location = 0) in vec4 centre_radius;
layout(location = 1) in vec4 colour_glow;

void main() {
    // A few bodies are brighter than the rest, as stars are, which lets the eye follow them.
    float chance = float(uint(gl_VertexID) * 2654435769u >> 8) / 16777216.0;
    colour = colour_glow.rgb * brightness * (0.5 + 6.0 * pow(chance, 11.0));
    gl_PointSize = size;
    gl_Position = projection * view * vec4(centre_radius.xyz, 1.0);
}
#else
void main() {
    vec2 offset = 2.0 * gl_PointCoord - 1.0;
    result = vec4(colour * max(exp(-7.0 * dot(offset, offset)) - 0.002, 0.0), 0.0);
}
#endif
