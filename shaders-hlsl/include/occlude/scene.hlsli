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

#include "lift.hlsli"
#include "tree/walk.hlsli"

// OCCLUDE_OPEN, OCCLUDE_BLOCKED or OCCLUDE_UNFINISHED.
uint occlude_query(uint base, OccludeRay ray) {
    return occlude_answer(occlude_walk(base, ray, false));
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

// The closest hit. The scene must have been packed with its triangle map.
OccludeHit occlude_closest(uint base, OccludeRay ray) {
    OccludeWalk walk = occlude_walk(base, ray, true);
    uint answer = occlude_answer(walk);
    OccludeHit hit = (OccludeHit)0;
    hit.index = answer == OCCLUDE_OPEN ? OCCLUDE_NO_TRIANGLE : OCCLUDE_UNFINISHED;
    if (answer == OCCLUDE_BLOCKED) {
        uint speed = occlude_largest_bits(ray.direction);
        float normalizer = occlude_normalizer(speed);
        float shrink = abs(walk.shear.scale);
        precise float steps = walk.shear.far / (asfloat(speed) * normalizer);
        // In this order nothing leaves the range of f32 unless t does.
        precise float t = normalizer < 1.0 ? steps * (normalizer / shrink) : steps * normalizer / shrink;
        uint word = OCCLUDE_LOAD(base + walk.map + walk.map_word / 4u)[walk.map_word % 4u];
        uint places = word >> OCCLUDE_MAP_TRIANGLE_BITS;
        hit.t = t;
        hit.index = word & OCCLUDE_MAP_TRIANGLE_MASK;
        hit.barycentrics = float2(walk.weights[places & 3u], walk.weights[places >> 2]);
    }
    return hit;
}

// How far packing moved a vertex, for `occlude_lift`. It is zero in exact storage.
float occlude_displacement(uint base) {
    return asfloat(OCCLUDE_LOAD(base + OCCLUDE_GRID).z);
}

#endif
