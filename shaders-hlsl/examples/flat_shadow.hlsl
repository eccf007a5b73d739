// A fragment shader that takes hard shadows from a small mesh, with no BVH.
// The defines name the layout that the mesh was packed in: watertight-x4-q16-tbuffer.
#define OCCLUDE_RECORD OCCLUDE_VERTICES
#define OCCLUDE_LANES 4
#define OCCLUDE_PRECISION OCCLUDE_Q16
#include "occlude/flat/watertight.hlsli"
#include "occlude/flat/stored.hlsli"

[[vk::binding(0)]] OCCLUDE_TEXELS blockers;
[[vk::binding(1)]] cbuffer Shadow {
    OccludeFrame frame; // Packets::frame
    float3 light;
    uint packet_count; // Packets::len
};

#define OCCLUDE_TEST occlude_flat_watertight
#define OCCLUDE_TBUFFER blockers
#include "occlude/flat/walk.hlsli"

float4 main([[vk::location(0)]] float3 position : POSITION) : SV_Target {
    OccludeRay ray = {position, 0.0, light - position, 1.0};
    return occlude_flat_occluded(ray, frame, 0, packet_count) ? float4(0, 0, 0, 1) : float4(1, 1, 1, 1);
}
