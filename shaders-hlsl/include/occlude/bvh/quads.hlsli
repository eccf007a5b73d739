// The quads (triangle pairs) in a mesh's leaves: fetching one, and projecting it into ray space.
#ifndef OCCLUDE_BVH_QUADS_HLSLI
#define OCCLUDE_BVH_QUADS_HLSLI

#include "instances.hlsli"

// How far a quad's bit moves up when only its second triangle is left to test.
#define OCCLUDE_SECOND 16u

// Some of one node's quads or instances.
struct OccludeLeaves {
    uint link;    // The node's link, still shifted.
    uint present; // A bit for each one that it has.
    uint waiting; // A bit for each one to test. Moved up by OCCLUDE_SECOND, for a quad's second triangle alone.
};

// Where a quad is stored.
struct OccludeRecord {
    uint offset;     // Its address, shifted as a link is. That makes it bytes, which saves a shift for each load.
    uint half_index; // In compact storage, which half of each word.
};

// Four vertices, a coordinate at a time.
struct OccludeVertices {
    float4 x, y, z;
};

// The triangles (first, b, c) and (second, b, c), projected.
struct OccludeQuad {
    float3 first, b, c, second;
    OccludeRecord record;
};

// How far packing moved a vertex, for `occlude_lift`. Only compact storage moves any.
float occlude_displacement(uint base) {
    return asfloat(occlude_load(base + OCCLUDE_GRID).z);
}

// The quad of one bit of `leaves`.
OccludeRecord occlude_record(OccludeLeaves leaves, uint bit, bool compact) {
    uint rank = compact ? countbits(leaves.present >> bit) - 1u : 3u - bit;
    OccludeRecord record;
    record.offset = (leaves.link & ~OCCLUDE_SLOT_BITS) - (OCCLUDE_RECORD_UNITS << OCCLUDE_LINK_SHIFT) * ((compact ? rank >> 1 : rank) + 1u);
    record.half_index = compact ? rank & 1u : 0u;
    return record;
}

// The index of a quad's first triangle in the primitive ID table.
uint occlude_id_entry(OccludeRecord record, bool compact) {
    return 2u * (record.offset / (OCCLUDE_RECORD_UNITS << OCCLUDE_LINK_SHIFT) * (compact ? 2u : 1u) + record.half_index);
}

float4 occlude_coordinates(uint base, bool compact, OccludeRecord record, uint axis, uint zero) {
    uint4 words = occlude_load(base + ((record.offset + (axis << OCCLUDE_LINK_SHIFT)) >> OCCLUDE_LINK_SHIFT));
    if (!compact) {
        return asfloat(words);
    }
    float4 grid = asfloat(occlude_load(base + OCCLUDE_GRID + axis));
    return OCCLUDE_PIN(mad(float4((words >> (16u * record.half_index)) & 0xffffu), grid.yyyy, grid.xxxx), zero);
}

// A quad's vertices as its mesh stores them. Loading the axes in another order permutes them for free.
OccludeVertices occlude_vertices(uint base, bool compact, OccludeRecord record, uint3 axes, uint zero) {
    OccludeVertices vertices;
    vertices.x = occlude_coordinates(base, compact, record, axes.x, zero);
    vertices.y = occlude_coordinates(base, compact, record, axes.y, zero);
    vertices.z = occlude_coordinates(base, compact, record, axes.z, zero);
    return vertices;
}

// Vertices in world space, permuted by `axes`. `rows` is the address of the instance's matrix.
OccludeVertices occlude_to_world(OccludeVertices v, uint rows, uint3 axes, uint zero) {
    OccludeVertices world;
    world.x = occlude_transform(asfloat(occlude_load(rows + axes.x)), v.x, v.y, v.z, zero);
    world.y = occlude_transform(asfloat(occlude_load(rows + axes.y)), v.x, v.y, v.z, zero);
    world.z = occlude_transform(asfloat(occlude_load(rows + axes.z)), v.x, v.y, v.z, zero);
    return world;
}

float3 occlude_vertex_of(OccludeVertices vertices, const uint index) {
    return float3(vertices.x[index], vertices.y[index], vertices.z[index]);
}

// The vertices must be permuted as the shear is.
OccludeQuad occlude_project_quad(OccludeShear shear, OccludeVertices vertices, OccludeRecord record) {
    OccludeQuad quad;
    quad.first = occlude_project_permuted(shear, occlude_vertex_of(vertices, 0u));
    quad.b = occlude_project_permuted(shear, occlude_vertex_of(vertices, 1u));
    quad.c = occlude_project_permuted(shear, occlude_vertex_of(vertices, 2u));
    quad.second = occlude_project_permuted(shear, occlude_vertex_of(vertices, 3u));
    quad.record = record;
    return quad;
}

#endif
