uniform sampler2D scene;
uniform sampler2D bloom;
VARYING vec2 place;

#ifdef VERTEX
void main() { place = cover_screen(); }
#else
void main() {
    vec3 sky = mix(vec3(0.001, 0.0014, 0.005), vec3(0.0001, 0.0001, 0.0005), smoothstep(0.0, 0.75, length(place - 0.5)));
    vec3 light = sky + min(0.8 * texture(scene, place).rgb + 0.3 * texture(bloom, place).rgb, 6e4);

    // The hue is kept, until the brightest parts burn out to white.
    float peak = max(light.r, max(light.g, light.b));
    vec3 mapped = mix(light / peak * (1.0 - exp(-1.3 * peak)), 1.0 - exp(-1.3 * light), peak / (peak + 2.5));

    // Noise of one level hides the bands in the dark.
    float noise = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715)))) - 0.5;
    result = vec4(pow(mapped, vec3(1.0 / 2.2)) + noise / 255.0, 1.0);
}
#endif
