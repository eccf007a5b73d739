// The quads (triangle pairs) in a BVH's leaves: fetching one, and projecting it into ray space.
#ifndef OCCLUDE_BVH_QUADS_HLSLI
#define OCCLUDE_BVH_QUADS_HLSLI

#include "../shear.hlsli"
#include "layout.hlsli"

// How far a quad's bit moves up when only its second triangle is left to test.
#define OCCLUDE_SECOND 16u

// Some of one node's quads.
struct OccludeQuads {
    uint link;    // The node's link, still shifted.
    uint present; // A bit for each quad that it has.
    uint waiting; // A bit for each quad to test. Moved up by OCCLUDE_SECOND, for its second triangle alone.
};

// The triangles (first, b, c) and (second, b, c), projected.
struct OccludeQuad {
    float3 first, b, c, second;
    uint id_entry; // The first triangle's index in the primitive ID table.
};

// One coordinate of a quad's four vertices.
float4 occlude_coordinates(uint base, bool compact, uint record, uint half_index, uint axis, uint zero) {
    uint4 words = OCCLUDE_LOAD(base + record + axis);
    if (!compact) {
        return asfloat(words);
    }
    float4 grid = asfloat(OCCLUDE_LOAD(base + OCCLUDE_GRID + axis));
    return OCCLUDE_PIN(mad(float4((words >> (16u * half_index)) & 0xffffu), grid.yyyy, grid.xxxx), zero);
}

// The quad of one bit of `quads`. `axes` is the shear's permutation.
OccludeQuad occlude_quad(uint base, bool compact, OccludeQuads quads, uint bit, OccludeShear shear, uint3 axes) {
    uint rank = compact ? countbits(quads.present >> bit) - 1u : 3u - bit;
    uint half_index = compact ? rank & 1u : 0u;
    uint record = (quads.link >> OCCLUDE_LINK_SHIFT) - OCCLUDE_RECORD_UNITS * ((compact ? rank >> 1 : rank) + 1u);
    // Loading the axes in the shear's order permutes them for free.
    float4 x = occlude_coordinates(base, compact, record, half_index, axes.x, shear.zero);
    float4 y = occlude_coordinates(base, compact, record, half_index, axes.y, shear.zero);
    float4 z = occlude_coordinates(base, compact, record, half_index, axes.z, shear.zero);
    OccludeQuad quad;
    quad.first = occlude_project_permuted(shear, float3(x.x, y.x, z.x));
    quad.b = occlude_project_permuted(shear, float3(x.y, y.y, z.y));
    quad.c = occlude_project_permuted(shear, float3(x.z, y.z, z.z));
    quad.second = occlude_project_permuted(shear, float3(x.w, y.w, z.w));
    quad.id_entry = 2u * (record / OCCLUDE_RECORD_UNITS * (compact ? 2u : 1u) + half_index);
    return quad;
}

#endif
