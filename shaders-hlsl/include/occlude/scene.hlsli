// Ray queries on a scene that `occlude_pack::Scene` packed.
//
// Before including this file, define OCCLUDE_LOAD(i) as the i-th uint4 of the
// buffer that holds the scene. `base` is the scene's offset in it, in uint4s.
// A shader that meets only one storage can define OCCLUDE_TAG as
// OCCLUDE_TAG_EXACT or OCCLUDE_TAG_COMPACT, and drop the other's code.
#ifndef OCCLUDE_SCENE_HLSLI
#define OCCLUDE_SCENE_HLSLI

#ifndef OCCLUDE_LOAD
#error "define OCCLUDE_LOAD(i) as the i-th uint4 of your buffer before including scene.hlsli"
#endif

#include "bvh/traversal.hlsli"
#include "lift.hlsli"

// The any-hit query, for shadow rays: OCCLUDE_OPEN, OCCLUDE_BLOCKED or OCCLUDE_UNFINISHED.
uint occlude_query(uint base, OccludeRay ray) {
    return occlude_answer(occlude_traverse(base, ray, OCCLUDE_ON_HIT_STOP));
}

// Whether the ray is blocked. An unfinished query counts as blocked, so that light never leaks.
bool occlude_occluded(uint base, OccludeRay ray) {
    return occlude_query(base, ray) != OCCLUDE_OPEN;
}

struct OccludeHit {
    float t;
    uint index; // The caller's triangle, OCCLUDE_NO_TRIANGLE or OCCLUDE_UNFINISHED.
    float2 barycentrics; // The weights of its second and third vertex.
};

// The t of the closest hit that a traversal of `ray` has found.
float occlude_hit_t(OccludeTraversal traversal, OccludeRay ray) {
    uint zero = traversal.shear.zero, speed = occlude_largest_bits(ray.direction);
    float normalizer = occlude_normalizer(speed), scale = abs(traversal.shear.scale);
    precise float steps = OCCLUDE_PIN(traversal.shear.far / OCCLUDE_PIN(asfloat(speed) * normalizer, zero), zero);
    // In this order nothing leaves the range of f32 unless t does.
    precise float t = normalizer < 1.0 ? steps * OCCLUDE_PIN(normalizer / scale, zero)
                                       : OCCLUDE_PIN(steps * normalizer, zero) / scale;
    return t;
}

// The closest hit. The scene must have been packed with `triangle_map`, its primitive ID table.
OccludeHit occlude_closest(uint base, OccludeRay ray) {
    OccludeTraversal traversal = occlude_traverse(base, ray, OCCLUDE_ON_HIT_SHORTEN);
    uint answer = occlude_answer(traversal);
    OccludeHit hit = (OccludeHit)0;
    hit.index = answer == OCCLUDE_OPEN ? OCCLUDE_NO_TRIANGLE : OCCLUDE_UNFINISHED;
    if (answer == OCCLUDE_BLOCKED) {
        uint entry = OCCLUDE_LOAD(base + traversal.id_table + traversal.id_entry / 4u)[traversal.id_entry % 4u];
        uint vertex_order = entry >> OCCLUDE_MAP_TRIANGLE_BITS;
        hit.t = occlude_hit_t(traversal, ray);
        hit.index = entry & OCCLUDE_MAP_TRIANGLE_MASK;
        hit.barycentrics = float2(traversal.weights[vertex_order & 3u], traversal.weights[vertex_order >> 2]);
    }
    return hit;
}

// How far packing moved a vertex, for `occlude_lift`. It is zero in exact storage.
float occlude_displacement(uint base) {
    return asfloat(OCCLUDE_LOAD(base + OCCLUDE_GRID).z);
}

#endif
