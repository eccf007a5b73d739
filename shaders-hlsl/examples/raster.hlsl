// The include in a fragment shader. Each pixel gets the triangle that lies along +Z from it.

#ifdef VERTEX
// One triangle that covers the viewport.
float4 main(uint corner : SV_VertexID) : SV_Position {
    return float4(corner == 1 ? 3.0 : -1.0, corner == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
#else
[[vk::binding(0)]] StructuredBuffer<uint4> scene;
#define OCCLUDE_LOAD(i) scene[i]
#include "occlude/scene.hlsli"

uint2 main(float4 pixel : SV_Position) : SV_Target {
    OccludeRay ray = {float3(pixel.xy - 0.25, 0.0), 0.0, float3(0.0, 0.0, 1.0), 100.0};
    return uint2(occlude_query(0, ray), occlude_closest(0, ray).index);
}
#endif
