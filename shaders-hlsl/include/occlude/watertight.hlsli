// The watertight ray-triangle test, after Woop, Benthin and Wald, "Watertight
// Ray/Triangle Intersection" (2013), with Dekker's exact products (1971).
//
// Vertices are projected along the ray, which rounds each one the same way in
// every triangle that shares it. Whether the ray passes through a projected
// triangle is then decided exactly, so no ray can slip between two of them.
// `precise` keeps a driver from fusing or reordering the steps that rely on it.
#ifndef OCCLUDE_WATERTIGHT_HLSLI
#define OCCLUDE_WATERTIGHT_HLSLI

#include "ray.hlsli"

// The frame in which a ray starts at zero and runs along +z.
struct OccludeShear {
    uint axis;     // The direction's largest component, which becomes z.
    float scale;   // A power of two, negative where that component is.
    float3 offset; // Minus the permuted origin, times the scale.
    float2 slope;  // The permuted direction's x and y, over its z.
    float near;    // The range, as depths along z.
    float far;
};

// Swaps component `axis` with z. Triangles block from both sides, so handedness does not matter.
float3 occlude_permute(float3 v, uint axis) {
    return float3(axis == 0 ? v.z : v.x, axis == 1 ? v.z : v.y, axis == 0 ? v.x : (axis == 1 ? v.y : v.z));
}

// Which components `occlude_permute` puts in x, y and z.
uint3 occlude_permutation(uint axis) {
    return uint3(2u >> 2u * axis, 1u + (axis & 1u), axis);
}

// t * speed for a t of zero or more, infinity included, and capped beyond every vertex.
float occlude_depth_at(uint t_bits, float speed) {
    // The bits of about 2^65 / speed.
    uint cap = min(((65u + 254u) << 23) - asuint(speed), OCCLUDE_INFINITY_BITS);
    float depth = asfloat(t_bits < cap ? t_bits : 0u) * speed;
    return t_bits < cap ? depth : occlude_pow2(66);
}

// Packing keeps vertices within 2^60. An origin beyond that shrinks the frame,
// so that a product of two projected coordinates stays finite.
bool occlude_remote(OccludeRay ray) {
    return occlude_largest_bits(ray.origin) > asuint(occlude_pow2(60));
}

float occlude_shrink(bool remote) {
    return remote ? occlude_pow2(-68) : 1.0;
}

// Whether the direction is so short that its subnormal components matter, or so long that a subnormal range does.
bool occlude_extreme(OccludeRay ray) {
    uint least = asuint(occlude_pow2(-100));
    return occlude_largest_bits(ray.direction) - least >= asuint(occlude_pow2(26)) - least;
}

// x times 2^24 or 2^-24, by its bits. Growing makes a subnormal normal, and infinity stays.
float occlude_rescaled(float x, bool grow) {
    const uint shift = 24u << 23;
    uint bits = asuint(x) & OCCLUDE_MAGNITUDE_BITS;
    uint grown = bits < OCCLUDE_LEAST_NORMAL_BITS ? asuint(float(bits) * occlude_pow2(24 - 149))
                                                  : min(bits + shift, OCCLUDE_INFINITY_BITS);
    uint shrunk = bits < shift + OCCLUDE_LEAST_NORMAL_BITS ? 0u : (bits < OCCLUDE_INFINITY_BITS ? bits - shift : bits);
    return asfloat((grow ? grown : shrunk) | (asuint(x) & ~OCCLUDE_MAGNITUDE_BITS));
}

// The same points of the same line, with no subnormal that matters left for a driver to flush.
OccludeRay occlude_moderated(OccludeRay ray) {
    [branch] if (occlude_extreme(ray)) {
        bool slow = occlude_largest_bits(ray.direction) < asuint(1.0);
        float3 d = ray.direction;
        ray.direction = float3(occlude_rescaled(d.x, slow), occlude_rescaled(d.y, slow), occlude_rescaled(d.z, slow));
        ray.tmin = occlude_rescaled(ray.tmin, !slow);
        ray.tmax = occlude_rescaled(ray.tmax, !slow);
    }
    return ray;
}

