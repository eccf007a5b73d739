// Moeller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997),
// without culling or division. It reads OCCLUDE_EDGES, and can leak at an edge.
#ifndef OCCLUDE_FLAT_BARYCENTRIC_HLSLI
#define OCCLUDE_FLAT_BARYCENTRIC_HLSLI

#include "packet.hlsli"

bool occlude_flat_barycentric(OccludeFlatRay ray, OccludePacket packet) {
    OccludeVector edge1 = packet.b.xyz, edge2 = packet.c.xyz;
    OccludeVector from_vertex = occlude_minus(ray.origin, packet.a.xyz);
    // Cramer's rule, with two cross products shared among four determinants.
    OccludeVector p = occlude_cross(ray.direction, edge2);
    OccludeVector q = occlude_cross(from_vertex, edge1);
    OccludeScaledHit hit;
    hit.scale = occlude_dot(edge1, p);
    hit.t = occlude_dot(edge2, q);
    hit.u = occlude_dot(from_vertex, p);
    hit.v = occlude_dot(ray.direction, q);
    return occlude_any_inside(hit, ray.range);
}

#endif
