// Instances. Only the slab test runs in an instance's object space, with the ray widened by its
// error. Triangles are tested in world space, so instances that abut cannot leak at their seams.
#ifndef OCCLUDE_BVH_INSTANCES_HLSLI
#define OCCLUDE_BVH_INSTANCES_HLSLI

#include "boxes.hlsli"
#include "hooks.hlsli"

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
    uint zero = shear.zero;
    // Loading the columns in the shear's order lets them act on the ray as the triangle test has it.
    float4 x = asfloat(occlude_load(leaf + axes.x)), y = asfloat(occlude_load(leaf + axes.y)), z = asfloat(occlude_load(leaf + axes.z));
    float3 relative = OCCLUDE_PIN(mad(float3(x.w, y.w, z.w), shear.scale.xxx, shear.offset), zero);
    float3 to_mesh = OCCLUDE_PIN(x.xyz * relative.x + y.xyz * relative.y + z.xyz * relative.z, zero);
    float3 heading = OCCLUDE_PIN(x.xyz * shear.slope.x + y.xyz * shear.slope.y + z.xyz, zero);

    // Each margin's bits move up to the exponent. Those that follow it only make it larger.
    const uint top = 31u - OCCLUDE_MARGIN_BITS;
    float3 fixed_error = abs(asfloat(margins.xxx << uint3(top - 2u * OCCLUDE_MARGIN_BITS, top - OCCLUDE_MARGIN_BITS, top)));
    float distance = OCCLUDE_PIN(occlude_gamma(OCCLUDE_INSTANCE_ERROR) * asfloat(occlude_largest_bits(relative)), zero);
    float3 error = mad(abs(x.xyz) + abs(y.xyz) + abs(z.xyz), distance.xxx, mad(fixed_error, abs(shear.scale).xxx, occlude_pow2(-110).xxx));

    // A sixteenth of the error keeps each inverse finite, and is added to the margin.
    float3 magnitude = (1.0 + slabs.lead) / mad(abs(heading), slabs.span.xxx, error / 16.0);
    float3 inverse_direction = asfloat(asuint(magnitude) | (asuint(heading) & ~OCCLUDE_MAGNITUDE_BITS));
    slabs.rate = OCCLUDE_PIN(inverse_direction * shear.scale, zero);
    slabs.start = OCCLUDE_PIN(mad(to_mesh, inverse_direction, -slabs.lead.xxx), zero);
    slabs.margin = OCCLUDE_PIN(error * (1.0 + 1.0 / 8.0) * magnitude, zero);
}

#endif
