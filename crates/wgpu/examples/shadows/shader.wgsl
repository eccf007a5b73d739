// Draws the instances, and traces a shadow ray from each pixel. `occlude_pack::WGSL` goes before it.

@group(0) @binding(0) var<storage> scene: array<vec4u>;
@group(0) @binding(1) var<uniform> camera: mat4x4f;

fn occlude_load(i: u32) -> vec4u {
    return scene[i];
}

const TO_SUN = normalize(vec3f(-0.6, 1.0, -0.15));

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(flat) instance: u32,
    // The triangle that the position lies on.
    @location(2) @interpolate(flat) a: vec3f,
    @location(3) @interpolate(flat) b: vec3f,
    @location(4) @interpolate(flat) c: vec3f,
}

@group(0) @binding(2) var<storage> triangles: array<array<vec4f, 3>>;

// The scene holds the transforms, so drawing and tracing cannot disagree about them.
@vertex
fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Surface {
    var world: array<vec3f, 3>;
    for (var i = 0; i < 3; i++) {
        world[i] = occlude_world_vertex(0u, instance, triangles[vertex / 3u][i].xyz);
    }
    let position = world[vertex % 3u];
    return Surface(camera * vec4f(position, 1.0), position, instance, world[0], world[1], world[2]);
}

@fragment
fn shade(surface: Surface) -> @location(0) vec4f {
    let normal = normalize(cross(surface.b - surface.a, surface.c - surface.a));
    var sunlight = max(dot(normal, TO_SUN), 0.0);
    if sunlight > 0.0 {
        // Lifted off its own triangle, the ray needs no bias.
        let ray = OccludeRay(surface.position, 0.0, TO_SUN, 1000.0);
        if occlude_occluded(0u, occlude_lift(ray, surface.a, surface.b, surface.c, 0.0)) {
            sunlight = 0.0;
        }
    }
    let hue = 0.45 + 0.35 * cos(0.7 * f32(surface.instance) + vec3f(0.0, 2.0, 4.0));
    let albedo = select(hue, vec3f(0.7), surface.instance == 0u);
    let sky = vec3f(0.16, 0.2, 0.28) * (0.75 + 0.25 * normal.y);
    return vec4f(albedo * (sky + sunlight * vec3f(1.0, 0.92, 0.8)), 1.0);
}
