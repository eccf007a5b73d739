// The slab test in another frame than the world's: an instance's object space, or that of an oriented
// node. Taking the ray there rounds it, so each slab is widened. docs/numerics.md derives by how much.
#ifndef OCCLUDE_BVH_FRAMES_HLSLI
#define OCCLUDE_BVH_FRAMES_HLSLI

#include "boxes.hlsli"
#include "hooks.hlsli"

// A ray on the axes of a frame, scaled as the shear is.
struct OccludeLocalRay {
    float3 to_frame; // From the ray's origin to the frame's.
    float3 heading;  // The step for one unit of depth.
    float3 gain;     // The most that each axis magnifies an error in the world.
    float distance;  // Between the two origins, in the world.
};

// `frame` is the address of three units: a column of the matrix, and a component of the frame's origin.
OccludeLocalRay occlude_local_ray(OccludeShear shear, uint3 axes, uint frame) {
    uint zero = shear.zero;
    // Loading the columns in the shear's order lets them act on the ray as the triangle test has it.
    float4 x = asfloat(occlude_load(frame + axes.x)), y = asfloat(occlude_load(frame + axes.y)), z = asfloat(occlude_load(frame + axes.z));
    float3 relative = OCCLUDE_PIN(mad(float3(x.w, y.w, z.w), shear.scale.xxx, shear.offset), zero);
    OccludeLocalRay ray;
    ray.to_frame = OCCLUDE_PIN(x.xyz * relative.x + y.xyz * relative.y + z.xyz * relative.z, zero);
    ray.heading = OCCLUDE_PIN(x.xyz * shear.slope.x + y.xyz * shear.slope.y + z.xyz, zero);
    ray.gain = abs(x.xyz) + abs(y.xyz) + abs(z.xyz);
    ray.distance = asfloat(occlude_largest_bits(relative));
    return ray;
}

// Aims the slab test along a ray that may be off by `error` on each axis. The span and the lead stay.
void occlude_widen_slabs(inout OccludeSlabs slabs, OccludeShear shear, OccludeLocalRay ray, float3 error) {
    uint zero = shear.zero;
    // A sixteenth of the error keeps each inverse finite, and is added to the margin.
    float3 magnitude = (1.0 + slabs.lead) / mad(abs(ray.heading), slabs.span.xxx, error / 16.0);
    float3 inverse_direction = asfloat(asuint(magnitude) | (asuint(ray.heading) & ~OCCLUDE_MAGNITUDE_BITS));
    slabs.rate = OCCLUDE_PIN(inverse_direction * shear.scale, zero);
    slabs.start = OCCLUDE_PIN(mad(ray.to_frame, inverse_direction, -slabs.lead.xxx), zero);
    slabs.margin = OCCLUDE_PIN(error * (1.0 + 1.0 / 8.0) * magnitude, zero);
}

// The slab test for the oriented node at `node`. Its time is its own, from the ray's origin
// to beyond the node's quads, so that a traversal need keep nothing for it.
OccludeSlabs occlude_oriented_slabs(OccludeShear shear, uint3 axes, uint node, float reach) {
    OccludeLocalRay ray = occlude_local_ray(shear, axes, node + OCCLUDE_NODE_UNITS);
    float farthest = OCCLUDE_PIN(mad(reach, abs(shear.scale), ray.distance), shear.zero);
    OccludeSlabs slabs = (OccludeSlabs)0;
    slabs.span = OCCLUDE_PIN(min(shear.far, farthest) * (1.0 + occlude_gamma(OCCLUDE_RANGE_SLACK)), shear.zero);
    slabs.tolerance = 1.0 + occlude_gamma(OCCLUDE_SLAB_SLACK);
    occlude_widen_slabs(slabs, shear, ray, occlude_gamma(OCCLUDE_FRAME_ERROR) * farthest.xxx);
    return slabs;
}

#endif
