// Instances. Only the slab test runs in an instance's object space, with the ray widened by its
// error. Triangles are tested in world space, so instances that abut cannot leak at their seams.
#ifndef OCCLUDE_BVH_INSTANCES_HLSLI
#define OCCLUDE_BVH_INSTANCES_HLSLI

#include "frames.hlsli"

// One world coordinate of four vertices. This formula, with each step rounded, defines the scene.
float4 occlude_transform(float4 row, float4 x, float4 y, float4 z, uint zero) {
    precise float4 xy = OCCLUDE_PIN(OCCLUDE_PIN(row.x * x, zero) + OCCLUDE_PIN(row.y * y, zero), zero);
    precise float4 world = OCCLUDE_PIN(OCCLUDE_PIN(xy + OCCLUDE_PIN(row.z * z, zero), zero) + row.w, zero);
    return world;
}

// The address of the rows of an instance's object-to-world matrix.
uint occlude_transform_address(uint scene, uint instance) {
    return scene + occlude_load(scene).w + OCCLUDE_TRANSFORM_UNITS * instance;
}

// Takes the slab test to the object space of the instance whose leaf is at `leaf`. Time stays the world's.
void occlude_to_object_space(inout OccludeSlabs slabs, OccludeShear shear, uint3 axes, uint leaf, uint margins) {
    OccludeLocalRay ray = occlude_local_ray(shear, axes, leaf);
    // Each margin's bits move up to the exponent. Those that follow it only make it larger.
    const uint top = 31u - OCCLUDE_MARGIN_BITS;
    float3 fixed_error = abs(asfloat(margins.xxx << uint3(top - 2u * OCCLUDE_MARGIN_BITS, top - OCCLUDE_MARGIN_BITS, top)));
    float drift = OCCLUDE_PIN(occlude_gamma(OCCLUDE_INSTANCE_ERROR) * ray.distance, shear.zero);
    float3 error = mad(ray.gain, drift.xxx, mad(fixed_error, abs(shear.scale).xxx, occlude_pow2(-110).xxx));
    occlude_widen_slabs(slabs, shear, ray, error);
}

#endif
