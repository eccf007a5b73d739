// What `cargo xtask shaders` translates into the WGSL library. It drops `main` and the bindings.
//
// WGSL has no macros, so the library reads every kind of scene. A traversal that knows its kind is
// faster than one that asks at each step, so each kind gets a copy, and a query chooses once.

StructuredBuffer<uint4> scene;
#define OCCLUDE_LOAD(i) scene[i]
#include "occlude/bvh/hits.hlsli"

namespace occlude_exact_bvh {
#define OCCLUDE_TAG OCCLUDE_TAG_EXACT
#include "kind.hlsli"
}

namespace occlude_compact_bvh {
#define OCCLUDE_TAG OCCLUDE_TAG_COMPACT
#include "kind.hlsli"
}

#define OCCLUDE_INSTANCES
namespace occlude_instanced_bvh {
#define OCCLUDE_TAG OCCLUDE_TAG_INSTANCED
#include "kind.hlsli"
}

// The one kind to compile for, or 0 for all.
[SpecializationConstant] const uint OCCLUDE_TAG = 0u;

OccludeTraversal occlude_traverse(uint base, OccludeRay ray, uint mask, const uint policy) {
    uint tag = OCCLUDE_TAG == 0u ? occlude_load(base).x : OCCLUDE_TAG;
    if (tag == OCCLUDE_TAG_INSTANCED) {
        return occlude_instanced_bvh::occlude_traverse(base, ray, mask, policy);
    }
    if (tag == OCCLUDE_TAG_COMPACT) {
        return occlude_compact_bvh::occlude_traverse(base, ray, mask, policy);
    }
    return occlude_exact_bvh::occlude_traverse(base, ray, mask, policy);
}

uint occlude_answer(OccludeTraversal traversal) {
    return occlude_exact_bvh::occlude_answer(traversal);
}

// The queries are to call those two, and no fourth copy.
#define OCCLUDE_BVH_TRAVERSAL_HLSLI
#include "occlude/scene.hlsli"

RWStructuredBuffer<uint> results;

// Slang translates only what an entry point reaches.
[numthreads(1, 1, 1)]
void main() {
    uint base = scene[0].x, mask = scene[0].y;
    float3 v = asfloat(scene[1].xyz);
    OccludeRay ray = {v, v.x, v, v.y};
    ray = occlude_lift(ray, v, v, occlude_world_vertex(base, mask, v), occlude_displacement(base));
    results[0] = occlude_query(base, ray, mask);
    results[1] = occlude_occluded(base, ray, mask);
    results[2] = occlude_query_between(base, ray, mask);
    results[3] = occlude_visible(base, v, v, mask);
    results[4] = occlude_count(base, ray, mask);
    results[5] = occlude_contains(base, v, mask);
    results[6] = occlude_closest(base, ray, mask).index;
}
