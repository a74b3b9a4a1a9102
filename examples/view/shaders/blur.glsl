// A tent filter, for going down and up the sizes of the bloom.
uniform sampler2D image;
VARYING vec2 place;

#ifdef VERTEX
void main() { place = cover_screen(); }
#else
void main() {
    vec2 texel = 1.0 / vec2(textureSize(image, 0));
    result = vec4(0.0);
    for (int i = 0; i < 4; ++i)
        result += 0.25 * texture(image, place + 0.75 * texel * (2.0 * vec2(i & 1, i >> 1) - 1.0));
}
#endif
