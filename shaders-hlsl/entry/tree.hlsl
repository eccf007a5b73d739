// Traces a buffer of rays through a scene. CLOSEST or COUNTERS changes the answer.

[[vk::binding(0)]] StructuredBuffer<uint4> scene;
#define OCCLUDE_LOAD(i) scene[i]
#include "occlude/scene.hlsli"

[[vk::binding(1)]] StructuredBuffer<float4> rays;
#if defined(CLOSEST) || defined(COUNTERS)
[[vk::binding(2)]] RWStructuredBuffer<uint4> answers;
#else
[[vk::binding(2)]] RWStructuredBuffer<uint> answers;
#endif

struct Launch {
    uint ray_count;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

[numthreads(OCCLUDE_TREE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    uint index = thread.x;
    if (index >= launch.ray_count) {
        return;
    }
    float4 start = rays[2u * index], end = rays[2u * index + 1u];
    OccludeRay ray = { start.xyz, start.w, end.xyz, end.w };
#if defined(CLOSEST)
    OccludeHit hit = occlude_closest(0, ray);
    answers[index] = uint4(asuint(hit.t), hit.index, asuint(hit.barycentrics));
#elif defined(COUNTERS)
    OccludeWalk walk = occlude_walk(0, ray, false);
    answers[index] = uint4(walk.answer, walk.nodes, walk.quads, walk.steps);
#else
    answers[index] = occlude_query(0, ray);
#endif
}
