// Packs a strided array of f32 transforms, as they are and about the scene's local origin.

#include "constants.hlsli"
#include "float64.hlsli"
#include "strides.hlsli"

[[vk::binding(0)]] StructuredBuffer<uint> source;
[[vk::binding(1)]] RWStructuredBuffer<uint4> given;
[[vk::binding(2)]] RWStructuredBuffer<uint4> localized;

struct Launch {
    uint4 strides;
    uint2 origin_x;
    uint2 origin_y;
    uint2 origin_z;
    uint first_row;
    uint last_row;
    // Whether the matrices have a fourth row.
    uint is_square;
    uint affine_tolerance;
    uint unused_0, unused_1;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

uint4 load_row(uint instance, uint row) {
    uint4 at = element_at(launch.strides, uint3(instance, row, 0u)) + launch.strides.z * uint4(0u, 1u, 2u, 3u);
    return uint4(source[at.x], source[at.y], source[at.z], source[at.w]);
}

// By bits, so that a NaN is not affine on any driver.
bool is_affine(uint4 last_row) {
    uint4 off = uint4(last_row.xyz, asuint(asfloat(last_row.w) - 1.0)) & OCCLUDE_MAGNITUDE_BITS;
    return all(off < launch.affine_tolerance);
}

[numthreads(OCCLUDE_GATHER_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    uint index = launch.first_row + thread.x;
    if (index <= launch.last_row) {
        uint instance = index / 3u, axis = index % 3u;
        uint4 row = load_row(instance, axis);
        given[index] = row;
        uint2 origin = axis == 0u ? launch.origin_x : (axis == 1u ? launch.origin_y : launch.origin_z);
        row.w = narrow(subtract(widen(row.w), origin));
        [branch] if (launch.is_square != 0u) {
            // The builder reports a NaN.
            row.w = is_affine(load_row(instance, 3u)) ? row.w : OCCLUDE_MAGNITUDE_BITS;
        }
        localized[index] = row;
    }
}
