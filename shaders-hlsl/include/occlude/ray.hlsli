// A ray, and which rays can be blocked at all.
#ifndef OCCLUDE_RAY_HLSLI
#define OCCLUDE_RAY_HLSLI

// Blocked by a triangle met at tmin < t < tmax, with t in units of the direction.
struct OccludeRay {
    float3 origin;
    float tmin;
    float3 direction;
    float tmax;
};

// Drivers may assume that NaNs, infinities and subnormals do not occur, so
// whatever must tell them apart looks at bits.
#define OCCLUDE_MAGNITUDE_BITS 0x7fffffffu
#define OCCLUDE_INFINITY_BITS 0x7f800000u
#define OCCLUDE_LEAST_NORMAL_BITS 0x00800000u

// 2^exponent, for an exponent from -126 to 127.
float occlude_pow2(int exponent) {
    return asfloat((exponent + 127) << 23);
}

// The bits of the largest magnitude. Those of a NaN exceed all others.
uint occlude_largest_bits(float3 v) {
    uint3 magnitude = asuint(v) & OCCLUDE_MAGNITUDE_BITS;
    return max(max(magnitude.x, magnitude.y), magnitude.z);
}

// The power of two that takes a finite magnitude into [2, 4), or as near as it can.
float occlude_normalizer(uint magnitude_bits) {
    uint exponent = max(magnitude_bits & OCCLUDE_INFINITY_BITS, OCCLUDE_LEAST_NORMAL_BITS);
    return asfloat(OCCLUDE_INFINITY_BITS - exponent);
}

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

#endif
