// The error budget, and the means to control rounding. docs/numerics.md derives each constant.
//
// Errors are counted in roundings: n of them are a relative error of n * 2^-24.
#ifndef OCCLUDE_NUMERICS_HLSLI
#define OCCLUDE_NUMERICS_HLSLI

/// Packing refuses coordinates beyond 2 to this power, so that products of two stay finite.
#define OCCLUDE_MAX_COORDINATE_EXPONENT 60u
/// The most roundings by which the triangle test moves a vertex, of its distance from the ray's origin.
#define OCCLUDE_VERTEX_ERROR 16u
/// The roundings of a coordinate by which the builder pads an AABB.
#define OCCLUDE_COORDINATE_PADDING 8u
/// The roundings of an interval's centre plus its half-size by which the node encoder pads it.
#define OCCLUDE_INTERVAL_PADDING 8u
/// The roundings of its exit time by which a ray may enter an AABB late and still hit it.
#define OCCLUDE_SLAB_SLACK 64u
/// The roundings by which the slab test extends the ray beyond tmax.
#define OCCLUDE_RANGE_SLACK 128u
/// The slab test starts one part in this many before tmin, which magnifies its errors as many times.
#define OCCLUDE_TMIN_GAIN 128u
/// The roundings of a triangle's projected extent within which the fast test defers to the exact one.
#define OCCLUDE_FAST_TEST_ERROR 128u
/// The roundings of an instance's distance, through its inverse, by which a ray is widened in object space.
#define OCCLUDE_INSTANCE_ERROR 32u
/// The roundings of the sum of its terms' magnitudes by which an instance's transform moves a coordinate.
#define OCCLUDE_TRANSFORM_ERROR 5u
/// The roundings of an oriented node's distance plus its reach by which a ray is widened in its frame.
#define OCCLUDE_FRAME_ERROR 48u
/// The most that the magnitudes in a row of an oriented node's matrix sum to.
#define OCCLUDE_FRAME_GAIN 2u
/// An oriented node's reach is at least 2 to minus this, so that the widening is not subnormal.
#define OCCLUDE_LEAST_REACH 80u
/// The roundings of a quad's size plus its coordinates by which a reference reaches beyond its cell.
#define OCCLUDE_CELL_OVERLAP 16u
/// The roundings of the distance to a triangle's farthest vertex by which a lift clears it.
#define OCCLUDE_LIFT_REACH (2u * OCCLUDE_VERTEX_ERROR)
/// The roundings of the origin's coordinates by which a lift clears a triangle.
#define OCCLUDE_LIFT_POSITION 4u
/// The roundings of the largest coordinate plus the origin's within which a sieve culls nothing.
#define OCCLUDE_SIEVE_SLACK 64u
/// The roundings of a grid's bias that a sieve adds to that.
#define OCCLUDE_SIEVE_BIAS_SLACK 8u

// Drivers may assume that NaNs, infinities and subnormals do not occur, so
// whatever must tell them apart looks at bits.
#define OCCLUDE_MAGNITUDE_BITS 0x7fffffffu
#define OCCLUDE_INFINITY_BITS 0x7f800000u
#define OCCLUDE_LEAST_NORMAL_BITS 0x00800000u

// Rounds x to f32 here: no compiler can fuse or reassociate across an integer operation.
// `zero` must be a 0 that the compiler cannot prove, such as the sign bit of a loaded magnitude.
//
// `precise` asks for the same at no cost, but wgpu and fast-math builds drop it. Define
// OCCLUDE_TRUST_PRECISE only where the compiler and the driver both honour it.
//
// OCCLUDE_TRUST_MAD adds that `mad` is precise too, and so rounds alike wherever it stands. shaderc
// drops `precise` from a `mad`, and `cargo xtask shaders` puts it back for our own kernels.
#if defined(OCCLUDE_TRUST_PRECISE) || defined(OCCLUDE_TRUST_MAD)
#define OCCLUDE_PIN(x, zero) (x)
#else
#define OCCLUDE_PIN(x, zero) asfloat(asuint(x) ^ (zero))
#endif

// True on a target that promises it, as CUDA does.
#ifndef OCCLUDE_MAD_IS_FUSED
#define OCCLUDE_MAD_IS_FUSED false
#endif

// 2^exponent, for an exponent from -126 to 127.
float occlude_pow2(int exponent) {
    return asfloat((exponent + 127) << 23);
}

// The relative error of `count` roundings: gamma(n), to first order.
float occlude_gamma(uint count) {
    return float(count) * occlude_pow2(-24);
}

// The bits of the largest magnitude. Those of a NaN exceed all others.
uint occlude_largest_bits(float3 v) {
    uint3 magnitude = asuint(v) & OCCLUDE_MAGNITUDE_BITS;
    return max(max(magnitude.x, magnitude.y), magnitude.z);
}

// The power of two that takes a finite magnitude into [2, 4), or as near as it can.
float occlude_normalizer(uint magnitude_bits) {
    return asfloat(~max(magnitude_bits, OCCLUDE_LEAST_NORMAL_BITS) & OCCLUDE_INFINITY_BITS);
}

// Whether `mad` is known to round only once. Vulkan does not promise that, but it gives every precise
// `mad` the same precision, so one that needs the whole product tells. `zero` is as for OCCLUDE_PIN.
bool occlude_mad_is_fused(uint zero) {
#ifdef OCCLUDE_TRUST_MAD
    float x = asfloat(asuint(1.0) + 1u + zero);
    precise float square = x * x;
    precise float error = mad(x, x, -square);
    return OCCLUDE_MAD_IS_FUSED || error == occlude_pow2(-46);
#else
    return OCCLUDE_MAD_IS_FUSED;
#endif
}

#endif
