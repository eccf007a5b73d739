// Ray queries on a scene that `occlude_pack::Scene` packed. Before including this file, define:
//
//   OCCLUDE_LOAD(i)     The i-th uint4 of the buffer that holds the scene.
//   OCCLUDE_INSTANCES   Optional. Also reads scenes with instances or cut-outs, in more registers.
//   OCCLUDE_TAG         Optional. OCCLUDE_TAG_EXACT, _COMPACT or _INSTANCED, to compile for that kind alone.
//   OCCLUDE_FILTER(instance, triangle, barycentrics)
//                       Optional. Whether a hit counts. It may be asked more than once about one hit.
//
// `base` is the scene's offset in the buffer, in uint4s. A ray meets the instances that share a bit with `mask`.
#ifndef OCCLUDE_SCENE_HLSLI
#define OCCLUDE_SCENE_HLSLI

#include "bvh/traversal.hlsli"
#include "lift.hlsli"

// The any-hit query, for shadow rays: OCCLUDE_OPEN, OCCLUDE_BLOCKED or OCCLUDE_UNFINISHED.
uint occlude_query(uint base, OccludeRay ray, uint mask = OCCLUDE_ALL_INSTANCES) {
    return occlude_answer(occlude_traverse(base, ray, mask, OCCLUDE_ON_HIT_STOP));
}

// Whether the ray is blocked. An unfinished query counts as blocked, so that light never leaks.
bool occlude_occluded(uint base, OccludeRay ray, uint mask = OCCLUDE_ALL_INSTANCES) {
    return occlude_query(base, ray, mask) != OCCLUDE_OPEN;
}

// `occlude_query` for a ray whose range may start and end on surfaces, which then do not block it.
uint occlude_query_between(uint base, OccludeRay ray, uint mask = OCCLUDE_ALL_INSTANCES) {
    return occlude_answer(occlude_traverse(base, ray, mask, OCCLUDE_ON_HIT_STOP | OCCLUDE_IGNORE_TOUCHING));
}

// Whether two points see each other. Either may lie on a surface. An unfinished query counts as hidden.
bool occlude_visible(uint base, float3 a, float3 b, uint mask = OCCLUDE_ALL_INSTANCES) {
    OccludeRay ray = {a, 0.0, b - a, 1.0};
    return occlude_query_between(base, ray, mask) == OCCLUDE_OPEN;
}

uint occlude_crossings(OccludeTraversal traversal) {
    return occlude_answer(traversal) == OCCLUDE_UNFINISHED ? OCCLUDE_UNFINISHED : traversal.crossings;
}

// How many times the ray crosses a surface, or OCCLUDE_UNFINISHED. It needs the primitive ID table.
uint occlude_count(uint base, OccludeRay ray, uint mask = OCCLUDE_ALL_INSTANCES) {
    return occlude_crossings(occlude_traverse(base, ray, mask, OCCLUDE_ON_HIT_COUNT));
}

// The ray whose crossings tell whether a point is inside. Along an axis the shear is exact.
OccludeRay occlude_ray_above(float3 position) {
    OccludeRay ray = {position, 0.0, float3(0.0, 0.0, 1.0), occlude_pow2(127)};
    return ray;
}

uint occlude_parity(OccludeTraversal traversal) {
    uint crossings = occlude_crossings(traversal);
    return crossings == OCCLUDE_UNFINISHED ? crossings : crossings & 1u;
}

// 1 for a point inside a closed mesh, 0 for one outside, or OCCLUDE_UNFINISHED. It needs the primitive ID table.
uint occlude_contains(uint base, float3 position, uint mask = OCCLUDE_ALL_INSTANCES) {
    return occlude_parity(occlude_traverse(base, occlude_ray_above(position), mask, OCCLUDE_ON_HIT_COUNT | OCCLUDE_AS_SOLID));
}

struct OccludeHit {
    float t;
    uint index; // The caller's triangle in its mesh, OCCLUDE_NO_TRIANGLE or OCCLUDE_UNFINISHED.
    float2 barycentrics; // The weights of its second and third vertex.
#ifdef OCCLUDE_INSTANCES
    uint instance; // 0 in a scene without instances.
#endif
};

// The t of the closest hit that a traversal has found.
float occlude_hit_t(OccludeTraversal traversal) {
    uint zero = traversal.shear.zero, speed = traversal.speed;
    float normalizer = occlude_normalizer(speed), scale = abs(traversal.shear.scale);
    precise float steps = OCCLUDE_PIN(traversal.shear.far / OCCLUDE_PIN(asfloat(speed) * normalizer, zero), zero);
    // In this order nothing leaves the range of f32 unless t does.
    precise float t = normalizer < 1.0 ? steps * OCCLUDE_PIN(normalizer / scale, zero)
                                       : OCCLUDE_PIN(steps * normalizer, zero) / scale;
    return t;
}

OccludeHit occlude_closest_hit(OccludeTraversal traversal) {
    uint answer = occlude_answer(traversal);
    OccludeHit hit = (OccludeHit)0;
    hit.index = answer == OCCLUDE_OPEN ? OCCLUDE_NO_TRIANGLE : OCCLUDE_UNFINISHED;
    if (answer == OCCLUDE_BLOCKED) {
        OccludePrimitive primitive = occlude_primitive(traversal.instanced ? traversal.hit_mesh : traversal.scene, traversal.id_entry);
        hit.t = occlude_hit_t(traversal);
        hit.index = occlude_triangle_index(primitive);
        hit.barycentrics = occlude_barycentrics(primitive, traversal.weights);
#ifdef OCCLUDE_INSTANCES
        hit.instance = traversal.hit_instance;
#endif
    }
    return hit;
}

// The closest hit. The scene must have been packed with `triangle_map`, its primitive ID table.
OccludeHit occlude_closest(uint base, OccludeRay ray, uint mask = OCCLUDE_ALL_INSTANCES) {
    return occlude_closest_hit(occlude_traverse(base, ray, mask, OCCLUDE_ON_HIT_SHORTEN));
}

// A vertex of an instance's mesh in world space, bit for bit as queries see it. Pass three to `occlude_lift`.
float3 occlude_world_vertex(uint base, uint instance, float3 vertex) {
    uint4 header = occlude_load(base);
    [branch] if (header.x == OCCLUDE_TAG_INSTANCED) {
        OccludeVertices four = {vertex.xxxx, vertex.yyyy, vertex.zzzz};
        vertex = occlude_vertex_of(occlude_to_world(four, occlude_transform_address(base, instance), uint3(0, 1, 2), header.z >> 31), 0u);
    }
    return vertex;
}

#endif
