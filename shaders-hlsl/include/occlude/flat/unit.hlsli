// Woop's unit triangle test, from "A Ray Tracing Hardware Architecture for Dynamic
// Scenes" (2004). It reads OCCLUDE_PLANES, and can leak at an edge.
#ifndef OCCLUDE_FLAT_UNIT_HLSLI
#define OCCLUDE_FLAT_UNIT_HLSLI

#include "packet.hlsli"

// One coordinate of the ray, in the space where the triangle is the unit triangle.
struct OccludeUnitAxis {
    OccludeFloat origin;
    OccludeFloat direction;
};

OccludeUnitAxis occlude_unit_axis(OccludeFlatRay ray, OccludeRow row) {
    OccludeUnitAxis axis = {occlude_dot_plus(row.xyz, ray.origin, row.w), occlude_dot(row.xyz, ray.direction)};
    return axis;
}

bool occlude_flat_unit(OccludeFlatRay ray, OccludePacket packet) {
    OccludeUnitAxis x = occlude_unit_axis(ray, packet.a);
    OccludeUnitAxis y = occlude_unit_axis(ray, packet.b);
    OccludeUnitAxis z = occlude_unit_axis(ray, packet.c);
    OccludeFloat t = -z.origin / z.direction;
    OccludeFloat u = x.origin + t * x.direction;
    OccludeFloat v = y.origin + t * y.direction;
    // Subtracting bits also rejects the infinity or NaN of a parallel ray.
    OccludeBits left = asuint(ray.range) - 1u - asuint(t);
    return !occlude_all_negative((asuint(u) | asuint(v) | asuint(1.0 - u - v)) | asuint(t) | left);
}

#endif
