// The twelve edges of a box.
uniform float brightness;
flat VARYING float weight;

#ifdef VERTEX
layout(location = 0) in vec3 low;
layout(location = 1) in vec3 high;

void main() {
    vec3 bits = vec3(gl_VertexID & 1, gl_VertexID >> 1 & 1, gl_VertexID >> 2 & 1);
    vec3 share = gl_VertexID < 8 ? bits : gl_VertexID < 16 ? bits.zxy : bits.yzx;
    // The large cells of the outskirts would hide the small ones.
    weight = min(0.25 / length(high - low), 1.0);
    weight = max(weight * weight, brightness * brightness * brightness);
    gl_Position = projection * view * vec4(mix(low, high, share), 1.0);
}
#else
void main() { result = vec4(weight * brightness * vec3(0.1, 0.6, 0.4), 0.0); }
#endif
