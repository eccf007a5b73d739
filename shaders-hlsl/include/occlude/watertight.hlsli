// The watertight ray-triangle test, on vertices in ray space.
//
// Projection rounds a vertex alike in every triangle that shares it. The edge functions of the
// projected triangle then get their exact signs, so no ray can slip between two triangles.
#ifndef OCCLUDE_WATERTIGHT_HLSLI
#define OCCLUDE_WATERTIGHT_HLSLI

#include "shear.hlsli"

// The edge function: twice the signed area between the ray and an edge. Rounding is monotonic,
// so while both products are rounded, the result has the true sign or is zero.
float occlude_edge(float2 from, float2 to, uint zero) {
    precise float area = OCCLUDE_PIN(from.x * to.y, zero) - OCCLUDE_PIN(from.y * to.x, zero);
    return area;
}

// The leading 12 bits, rounded to nearest. The rest fits 12 bits too.
float2 occlude_leading_half(float2 v) {
    return asfloat((asuint(v) + 0x800u) & 0xfffff000u);
}

// What rounding took from `product`, which is a * b, by Dekker's splitting (1971).
float2 occlude_product_error(float2 a, float2 b, float2 product, uint zero) {
    float2 a_high = occlude_leading_half(a), b_high = occlude_leading_half(b);
    precise float2 a_low = OCCLUDE_PIN(a - a_high, zero);
    precise float2 b_low = OCCLUDE_PIN(b - b_high, zero);
    precise float2 high_error = OCCLUDE_PIN(a_high * b_high - product, zero);
    precise float2 mixed_error = OCCLUDE_PIN(OCCLUDE_PIN(high_error + a_high * b_low, zero) + a_low * b_high, zero);
    precise float2 error = OCCLUDE_PIN(mixed_error + a_low * b_low, zero);
    return error;
}

// The edge function with exact products. It keeps its relative accuracy however much cancels. The
// arguments must be pinned. A `mad` that is `fused` gives the same errors in one instruction.
float occlude_exact_edge(float2 from, float2 to, const bool fused, uint zero) {
    precise float2 product = OCCLUDE_PIN(from * to.yx, zero);
    precise float2 by_mad = mad(from, to.yx, -product);
    float2 error = fused ? by_mad : occlude_product_error(from, to.yx, product, zero);
    precise float area = OCCLUDE_PIN(product.x - product.y, zero) + OCCLUDE_PIN(error.x - error.y, zero);
    return OCCLUDE_PIN(area, zero);
}

// `v`, but not before `earlier` is known. Where Dekker's products are only a fallback, this keeps a compiler from
// overlapping three of them, for which it would take registers from the whole kernel.
float2 occlude_after(float earlier, float2 v, uint zero) {
#ifdef OCCLUDE_TRUST_MAD
    v = asfloat(asuint(v) ^ (asuint(earlier) & zero));
#endif
    return v;
}

// The exact edge function opposite each vertex.
float3 occlude_exact_areas(float2 p, float2 q, float2 r, uint zero) {
    float3 areas;
    [branch] if (occlude_mad_is_fused(zero)) {
        areas = float3(occlude_exact_edge(q, r, true, zero), occlude_exact_edge(r, p, true, zero), occlude_exact_edge(p, q, true, zero));
    } else {
        areas.x = occlude_exact_edge(q, r, false, zero);
        p = occlude_after(areas.x, p, zero);
        areas.y = occlude_exact_edge(occlude_after(areas.x, r, zero), p, false, zero);
        areas.z = occlude_exact_edge(occlude_after(areas.y, p, zero), occlude_after(areas.y, q, zero), false, zero);
    }
    return areas;
}

// A cross product that keeps its accuracy for slivers. The arguments must be pinned.
float3 occlude_exact_cross(float3 u, float3 v, uint zero) {
    const bool fused = OCCLUDE_MAD_IS_FUSED;
    return float3(occlude_exact_edge(u.yz, v.yz, fused, zero), occlude_exact_edge(u.zx, v.zx, fused, zero), occlude_exact_edge(u.xy, v.xy, fused, zero));
}

// The edge function opposite each vertex: its barycentric weight, up to a common factor.
float3 occlude_areas(OccludeShear shear, float3 a, float3 b, float3 c) {
    return float3(occlude_edge(b.xy, c.xy, shear.zero), occlude_edge(c.xy, a.xy, shear.zero),
                  occlude_edge(a.xy, b.xy, shear.zero));
}

// Whether the areas differ in sign, so that the ray misses. Zeros of either sign agree with both.
bool occlude_outside(float3 areas) {
    int3 with_sign = asint(areas);
    uint3 bits = asuint(areas);
    return max(max(with_sign.x, with_sign.y), with_sign.z) > 0 && max(max(bits.x, bits.y), bits.z) > 0x80000000u;
}

