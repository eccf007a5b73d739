// Havel and Herout, "Yet Faster Ray-Triangle Intersection (Using SSE4)" (2010).
// It reads OCCLUDE_PLANES, and can leak at an edge.
#ifndef OCCLUDE_FLAT_PLANES_HLSLI
#define OCCLUDE_FLAT_PLANES_HLSLI

#include "packet.hlsli"

OccludeScaledHit occlude_planes_hit(OccludeFlatRay ray, OccludePacket packet) {
    OccludeScaledHit hit;
    hit.scale = -occlude_dot(packet.c.xyz, ray.direction);
    hit.t = occlude_dot_plus(packet.c.xyz, ray.origin, packet.c.w);
    OccludeVector at = occlude_vector(ray.origin.x * hit.scale + ray.direction.x * hit.t,
                                      ray.origin.y * hit.scale + ray.direction.y * hit.t,
                                      ray.origin.z * hit.scale + ray.direction.z * hit.t);
    hit.u = occlude_dot_plus(packet.a.xyz, at, packet.a.w * hit.scale);
    hit.v = occlude_dot_plus(packet.b.xyz, at, packet.b.w * hit.scale);
    return hit;
}

bool occlude_flat_planes(OccludeFlatRay ray, OccludePacket packet) {
    return occlude_any_inside(occlude_planes_hit(ray, packet), ray.range);
}

#endif
