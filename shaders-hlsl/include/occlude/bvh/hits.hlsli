// What happens when a ray is inside a triangle's edges: the filters, and the hit policy's action.
#ifndef OCCLUDE_BVH_HITS_HLSLI
#define OCCLUDE_BVH_HITS_HLSLI

#include "../touch.hlsli"
#include "cutouts.hlsli"
#include "state.hlsli"

// Whether the policy reads the primitive ID table of a mesh without cut-outs.
bool occlude_needs_ids(const uint policy) {
    return (policy & OCCLUDE_ON_HIT) != OCCLUDE_ON_HIT_STOP || OCCLUDE_HAS_FILTER;
}

bool occlude_has_cutouts(OccludeTraversal traversal) {
    bool has_cutouts = false;
    if (traversal.instanced) {
        has_cutouts = occlude_cutouts(traversal.base) != 0u;
    }
    return has_cutouts;
}

// Whether a hit passes the alpha test and the user's filter.
bool occlude_passes_filters(OccludeTraversal traversal, uint id_entry, float3 weights) {
    OccludePrimitive primitive = occlude_primitive(traversal.base, id_entry);
    uint index = occlude_triangle_index(primitive);
    float2 barycentrics = occlude_barycentrics(primitive, weights);
    bool passes = true;
    [branch] if (occlude_has_cutouts(traversal)) {
        passes = occlude_alpha_test(traversal.scene, traversal.base, index, barycentrics);
    }
#ifdef OCCLUDE_FILTER
    [branch] if (passes) {
        passes = occlude_filter(traversal.instance, index, barycentrics);
    }
#endif
    return passes;
}

// Whether this reference is the one of its quad that counts a hit. All compute the same point.
bool occlude_counts_here(OccludeTraversal traversal, OccludePrimitive primitive, OccludeQuad quad, bool first, float3 weights) {
    uint zero = traversal.shear.zero;
    OccludeVertices stored = occlude_vertices(traversal.base, traversal.compact, quad.record, uint3(0, 1, 2), zero);
    float3 a = first ? occlude_vertex_of(stored, 0u) : occlude_vertex_of(stored, 3u);
    precise float3 along_b = OCCLUDE_PIN(OCCLUDE_PIN(occlude_vertex_of(stored, 1u) - a, zero) * weights.y, zero);
    precise float3 along_c = OCCLUDE_PIN(OCCLUDE_PIN(occlude_vertex_of(stored, 2u) - a, zero) * weights.z, zero);
    precise float3 position = a + OCCLUDE_PIN(along_b + along_c, zero);
    return occlude_owns(primitive, position);
}

// Tests a triangle whose areas the ray is not outside, and applies the hit policy.
void occlude_visit_triangle(inout OccludeTraversal traversal, OccludeQuad quad, bool first, float3 areas, const uint policy) {
    const uint action = policy & OCCLUDE_ON_HIT;
    const bool counts = action == OCCLUDE_ON_HIT_COUNT, as_solid = (policy & OCCLUDE_AS_SOLID) != 0u;
    float3 a = first ? quad.first : quad.second;
    uint id_entry = occlude_id_entry(quad.record, traversal.compact) + (first ? 0u : 1u);
    bool filters = !as_solid && (OCCLUDE_HAS_FILTER || occlude_has_cutouts(traversal));
    OccludePrimitive primitive = (OccludePrimitive)0;
    if (counts) {
        primitive = occlude_primitive(traversal.base, id_entry);
    }

    // Only the exact test gives a depth and weights to keep.
    bool needs_weights = action == OCCLUDE_ON_HIT_SHORTEN || filters || primitive.cell != 0u;
    bool hit;
    // For closest hits some lane of the wave nearly always needs the exact test, so the fast one gains nothing.
    bool certain = occlude_fast_test(traversal.shear, a, quad.b, quad.c, areas, hit) && action != OCCLUDE_ON_HIT_SHORTEN;
    OccludeIntersection intersection = (OccludeIntersection)0;
    [branch] if (!certain || (hit && needs_weights)) {
        hit = occlude_exact_test(traversal.shear, a, quad.b, quad.c, counts, intersection);
        [branch] if (hit && primitive.cell != 0u) {
            hit = occlude_counts_here(traversal, primitive, quad, first, intersection.weights);
        }
        [branch] if (hit && filters) {
            hit = occlude_passes_filters(traversal, id_entry, intersection.weights);
        }
    }
    [branch] if (hit && (policy & OCCLUDE_IGNORE_TOUCHING) != 0u) {
        hit = !occlude_touches_end(traversal.shear, a, quad.b, quad.c, occlude_displacement(traversal.scene));
    }

    if (hit && counts) {
        traversal.crossings += as_solid && (primitive.entry & OCCLUDE_ENTRY_TWIN) != 0u ? 0u : 1u;
    } else if (hit && action == OCCLUDE_ON_HIT_SHORTEN) {
        traversal.has_closest = true;
        traversal.shear.far = intersection.depth;
        traversal.latest = occlude_time_after(traversal.slabs, intersection.depth);
        traversal.hit_instance = traversal.instance;
        traversal.hit_mesh = traversal.base;
        traversal.hit_record = quad.record.offset;
        traversal.id_entry = id_entry;
        traversal.weights = intersection.weights;
    } else if (hit) {
        occlude_stop(traversal, true);
    }
}

#endif
