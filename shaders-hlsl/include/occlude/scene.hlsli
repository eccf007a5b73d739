// Ray queries on a scene that `occlude_pack::Scene` packed.
//
// Before including this file, define OCCLUDE_LOAD(i) as the i-th uint4 of the
// buffer that holds the scene. `base` is the scene's offset in it, in uint4s.
#ifndef OCCLUDE_SCENE_HLSLI
#define OCCLUDE_SCENE_HLSLI

#ifndef OCCLUDE_LOAD
#error "define OCCLUDE_LOAD(i) as the i-th uint4 of your buffer before including scene.hlsli"
#endif

#include "lift.hlsli"
#include "tree/walk.hlsli"

// OCCLUDE_OPEN, OCCLUDE_BLOCKED or OCCLUDE_UNFINISHED.
uint occlude_query(uint base, OccludeRay ray) {
    return occlude_walk(base, ray, false).answer;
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
    uint places = walk.map_word >> OCCLUDE_MAP_TRIANGLE_BITS;
    OccludeHit hit;
    hit.t = walk.t;
    hit.index = walk.answer == OCCLUDE_OPEN ? OCCLUDE_NO_TRIANGLE : OCCLUDE_UNFINISHED;
    hit.barycentrics = float2(0.0, 0.0);
    if (walk.answer == OCCLUDE_BLOCKED) {
        hit.index = walk.map_word & OCCLUDE_MAP_TRIANGLE_MASK;
        hit.barycentrics = float2(walk.weights[places & 3u], walk.weights[places >> 2]);
    }
    return hit;
}

// How far packing moved a vertex, for `occlude_lift`. It is zero in exact storage.
float occlude_displacement(uint base) {
    return asfloat(OCCLUDE_LOAD(base + OCCLUDE_GRID).z);
}

#endif
