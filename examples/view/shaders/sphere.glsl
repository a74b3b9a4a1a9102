// Each sphere is a square that faces the camera, in which rays find its surface.
uniform vec3 light;
VARYING vec3 point;
flat VARYING vec4 sphere;
flat VARYING vec4 material;

#ifdef VERTEX
layout(location = 0) in vec4 centre_radius;
layout(location = 1) in vec4 colour_glow;

void main() {
    vec3 centre = (view * vec4(centre_radius.xyz, 1.0)).xyz;
    float radius = max(max(centre_radius.w, -nearness * centre_radius.w), 1.5 * pixel * length(centre));
    vec3 right = normalize(cross(centre, vec3(0.0, 1.0, 0.0)));
    vec3 up = normalize(cross(right, centre));
    float reach = radius / sqrt(max(1.0 - radius * radius / dot(centre, centre), 0.01));
    point = centre + (reach + 2.0 * pixel * length(centre)) * (corner().x * right + corner().y * up);
    sphere = vec4(centre, radius);
    material = colour_glow;
    gl_Position = projection * vec4(point, 1.0);
}
#else
void main() {
    vec3 ray = normalize(point);
    vec3 miss = dot(ray, sphere.xyz) * ray - sphere.xyz;
    float cover = clamp((sphere.w - length(miss)) / (pixel * length(sphere.xyz)) + 0.5, 0.0, 1.0);
    if (cover == 0.0) discard;
    float facing = sqrt(max(1.0 - dot(miss, miss) / (sphere.w * sphere.w), 0.0));
    vec3 normal = normalize(miss / sphere.w - facing * ray);
    vec3 surface = sphere.xyz + sphere.w * normal;

    vec3 to_light = normalize((view * vec4(light, 1.0)).xyz - surface);
    float day = smoothstep(-0.2, 1.0, dot(normal, to_light));
    float fill = max(dot(normal, normalize(vec3(-0.4, 0.6, 0.7))), 0.0);
    float gleam = pow(max(dot(normal, normalize(to_light - ray)), 0.0), 50.0);
    vec3 lit = material.rgb * (0.02 + 0.4 * fill * fill + 1.5 * day + 0.3 * pow(1.0 - facing, 3.0)) + 1.2 * gleam * day;
    vec3 glowing = mix(material.rgb * material.rgb * 3.0, material.rgb * 14.0 + 0.8, facing * facing);

    result = cover * vec4(mix(lit, glowing, material.a), 1.0);
    vec4 clip = projection * vec4(surface, 1.0);
    gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
}
#endif