// The sign of an edge function, with ties broken as if the ray had moved by (e, e^2) for a tiny e.
int occlude_perturbed_sign(float area, float2 from, float2 to) {
    int by_x = from.x == to.x ? 0 : (from.x < to.x ? 1 : -1);
    int by_y = from.y == to.y ? by_x : (from.y > to.y ? 1 : -1);
    return area == 0.0 ? by_y : (area > 0.0 ? 1 : -1);
}

struct OccludeIntersection {
    float depth;
    float3 weights; // Barycentric.
};

// Whether the ray hits the triangle within its range, for slivers too and at any scale. A ray
// through an edge or a vertex hits all triangles there, or with `break_ties` one for each crossing.
bool occlude_exact_test(OccludeShear shear, float3 a, float3 b, float3 c, const bool break_ties,
                        out OccludeIntersection intersection) {
    uint zero = shear.zero;
    // Normalizing each vertex keeps the signs of its edges, and its products from underflowing.
    uint3 size = asuint(max(abs(float3(a.x, b.x, c.x)), abs(float3(a.y, b.y, c.y))));
    float3 scale = float3(occlude_normalizer(size.x), occlude_normalizer(size.y), occlude_normalizer(size.z));
    precise float2 p = OCCLUDE_PIN(a.xy * scale.x, zero);
    precise float2 q = OCCLUDE_PIN(b.xy * scale.y, zero);
    precise float2 r = OCCLUDE_PIN(c.xy * scale.z, zero);
    float3 areas = occlude_exact_areas(p, q, r, zero);

    // Each area has the scales of two vertices. Multiplying by the third makes the factor common.
    precise float3 third = OCCLUDE_PIN(scale * occlude_normalizer(occlude_largest_bits(scale)), zero);
    precise float3 unnormalized = OCCLUDE_PIN(abs(areas) * third, zero);
    precise float total = OCCLUDE_PIN(unnormalized.x + unnormalized.y, zero) + unnormalized.z;
    // Without area, the triangle is a point or edge-on, and its neighbours do the blocking.
    bool inside = !occlude_outside(areas) && total >= occlude_pow2(-126);
    if (break_ties) {
        int signs = occlude_perturbed_sign(areas.x, b.xy, c.xy) + occlude_perturbed_sign(areas.y, c.xy, a.xy)
                  + occlude_perturbed_sign(areas.z, a.xy, b.xy);
        inside = inside && abs(signs) == 3;
    }

    // Weights first: areas times depths would leave the range of f32.
    precise float3 weights = OCCLUDE_PIN(unnormalized / (inside ? total : 1.0), zero);
    precise float3 terms = OCCLUDE_PIN(weights * float3(a.z, b.z, c.z), zero);
    precise float depth = OCCLUDE_PIN(terms.x + terms.y, zero) + terms.z;
    intersection.weights = weights;
    // The clamp gives a triangle of constant depth exactly that depth.
    intersection.depth = clamp(depth, min(min(a.z, b.z), c.z), max(max(a.z, b.z), c.z));
    return inside && shear.near < intersection.depth && intersection.depth < shear.far;
}

// For a ray that is not outside `areas`. Returns whether `hit` is certain to be the answer of the
// exact test, which costs three times as much.
bool occlude_fast_test(OccludeShear shear, float3 a, float3 b, float3 c, float3 areas, out bool hit) {
    float3 extent = max(max(abs(a), abs(b)), abs(c));
    float3 unnormalized = abs(areas);
    float total = unnormalized.x + unnormalized.y + unnormalized.z;
    // The last term covers products that underflow.
    float error = mad(occlude_gamma(OCCLUDE_FAST_TEST_ERROR) * extent.x, extent.y, occlude_pow2(-100));
    float inverse = 1.0 / max(total, error);
    precise float3 weights = OCCLUDE_PIN(unnormalized * inverse, shear.zero);
    precise float relative_error = OCCLUDE_PIN(error * inverse, shear.zero);
    float depth = dot(weights, float3(a.z, b.z, c.z));
    float margin = min(depth - shear.near, shear.far - depth);
    hit = margin > 0.0;
    return min(min(unnormalized.x, unnormalized.y), unnormalized.z) > error && abs(margin) > relative_error * extent.z;
}

// Whether a triangle blocks the ray.
bool occlude_blocks(OccludeShear shear, float3 a, float3 b, float3 c) {
    float3 areas = occlude_areas(shear, a, b, c);
    bool hit = false;
    [branch] if (!occlude_outside(areas)) {
        [branch] if (!occlude_fast_test(shear, a, b, c, areas, hit)) {
            OccludeIntersection intersection;
            hit = occlude_exact_test(shear, a, b, c, false, intersection);
        }
    }
    return hit;
}

#endif
