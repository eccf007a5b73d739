// The conservative test of a ray against a node's four boxes.
#ifndef OCCLUDE_TREE_BOXES_HLSLI
#define OCCLUDE_TREE_BOXES_HLSLI

#include "../watertight.hlsli"
#include "layout.hlsli"

// A plane at coordinate p is crossed at p * rate + start, in a time that runs
// from 0 at the origin to 1 at the ray's end, so that `saturate` clips for free.
struct OccludeSlabs {
    float3 rate;
    float3 start;
    float span; // The depth at time 1.
};

// `largest` is the scene's largest coordinate.
OccludeSlabs occlude_slabs(OccludeRay ray, OccludeShear shear, bool remote, float largest) {
    float shrink = occlude_shrink(remote);
    float3 origin = ray.origin * shrink;
    float extent = largest * shrink;
    OccludeSlabs slabs;
    float beyond_scene = mad(asfloat(occlude_largest_bits(ray.origin)), shrink, extent);
    slabs.span = min(shear.far, beyond_scene) * (1.0 + occlude_pow2(-17));

    uint speed = occlude_largest_bits(ray.direction);
    precise float3 heading = ray.direction * occlude_normalizer(speed);
    precise float stretch = slabs.span / (asfloat(speed) * occlude_normalizer(speed));
    // A zero step would make infinities. The packer widens each box by more than is added here.
    float tiny = occlude_pow2(-int(OCCLUDE_STEP_RANGE));
    float3 least = mad(abs(origin), tiny.xxx, max(extent * tiny, occlude_pow2(-int(OCCLUDE_LEAST_STEP))).xxx);
    float3 pace = 1.0 / mad(abs(heading), stretch.xxx, least);
    float3 inverse = asfloat(asuint(pace) | (asuint(heading) & ~OCCLUDE_MAGNITUDE_BITS));
    slabs.rate = inverse * shrink;
    slabs.start = -origin * inverse;
    return slabs;
}

// When a ray enters and leaves four intervals on one axis.
void occlude_cross_slabs(uint4 intervals, float rate, float start, out float4 enter, out float4 leave) {
    float4 middle = mad(asfloat(intervals), rate.xxxx, start.xxxx);
    float4 half_size = abs(asfloat(intervals << OCCLUDE_BOX_SHIFT));
    enter = mad(half_size, -abs(rate).xxxx, middle);
    leave = mad(half_size, abs(rate).xxxx, middle);
}

// A bit for each box that the ray meets, if `limited` then before time `latest`, and when it enters them.
uint occlude_meet_boxes(OccludeSlabs slabs, uint4 x, uint4 y, uint4 z, float3 origin,
                        const bool limited, float latest, out float4 enter) {
    float3 start = mad(origin, slabs.rate, slabs.start);
    float4 enter_x, enter_y, enter_z, leave_x, leave_y, leave_z;
    occlude_cross_slabs(x, slabs.rate.x, start.x, enter_x, leave_x);
    occlude_cross_slabs(y, slabs.rate.y, start.y, enter_y, leave_y);
    occlude_cross_slabs(z, slabs.rate.z, start.z, enter_z, leave_z);
    // As integers, negative times stay below the others, and more GPUs compare three at once.
    enter = asfloat(max(max(max(asint(enter_x), asint(enter_y)), asint(enter_z)), 0));
    float4 leave = asfloat(min(min(asint(saturate(leave_x)), asint(leave_y)), asint(leave_z)));
    leave = limited ? min(leave, latest) : leave;
    // Each time is off by at most 25 * 2^-24 of itself, counting how the triangle
    // test bends the ray. The packer pads for the errors that do not grow with time.
    uint4 early = asuint(mad(leave, -(1.0 + occlude_pow2(-18)).xxxx, enter));
    return (((early.w >> 31) << 1 | early.z >> 31) << 1 | early.y >> 31) << 1 | early.x >> 31;
}

#endif
