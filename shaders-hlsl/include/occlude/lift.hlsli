// Starting a ray on a surface without being blocked by it.
#ifndef OCCLUDE_LIFT_HLSLI
#define OCCLUDE_LIFT_HLSLI

#include "watertight.hlsli"

// How far along a unit normal an origin must lie to be clear of a surface.
// `reach` is the largest coordinate difference between the position and a vertex
// of that surface. `displacement` is how far packing moved a vertex.
float occlude_clearance(float3 position, float3 normal, float reach, float displacement) {
    // The test moves each coordinate by up to 2^-20 of the reach. As much
    // again covers finding the plane, and 2^-22 the rounding of the new origin.
    float3 error = occlude_pow2(-19) * reach + occlude_pow2(-22) * abs(position);
    return dot(abs(normal), error) + displacement;
}

// Moves the origin of a ray that starts on or near the triangle (a, b, c) just
// clear of its plane, on the side that the ray leaves towards.
OccludeRay occlude_lift(OccludeRay ray, float3 a, float3 b, float3 c, float displacement) {
    float3 to_a = a - ray.origin, to_b = b - ray.origin, to_c = c - ray.origin;
    uint reach = max(max(occlude_largest_bits(to_a), occlude_largest_bits(to_b)), occlude_largest_bits(to_c));

    // A sliver's normal cancels, so it takes the exact products.
    float scale = occlude_normalizer(reach);
    precise float3 u = (b - a) * scale;
    precise float3 v = (c - a) * scale;
    float3 normal = float3(occlude_exact_edge(u.yz, v.yz), occlude_exact_edge(u.zx, v.zx), occlude_exact_edge(u.xy, v.xy));
    float3 heading = ray.direction * occlude_normalizer(occlude_largest_bits(ray.direction));
    uint area = occlude_largest_bits(normal);
    // A triangle without a plane is left along the ray.
    normal = normalize(area < OCCLUDE_LEAST_NORMAL_BITS ? heading : normal * occlude_normalizer(area));
    normal = dot(normal, heading) < 0.0 ? -normal : normal;

    float to_plane = area < OCCLUDE_LEAST_NORMAL_BITS ? 0.0 : dot(normal, to_a);
    precise float height = to_plane + occlude_clearance(ray.origin, normal, asfloat(reach), displacement);
    precise float3 origin = ray.origin + height * normal;
    ray.origin = origin;
    return ray;
}

#endif
