@group(0) @binding(0) var<storage> scene: array<vec4u>;
@group(0) @binding(1) var<storage> rays: array<OccludeRay>;
@group(0) @binding(2) var<storage, read_write> answers: array<Answer>;

fn occlude_load(i: u32) -> vec4u {
    return scene[i];
}

// One row of workgroups may not hold all the rays.
@compute @workgroup_size(64)
fn trace(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = thread.y * groups.x * 64u + thread.x;
    if index < arrayLength(&rays) {
        answers[index] = query(rays[index], index);
    }
}
