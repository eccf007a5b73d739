// Whether an end of a segment lies on a triangle, to within rounding.
#ifndef OCCLUDE_TOUCH_HLSLI
#define OCCLUDE_TOUCH_HLSLI

#include "watertight.hlsli"

bool occlude_edge_near_zero(float3 from, float3 along, float tolerance) {
    float3 nearest = from + along * saturate(-dot(from, along) / max(dot(along, along), occlude_pow2(-100)));
    return dot(nearest, nearest) <= tolerance * tolerance;
}

// Whether a triangle comes within `tolerance` of zero. Its coordinates must be under 8.
bool occlude_triangle_near_zero(float3 a, float3 b, float3 c, float tolerance, uint zero) {
    precise float3 ab = OCCLUDE_PIN(b - a, zero);
    precise float3 bc = OCCLUDE_PIN(c - b, zero);
    precise float3 ca = OCCLUDE_PIN(a - c, zero);
    float3 normal = occlude_exact_cross(ab, bc, zero);
    uint area = occlude_largest_bits(normal);
    normal = OCCLUDE_PIN(normal * occlude_normalizer(area), zero);
    float3 sides = float3(dot(cross(a, ab), normal), dot(cross(b, bc), normal), dot(cross(c, ca), normal));
    bool over_face = area >= OCCLUDE_LEAST_NORMAL_BITS && all(sides > 0.0) && abs(dot(normal, a)) <= tolerance * length(normal);
    return over_face || occlude_edge_near_zero(a, ab, tolerance) || occlude_edge_near_zero(b, bc, tolerance)
        || occlude_edge_near_zero(c, ca, tolerance);
}

// Whether either end of the ray's range lies on a triangle in ray space. `displacement` is how
// far packing moved a vertex.
bool occlude_touches_end(OccludeShear shear, float3 a, float3 b, float3 c, float displacement) {
    float reach = asfloat(max(max(occlude_largest_bits(a), occlude_largest_bits(b)), occlude_largest_bits(c)));
    float position = asfloat(occlude_largest_bits(shear.offset)) + reach;
    float error = occlude_gamma(OCCLUDE_VERTEX_ERROR) * reach + occlude_gamma(OCCLUDE_LIFT_POSITION) * position;
    // The shear stretches an error of 1 on each axis to a length of up to 3.
    float tolerance = 3.0 * (error + displacement * abs(shear.scale));
    float scale = occlude_normalizer(asuint(reach + tolerance));

    // A bit for each end that lies within the triangle's depths.
    uint ends = (min(min(a.z, b.z), c.z) - tolerance <= shear.near ? 1u : 0u)
              | (max(max(a.z, b.z), c.z) + tolerance >= shear.far ? 2u : 0u);
    bool touches = false;
    [loop] while (ends != 0u && !touches) {
        float3 end = float3(0.0, 0.0, (ends & 1u) != 0u ? shear.near : shear.far);
        uint zero = shear.zero;
        touches = occlude_triangle_near_zero(OCCLUDE_PIN((a - end) * scale, zero), OCCLUDE_PIN((b - end) * scale, zero),
                                             OCCLUDE_PIN((c - end) * scale, zero), OCCLUDE_PIN(tolerance * scale, zero), zero);
        ends &= ends - 1u;
    }
    return touches;
}

#endif