// `occlude_shear`, for a caller that has branched on `occlude_remote` to fold the constants.
OccludeShear occlude_shear_of(OccludeRay ray, bool remote) {
    uint largest = occlude_largest_bits(ray.direction);
    uint3 magnitude = asuint(ray.direction) & OCCLUDE_MAGNITUDE_BITS;
    OccludeShear shear;
    shear.axis = magnitude.z == largest ? 2u : (magnitude.y == largest ? 1u : 0u);

    // Vulkan bounds a division's error only for divisors of moderate size.
    precise float3 direction = occlude_permute(ray.direction, shear.axis) * occlude_normalizer(largest);
    precise float2 slope = direction.xy / direction.z;
    shear.slope = slope;

    float shrink = occlude_shrink(remote);
    shear.scale = direction.z < 0.0 ? -shrink : shrink;
    precise float3 offset = -shear.scale * occlude_permute(ray.origin, shear.axis);
    shear.offset = offset;

    // The cap applies after the shrinking, which the speed takes if it is large enough, or else t.
    float speed = asfloat(largest);
    uint2 range = uint2(max(asint(ray.tmin), 0), asuint(ray.tmax));
    [branch] if (remote) {
        if (speed > 1.0) {
            speed *= shrink;
        } else {
            range.x = asuint(asfloat(range.x) * shrink);
            range.y = range.y == OCCLUDE_INFINITY_BITS ? range.y : asuint(asfloat(range.y) * shrink);
        }
    }
    shear.near = occlude_depth_at(range.x, speed);
    shear.far = occlude_depth_at(range.y, speed);
    return shear;
}

// The ray must be traceable, and moderated.
OccludeShear occlude_shear(OccludeRay ray) {
    return occlude_shear_of(ray, occlude_remote(ray));
}

// A vertex, already permuted, in the ray's frame.
float3 occlude_project_permuted(OccludeShear shear, float3 vertex) {
    // shaderc drops `precise` from a `mad`, so only this one, whose product is exact, may be one.
    float3 relative = mad(vertex, shear.scale.xxx, shear.offset);
    precise float2 across = relative.xy - shear.slope * relative.z;
    return float3(across, relative.z);
}

// A vertex in the ray's frame.
float3 occlude_project(OccludeShear shear, float3 vertex) {
    return occlude_project_permuted(shear, occlude_permute(vertex, shear.axis));
}

// Twice the signed area between the ray and an edge. Rounding never reorders
// the two products, so the result has the true sign or is zero.
float occlude_edge(float2 from, float2 to) {
    precise float area = from.x * to.y - from.y * to.x;
    return area;
}

// The leading 12 bits, rounded to nearest. The rest fits 12 bits too.
float2 occlude_leading_half(float2 v) {
    return asfloat((asuint(v) + 0x800u) & 0xfffff000u);
}

// The same area with the products' rounding errors put back. It keeps its
// relative accuracy however much cancels.
float occlude_exact_edge(float2 from, float2 to) {
    float2 a = from, b = to.yx;
    float2 a_high = occlude_leading_half(a), b_high = occlude_leading_half(b);
    precise float2 a_low = a - a_high;
    precise float2 b_low = b - b_high;
    precise float2 product = a * b;
    precise float2 lost = (((a_high * b_high - product) + a_high * b_low) + a_low * b_high) + a_low * b_low;
    precise float area = (product.x - product.y) + (lost.x - lost.y);
    return area;
}

// The areas opposite each projected vertex: its weight, up to a common factor.
float3 occlude_areas(float3 a, float3 b, float3 c) {
    return float3(occlude_edge(b.xy, c.xy), occlude_edge(c.xy, a.xy), occlude_edge(a.xy, b.xy));
}

