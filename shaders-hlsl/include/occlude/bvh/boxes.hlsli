// The conservative slab test of a ray against a node's four AABBs.
#ifndef OCCLUDE_BVH_BOXES_HLSLI
#define OCCLUDE_BVH_BOXES_HLSLI

#include "../shear.hlsli"
#include "layout.hlsli"

// The ray crosses a plane at coordinate p at the time p * rate + start. Time runs from 0 just
// before tmin to 1 just after tmax, so that GPUs clip to both ends for free.
struct OccludeSlabs {
    float3 rate;
    float3 start;
    float3 margin;   // In an instance, the time by which each slab is widened on both sides.
    float tolerance; // The factor by which a ray may enter an AABB after it has left.
    float span;      // The depth at time 1.
    float lead;      // How long before time 0 the ray leaves its origin.
};

// `largest` is the scene's largest coordinate.
OccludeSlabs occlude_slabs(OccludeRay ray, OccludeShear shear, bool far_origin, bool has_tmin, float largest) {
    uint zero = shear.zero;
    float scale = occlude_space_scale(far_origin);
    float3 origin = far_origin ? OCCLUDE_PIN(ray.origin * scale, zero) : ray.origin;
    float extent = far_origin ? OCCLUDE_PIN(largest * scale, zero) : largest;
    OccludeSlabs slabs;
    float beyond_scene = mad(asfloat(occlude_largest_bits(ray.origin)), scale, extent);
    slabs.span = min(shear.far, beyond_scene) * (1.0 + occlude_gamma(OCCLUDE_RANGE_SLACK));

    uint speed = occlude_largest_bits(ray.direction);
    precise float3 heading = OCCLUDE_PIN(ray.direction * occlude_normalizer(speed), zero);
    precise float stretch = OCCLUDE_PIN(slabs.span / OCCLUDE_PIN(asfloat(speed) * occlude_normalizer(speed), zero), zero);
    // A zero component would have an infinite inverse. The builder pads each AABB by more than is added here.
    float tiny = occlude_pow2(-int(OCCLUDE_STEP_RANGE));
    float3 least = mad(abs(origin), tiny.xxx, max(extent * tiny, occlude_pow2(-int(OCCLUDE_LEAST_STEP))).xxx);
    float3 magnitude = 1.0 / mad(abs(heading), stretch.xxx, least);
    float3 inverse_direction = asfloat(asuint(magnitude) | (asuint(heading) & ~OCCLUDE_MAGNITUDE_BITS));

    // Move time 0 from the origin to tmin. That magnifies errors, which a tiny tmin does not repay.
    slabs.lead = 0.0;
    slabs.margin = (float3)0.0;
    slabs.tolerance = 1.0 + occlude_gamma(OCCLUDE_SLAB_SLACK);
    [branch] if (has_tmin && shear.near > max(slabs.span * occlude_pow2(-14), occlude_pow2(-100))) {
        float skipped = shear.near / max(slabs.span, shear.near) * (1.0 - 1.0 / float(OCCLUDE_TMIN_GAIN));
        slabs.lead = OCCLUDE_PIN(skipped / (1.0 - skipped), zero);
        slabs.tolerance = 1.0 + occlude_gamma(OCCLUDE_SLAB_SLACK * OCCLUDE_TMIN_GAIN);
        inverse_direction = OCCLUDE_PIN(inverse_direction * (1.0 + slabs.lead), zero);
    }
    slabs.rate = far_origin ? OCCLUDE_PIN(inverse_direction * scale, zero) : inverse_direction;
    slabs.start = OCCLUDE_PIN(mad(-origin, inverse_direction, -slabs.lead.xxx), zero);
    return slabs;
}

// A time just after the ray reaches a depth.
float occlude_time_after(OccludeSlabs slabs, float depth) {
    return depth / slabs.span * (1.0 + slabs.lead) * (1.0 + occlude_gamma(OCCLUDE_RANGE_SLACK)) - slabs.lead;
}

// When a ray enters and leaves four intervals on one axis. The padding allows for these sums
// in any order, fused or not, so nothing is pinned.
void occlude_cross_slabs(uint4 intervals, float rate, float start, const bool widened, float margin, out float4 enter, out float4 leave) {
    float4 middle = mad(asfloat(intervals), rate.xxxx, start.xxxx);
    float4 half_size = abs(asfloat(intervals << OCCLUDE_BOX_SHIFT));
    float4 half_time = mad(half_size, abs(rate).xxxx, margin.xxxx);
    enter = widened ? middle - half_time : mad(half_size, -abs(rate).xxxx, middle);
    leave = widened ? middle + half_time : mad(half_size, abs(rate).xxxx, middle);
}

// A bit for each AABB that the ray hits, and when it leaves them. `start` is when it crosses the planes of the
// node's origin. Only if `widened` does the margin apply, and only if `limited` does the ray end at the time `latest`.
uint occlude_intersect_boxes(OccludeSlabs slabs, uint4 x, uint4 y, uint4 z, float3 start,
                             const bool widened, const bool limited, float latest, out float4 leave) {
    float4 enter_x, enter_y, enter_z, leave_x, leave_y, leave_z;
    occlude_cross_slabs(x, slabs.rate.x, start.x, widened, slabs.margin.x, enter_x, leave_x);
    occlude_cross_slabs(y, slabs.rate.y, start.y, widened, slabs.margin.y, enter_y, leave_y);
    occlude_cross_slabs(z, slabs.rate.z, start.z, widened, slabs.margin.z, enter_z, leave_z);
    // Compared as integers, for which more GPUs have a three-way min and max. Negative
    // floats then sort backwards, but still below all others, which is enough.
    float4 enter = asfloat(max(max(max(asint(enter_x), asint(enter_y)), asint(enter_z)), 0));
    leave = asfloat(min(min(asint(saturate(leave_x)), asint(leave_y)), asint(leave_z)));
    // The sign bit is set where enter < leave * tolerance.
    uint4 hit = asuint(mad(limited ? min(leave, latest) : leave, -slabs.tolerance.xxxx, enter));
    return (((hit.w >> 31) << 1 | hit.z >> 31) << 1 | hit.y >> 31) << 1 | hit.x >> 31;
}

#endif
