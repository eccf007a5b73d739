// A packet of triangles and a ray, as a flat test receives them.
#ifndef OCCLUDE_FLAT_PACKET_HLSLI
#define OCCLUDE_FLAT_PACKET_HLSLI

#include "../ray.hlsli"
#include "lanes.hlsli"
#include "layout.hlsli"

// Three rows for each triangle, whose meaning depends on OCCLUDE_RECORD:
//
//              a            b            c
//   EDGES      a vertex     first edge   second edge
//   PLANES     plane of u   plane of v   the triangle's plane
//   VERTICES   a vertex     a vertex     a vertex
struct OccludeRow {
    OccludeVector xyz;
    OccludeFloat w; // Planes only: the value at the origin.
#if OCCLUDE_PRECISION == OCCLUDE_Q10
    OccludeBits word; // The vertex as stored.
#endif
};

struct OccludePacket {
    OccludeRow a;
    OccludeRow b;
    OccludeRow c;
};

// Where stored coordinates lie in the caller's space: at origin + stored * step.
struct OccludeFrame {
    float3 origin;
    float reach; // No coordinate in the caller's space is larger.
    float3 step;
};

// For OCCLUDE_PIN. The frame must come from a buffer, not from constants in the source.
uint occlude_opaque_zero(OccludeFrame frame) {
    return asuint(frame.reach) >> 31;
}

// A ray among the stored coordinates, which is blocked at 0 < t < range.
struct OccludeFlatRay {
    OccludeVector origin;
    OccludeVector direction;
    float range;
};

// Starting the ray at tmin turns that end of the range into a test of t's sign.
// The ray must be traceable, and the frame's step the same on every axis.
void occlude_prepare(OccludeRay ray, OccludeFrame frame, out OccludeFlatRay prepared) {
    float tmin = max(ray.tmin, 0.0);
    float normalizer = occlude_normalizer(occlude_largest_bits(ray.direction));
    float range = (ray.tmax - tmin) / normalizer / frame.step.x;
    prepared.origin = occlude_splat((ray.origin - frame.origin + tmin * ray.direction) / frame.step.x);
    prepared.direction = occlude_splat(ray.direction * normalizer);
    prepared.range = asfloat(min(asuint(range), asuint(occlude_pow2(60))));
}

// Where a ray meets a triangle's plane, before the division by `scale`.
struct OccludeScaledHit {
    OccludeFloat scale;
    OccludeFloat t;
    OccludeFloat u;
    OccludeFloat v;
};

// Whether any lane's hit is inside its triangle and the range, judged by sign bits alone.
//
// Where the ray lies in the plane, every term is zero. The two subtractions face opposite
// ways so that, with x - x being +0, no mixture of +0 and -0 passes both.
bool occlude_any_inside(OccludeScaledHit hit, float range) {
    OccludeBits u = asuint(hit.u);
    OccludeBits over = asuint(hit.u + hit.v - hit.scale);
    OccludeBits left = asuint(hit.scale * range - hit.t);
    return !occlude_all_negative(((u ^ asuint(hit.v)) | ~(u ^ over)) | (asuint(hit.t) ^ left));
}

#endif
