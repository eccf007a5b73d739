// Laid out as `InstanceHit` is.
fn words_of(hit: OccludeHit) -> array<u32, 5> {
    let weights = bitcast<vec2u>(hit.barycentrics);
    return array(bitcast<u32>(hit.t), hit.index, weights.x, weights.y, hit.instance);
}

// For a ray that starts on an instance of the triangle (X, Y, Z).
fn lifted(base: u32, ray: OccludeRay, instance: u32) -> OccludeRay {
    let a = occlude_world_vertex(base, instance, vec3f(1.0, 0.0, 0.0));
    let b = occlude_world_vertex(base, instance, vec3f(0.0, 1.0, 0.0));
    let c = occlude_world_vertex(base, instance, vec3f(0.0, 0.0, 1.0));
    return occlude_lift(ray, a, b, c, occlude_displacement(base));
}

@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

// The derivative compiles only if control flow is still uniform after a query.
@fragment
fn trace_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let index = u32(pixel.y) * ROW + u32(pixel.x);
    let answer = query(rays[min(index, arrayLength(&rays) - 1u)], index);
    let slope = dpdx(pixel.x);
    if index < arrayLength(&rays) {
        answers[index] = answer;
    }
    return vec4f(slope);
}

// And so does the barrier.
@compute @workgroup_size(64)
fn trace_and_wait(@builtin(local_invocation_index) index: u32) {
    answers[index] = query(rays[index], index);
    storageBarrier();
}
