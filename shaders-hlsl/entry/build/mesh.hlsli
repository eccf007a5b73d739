// Reads the caller's mesh, which may hold anything.
#ifndef OCCLUDE_BUILD_MESH_HLSLI
#define OCCLUDE_BUILD_MESH_HLSLI

#include "common.hlsli"

[[vk::binding(1)]] StructuredBuffer<uint> vertices;

// A vertex that is not finite, or out of range, is reported and read as zero.
float3 load_vertex(uint index) {
    uint at = index * launch.vertex_stride;
    uint3 bits = uint3(vertices[at], vertices[at + 1u], vertices[at + 2u]);
    uint3 magnitude = bits & OCCLUDE_MAGNITUDE_BITS;
    [branch] if (max(max(magnitude.x, magnitude.y), magnitude.z) > MAX_COORDINATE_BITS) {
        report(OCCLUDE_STATE_BAD_POSITION, index);
        bits = (uint3)0u;
    }
    return asfloat(bits);
}

// Programs hide faces by moving their vertices to one point, which may lie anywhere.
bool is_hidden(float3 b, float3 c) {
    return all(asuint(b) == asuint(c));
}

Aabb triangle_bounds(float3 a, float3 b, float3 c) {
    return make_aabb(min(min(a, b), c), max(max(a, b), c));
}

// Of the triangles (a, b, c) and (d, b, c).
Aabb quad_bounds(float3 a, float3 b, float3 c, float3 d) {
    return join(triangle_bounds(a, b, c), make_aabb(d, d));
}

#endif
