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
    float length; // The depth at time 1.
};

// `largest` is the scene's largest coordinate.
OccludeSlabs occlude_slabs(OccludeRay ray, OccludeShear shear, float largest) {
    float shrink = abs(shear.scale);
    float3 origin = ray.origin * shrink;
    float3 extent = max(abs(origin), largest * shrink);
    OccludeSlabs slabs;
    slabs.length = min(shear.far, 2.0 * max(max(extent.x, extent.y), extent.z)) * (1.0 + occlude_pow2(-17));

    precise float3 heading = ray.direction * occlude_normalizer(occlude_largest_bits(ray.direction));
    precise float3 step = heading * (slabs.length / asfloat(occlude_largest_bits(heading)));
    // A zero step would make infinities. The packer widens each box by more than this one.
    float3 least = max(extent * occlude_pow2(-int(OCCLUDE_STEP_RANGE)), occlude_pow2(-int(OCCLUDE_LEAST_STEP)));
    precise float3 inverse = 1.0 / float3(
        abs(step.x) < least.x ? least.x : step.x,
        abs(step.y) < least.y ? least.y : step.y,
        abs(step.z) < least.z ? least.z : step.z);
    precise float3 rate = inverse * shrink;
    precise float3 start = -origin * inverse;
    slabs.rate = rate;
    slabs.start = start;
    return slabs;
}

// When the ray enters and leaves each box. It meets those that it enters first.
void occlude_box_times(OccludeSlabs slabs, uint4 x, uint4 y, uint4 z, float3 origin, out float4 enter, out float4 leave) {
    float3 start = mad(origin, slabs.rate, slabs.start);
    float4 middle_x = mad(asfloat(x), slabs.rate.xxxx, start.xxxx);
    float4 middle_y = mad(asfloat(y), slabs.rate.yyyy, start.yyyy);
    float4 middle_z = mad(asfloat(z), slabs.rate.zzzz, start.zzzz);
    float4 half_x = abs(asfloat(x << OCCLUDE_BOX_SHIFT));
    float4 half_y = abs(asfloat(y << OCCLUDE_BOX_SHIFT));
    float4 half_z = abs(asfloat(z << OCCLUDE_BOX_SHIFT));
    float3 pace = abs(slabs.rate);
    enter = max(max(saturate(mad(half_x, -pace.xxxx, middle_x)), mad(half_y, -pace.yyyy, middle_y)), mad(half_z, -pace.zzzz, middle_z));
    leave = min(min(mad(half_x, pace.xxxx, middle_x), mad(half_y, pace.yyyy, middle_y)), mad(half_z, pace.zzzz, middle_z));
    // Each time is off by at most 25 * 2^-24 of itself, counting how the triangle
    // test bends the ray. The packer pads for the errors that do not grow with time.
    leave = saturate(leave * (1.0 + occlude_pow2(-18)));
}

#endif