// Whether the areas differ in sign, so that the ray misses. Zeros of either sign agree with both.
bool occlude_outside(float3 areas) {
    int3 with_sign = asint(areas);
    uint3 bits = asuint(areas);
    return max(max(with_sign.x, with_sign.y), with_sign.z) > 0 && max(max(bits.x, bits.y), bits.z) > 0x80000000u;
}

// Where a ray meets a triangle.
struct OccludeCrossing {
    float depth;
    float3 weights;
};

// The full test on projected vertices, for slivers and at any scale.
bool occlude_meets(OccludeShear shear, float3 a, float3 b, float3 c, out OccludeCrossing crossing) {
    // Scaling a vertex keeps the signs of its edges, and its products from underflowing.
    uint3 size = uint3(occlude_largest_bits(a.xyy), occlude_largest_bits(b.xyy), occlude_largest_bits(c.xyy));
    float3 scale = float3(occlude_normalizer(size.x), occlude_normalizer(size.y), occlude_normalizer(size.z));
    precise float2 p = a.xy * scale.x;
    precise float2 q = b.xy * scale.y;
    precise float2 r = c.xy * scale.z;
    float3 areas = float3(occlude_exact_edge(q, r), occlude_exact_edge(r, p), occlude_exact_edge(p, q));

    // An area carries the scales of the other two vertices. Give it the third.
    precise float3 shares = abs(areas) * (scale * occlude_normalizer(occlude_largest_bits(scale)));
    precise float total = shares.x + shares.y + shares.z;
    // Without area, the triangle is a point or edge-on, and its neighbours do the blocking.
    bool inside = !occlude_outside(areas) && total >= occlude_pow2(-126);

    // Weights first: areas times depths would leave the range of f32.
    precise float3 weights = shares / (inside ? total : 1.0);
    precise float depth = weights.x * a.z + weights.y * b.z + weights.z * c.z;
    crossing.weights = weights;
    // Rounding must not take a triangle that faces the ray off its own depth.
    crossing.depth = clamp(depth, min(min(a.z, b.z), c.z), max(max(a.z, b.z), c.z));
    return inside && shear.near < crossing.depth && crossing.depth < shear.far;
}

// For a ray that is not outside: whether the plain areas settle the answer, and if so `blocked`.
// It is then the answer of `occlude_meets`, at a third of the cost.
bool occlude_settles(OccludeShear shear, float3 a, float3 b, float3 c, float3 areas, out bool blocked) {
    float3 reach = max(max(abs(a), abs(b)), abs(c));
    float3 shares = abs(areas);
    float total = shares.x + shares.y + shares.z;
    // Each area is off by at most 2^-22 reach.x reach.y, which moves the depth
    // by six times that times reach.z over the total. The other three quarters
    // of this bound cover both tests' rounding of the depth itself, and its
    // last term covers products that underflow.
    float doubt = mad(occlude_pow2(-17) * reach.x, reach.y, occlude_pow2(-100));
    float inverse = 1.0 / max(total, doubt);
    precise float3 weights = shares * inverse;
    precise float relative_doubt = doubt * inverse;
    float depth = dot(weights, float3(a.z, b.z, c.z));
    float within = min(depth - shear.near, shear.far - depth);
    blocked = within > 0.0;
    return min(min(shares.x, shares.y), shares.z) > doubt && abs(within) > relative_doubt * reach.z;
}

// Whether a triangle blocks a ray that is not outside its areas.
bool occlude_blocks_inside(OccludeShear shear, float3 a, float3 b, float3 c, float3 areas) {
    bool blocked;
    [branch] if (!occlude_settles(shear, a, b, c, areas, blocked)) {
        OccludeCrossing crossing;
        blocked = occlude_meets(shear, a, b, c, crossing);
    }
    return blocked;
}

// Whether a triangle blocks the ray, given its projected vertices.
bool occlude_blocks(OccludeShear shear, float3 a, float3 b, float3 c) {
    float3 areas = occlude_areas(a, b, c);
    bool blocked = false;
    [branch] if (!occlude_outside(areas)) {
        blocked = occlude_blocks_inside(shear, a, b, c, areas);
    }
    return blocked;
}

#endif
