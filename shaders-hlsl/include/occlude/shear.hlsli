// Ray space: the sheared frame in which a ray starts at zero and runs along +z, after Woop,
// Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013).
#ifndef OCCLUDE_SHEAR_HLSLI
#define OCCLUDE_SHEAR_HLSLI

#include "ray.hlsli"

struct OccludeShear {
    uint axis;     // The direction's largest component, which becomes z.
    float scale;   // A power of two, negative where that component is.
    float3 offset; // Minus the permuted origin, times the scale.
    float2 slope;  // The permuted direction's x and y, over its z.
    float near;    // tmin and tmax, as depths along z.
    float far;
    uint zero;     // For OCCLUDE_PIN.
};

// Swaps component `axis` with z. Triangles block from both sides, so handedness does not matter.
float3 occlude_permute(float3 v, uint axis) {
    return float3(axis == 0 ? v.z : v.x, axis == 1 ? v.z : v.y, axis == 0 ? v.x : (axis == 1 ? v.y : v.z));
}

// The same swap as indices, for loads that permute as they fetch.
uint3 occlude_permutation(uint axis) {
    return uint3(2u >> 2u * axis, 1u + (axis & 1u), axis);
}

// t * speed for a t of zero or more, infinity included, and capped beyond every vertex.
float occlude_depth_at(uint t_bits, float speed) {
    const uint beyond = OCCLUDE_MAX_COORDINATE_EXPONENT + 5u;
    // Subtracting bits divides, to within a factor of two: 2^beyond / speed.
    uint cap = min(((beyond + 254u) << 23) - asuint(speed), OCCLUDE_INFINITY_BITS);
    float depth = asfloat(t_bits < cap ? t_bits : 0u) * speed;
    return t_bits < cap ? depth : occlude_pow2(int(beyond) + 1);
}

// The ray must be traceable, pinned and rescaled. `far_origin` is a parameter so that a caller
// who has branched on it gets the constants folded.
OccludeShear occlude_shear(OccludeRay ray, bool far_origin, uint zero) {
    uint largest = occlude_largest_bits(ray.direction);
    uint3 magnitude = asuint(ray.direction) & OCCLUDE_MAGNITUDE_BITS;
    OccludeShear shear;
    shear.zero = zero;
    shear.axis = magnitude.z == largest ? 2u : (magnitude.y == largest ? 1u : 0u);

    // Vulkan bounds a division's error only for divisors of moderate size.
    precise float3 direction = OCCLUDE_PIN(occlude_permute(ray.direction, shear.axis) * occlude_normalizer(largest), zero);
    precise float2 slope = OCCLUDE_PIN(direction.xy / direction.z, zero);
    shear.slope = slope;

    float scale = occlude_space_scale(far_origin);
    shear.scale = direction.z < 0.0 ? -scale : scale;
    precise float3 offset = -shear.scale * occlude_permute(ray.origin, shear.axis);
    shear.offset = offset;

    // Depths scale with space. Apply that to the speed if it cannot underflow, and else to t.
    float speed = asfloat(largest);
    uint2 range = uint2(max(asint(ray.tmin), 0), asuint(ray.tmax));
    [branch] if (far_origin) {
        if (speed > 1.0) {
            speed = OCCLUDE_PIN(speed * scale, zero);
        } else {
            range.x = asuint(asfloat(range.x) * scale);
            range.y = range.y == OCCLUDE_INFINITY_BITS ? range.y : asuint(asfloat(range.y) * scale);
        }
    }
    shear.near = occlude_depth_at(range.x, speed);
    shear.far = occlude_depth_at(range.y, speed);
    return shear;
}

// A vertex, already permuted, in ray space. Every step is pinned, because a vertex must
// round alike in each triangle that shares it, whichever copy of this code runs.
float3 occlude_project_permuted(OccludeShear shear, float3 vertex) {
    // This `mad` need not be precise: its product is exact, so fusing it is harmless.
    float3 relative = OCCLUDE_PIN(mad(vertex, shear.scale.xxx, shear.offset), shear.zero);
#ifdef OCCLUDE_TRUST_MAD
    precise float2 across = mad(-shear.slope, relative.zz, relative.xy);
#else
    precise float2 drift = OCCLUDE_PIN(shear.slope * relative.z, shear.zero);
    precise float2 across = OCCLUDE_PIN(relative.xy - drift, shear.zero);
#endif
    return float3(across, relative.z);
}

// A vertex in ray space.
float3 occlude_project(OccludeShear shear, float3 vertex) {
    return occlude_project_permuted(shear, occlude_permute(vertex, shear.axis));
}

#endif
