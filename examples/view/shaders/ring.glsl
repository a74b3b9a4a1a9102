// A ring that faces the camera, sharp outside and fading inward.
VARYING vec2 place;
flat VARYING vec4 style;

#ifdef VERTEX
layout(location = 0) in vec4 centre_radius;
layout(location = 1) in vec4 colour_width;

void main() {
    place = 1.1 * corner();
    style = colour_width;
    gl_Position = projection * (view * vec4(centre_radius.xyz, 1.0) + vec4(centre_radius.w * place, 0.0, 0.0));
}
#else
void main() {
    float inward = (1.0 - length(place)) / style.w;
    result = vec4(style.rgb * (inward > 0.0 ? exp(-inward) : exp(-16.0 * inward * inward)), 0.0);
}
#endif
