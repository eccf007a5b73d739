// Offsetting the origin of a ray that starts on a surface, against self-intersection.
#ifndef OCCLUDE_LIFT_HLSLI
#define OCCLUDE_LIFT_HLSLI

#include "watertight.hlsli"

// How far along a unit normal an origin must lie to be clear of a surface.
// `reach` is the largest coordinate difference between the position and a vertex
// of that surface. `displacement` is how far packing moved a vertex.
float occlude_clearance(float3 position, float3 normal, float reach, float displacement) {
    float3 error = occlude_gamma(OCCLUDE_LIFT_REACH) * reach + occlude_gamma(OCCLUDE_LIFT_POSITION) * abs(position);
    return dot(abs(normal), error) + displacement;
}

// Moves the origin of a ray that starts on or near the triangle (a, b, c) just
// clear of its plane, on the side that the ray leaves towards.
OccludeRay occlude_lift(OccludeRay ray, float3 a, float3 b, float3 c, float displacement) {
    uint reach = max(max(occlude_largest_bits(a - ray.origin), occlude_largest_bits(b - ray.origin)),
                     occlude_largest_bits(c - ray.origin));
    // There is no scene to load a zero from. This is zero for any reach under 2^127.
    uint zero = (reach + (2u << 23)) >> 31;
    ray = occlude_pinned(ray, zero);

    // A sliver's cross product cancels, so it takes the exact products.
    float scale = occlude_normalizer(reach);
    precise float3 u = OCCLUDE_PIN(OCCLUDE_PIN(b - a, zero) * scale, zero);
    precise float3 v = OCCLUDE_PIN(OCCLUDE_PIN(c - a, zero) * scale, zero);
    float3 normal = occlude_exact_cross(u, v, zero);
    float3 heading = OCCLUDE_PIN(ray.direction * occlude_normalizer(occlude_largest_bits(ray.direction)), zero);
    uint area = occlude_largest_bits(normal);
    // A triangle without a plane is left along the ray.
    normal = normalize(area < OCCLUDE_LEAST_NORMAL_BITS ? heading : OCCLUDE_PIN(normal * occlude_normalizer(area), zero));
    normal = OCCLUDE_PIN(dot(normal, heading) < 0.0 ? -normal : normal, zero);

    float to_plane = area < OCCLUDE_LEAST_NORMAL_BITS ? 0.0 : dot(normal, OCCLUDE_PIN(a - ray.origin, zero));
    precise float height = OCCLUDE_PIN(to_plane + occlude_clearance(ray.origin, normal, asfloat(reach), displacement), zero);
    precise float3 origin = OCCLUDE_PIN(ray.origin + height * normal, zero);
    ray.origin = origin;
    return ray;
}

#endif
