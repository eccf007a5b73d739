// Moves rays that start on triangles just clear of them, ready to be traced.

#include "occlude/lift.hlsli"
#include "occlude/bvh/layout.hlsli"

// Three for each ray: the vertices that it starts between, with the scene's displacement in w.
[[vk::binding(0)]] StructuredBuffer<float4> vertices;
[[vk::binding(1)]] StructuredBuffer<float4> rays;
[[vk::binding(2)]] RWStructuredBuffer<float4> lifted;

struct Launch {
    uint ray_count;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

[numthreads(OCCLUDE_TRACE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    uint index = thread.x;
    if (index < launch.ray_count) {
        float4 a = vertices[3u * index], b = vertices[3u * index + 1u], c = vertices[3u * index + 2u];
        float4 start = rays[2u * index], end = rays[2u * index + 1u];
        OccludeRay ray = { start.xyz, start.w, end.xyz, end.w };
        ray = occlude_lift(ray, a.xyz, b.xyz, c.xyz, a.w);
        lifted[2u * index] = float4(ray.origin, ray.tmin);
        lifted[2u * index + 1u] = float4(ray.direction, ray.tmax);
    }
}
