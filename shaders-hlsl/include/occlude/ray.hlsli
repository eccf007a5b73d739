// A ray, and which rays can be blocked at all.
#ifndef OCCLUDE_RAY_HLSLI
#define OCCLUDE_RAY_HLSLI

#include "numerics.hlsli"

// Blocked by a triangle hit at tmin < t < tmax, with t in units of the direction.
struct OccludeRay {
    float3 origin;
    float tmin;
    float3 direction;
    float tmax;
};

// False for a NaN anywhere, an infinite origin or direction, a direction that
// is zero or subnormal, and an empty range.
bool occlude_traceable(OccludeRay ray) {
    uint direction = occlude_largest_bits(ray.direction);
    return max(occlude_largest_bits(ray.origin), direction) < OCCLUDE_INFINITY_BITS
        && direction >= OCCLUDE_LEAST_NORMAL_BITS
        && (asuint(ray.tmin) & OCCLUDE_MAGNITUDE_BITS) <= OCCLUDE_INFINITY_BITS
        && asuint(ray.tmax) <= OCCLUDE_INFINITY_BITS
        && max(asint(ray.tmin), 0) < asint(ray.tmax);
}

// Keeps the caller's arithmetic for the ray from being folded into ours, differently at each use.
OccludeRay occlude_pinned(OccludeRay ray, uint zero) {
    ray.origin = OCCLUDE_PIN(ray.origin, zero);
    ray.direction = OCCLUDE_PIN(ray.direction, zero);
    return ray;
}

// Whether the direction is so short that its subnormal components matter, or so long that a subnormal range does.
bool occlude_needs_rescaling(OccludeRay ray) {
    uint least = asuint(occlude_pow2(-100));
    return occlude_largest_bits(ray.direction) - least >= asuint(occlude_pow2(26)) - least;
}

// x times 2^24 or 2^-24, by its bits. Growing makes a subnormal normal, and infinity stays.
float occlude_shift_exponent(float x, bool grow) {
    const uint shift = 24u << 23;
    uint bits = asuint(x) & OCCLUDE_MAGNITUDE_BITS;
    uint grown = bits < OCCLUDE_LEAST_NORMAL_BITS ? asuint(float(bits) * occlude_pow2(24 - 149))
                                                  : min(bits + shift, OCCLUDE_INFINITY_BITS);
    uint shrunk = bits < shift + OCCLUDE_LEAST_NORMAL_BITS ? 0u : (bits < OCCLUDE_INFINITY_BITS ? bits - shift : bits);
    return asfloat((grow ? grown : shrunk) | (asuint(x) & ~OCCLUDE_MAGNITUDE_BITS));
}

// The same segment, with the direction and the range scaled so that flushing subnormals changes nothing.
OccludeRay occlude_rescaled(OccludeRay ray) {
    [branch] if (occlude_needs_rescaling(ray)) {
        bool slow = occlude_largest_bits(ray.direction) < asuint(1.0);
        float3 d = ray.direction;
        ray.direction = float3(occlude_shift_exponent(d.x, slow), occlude_shift_exponent(d.y, slow),
                               occlude_shift_exponent(d.z, slow));
        ray.tmin = occlude_shift_exponent(ray.tmin, !slow);
        ray.tmax = occlude_shift_exponent(ray.tmax, !slow);
    }
    return ray;
}

// Whether the origin lies beyond every vertex that packing allows.
bool occlude_far_origin(OccludeRay ray) {
    return occlude_largest_bits(ray.origin) > asuint(occlude_pow2(int(OCCLUDE_MAX_COORDINATE_EXPONENT)));
}

// Scales space so that even a far origin lies within that limit.
float occlude_space_scale(bool far_origin) {
    return far_origin ? occlude_pow2(int(OCCLUDE_MAX_COORDINATE_EXPONENT) - 128) : 1.0;
}

#endif
