// Comes before every shader. Lighting is done in the camera's frame.
uniform mat4 view;
uniform mat4 projection;
uniform float pixel; // The size of a pixel at distance 1.
uniform float nearness; // The camera's distance as a share of its first, at most 1.

#ifdef VERTEX
#define VARYING out

// The corners of a square, as a strip.
vec2 corner() { return 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0; }

// One triangle covers the screen. Returns the place in the picture, from 0 to 1.
vec2 cover_screen() {
    vec2 place = corner() + 1.0;
    gl_Position = vec4(2.0 * place - 1.0, 0.0, 1.0);
    return place;
}
#else
#define VARYING in
out vec4 result;
#endif
