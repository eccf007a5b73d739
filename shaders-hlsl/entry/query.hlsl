// Traces a buffer of rays through a scene. CLOSEST or COUNTERS changes the
// answer, and WORK_STEALING has the lanes of a wave help each other.

[[vk::binding(0)]] StructuredBuffer<uint4> scene;
#define OCCLUDE_LOAD(i) scene[i]
#include "occlude/scene.hlsli"
#ifdef WORK_STEALING
#include "work_stealing.hlsli"
#endif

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
    // Threads past the end repeat the last ray, so that waves stay whole.
    uint index = min(thread.x, launch.ray_count - 1u);
    float4 start = rays[2u * index], end = rays[2u * index + 1u];
    OccludeRay ray = { start.xyz, start.w, end.xyz, end.w };
#if defined(CLOSEST)
    OccludeHit hit = occlude_closest(0, ray);
    uint4 answer = uint4(asuint(hit.t), hit.index, asuint(hit.barycentrics));
#elif defined(COUNTERS)
    OccludeTraversal traversal = occlude_traverse(0, ray, OCCLUDE_ON_HIT_STOP);
    uint iterations = scene[0].y - traversal.iterations_left;
    uint4 answer = uint4(occlude_answer(traversal), traversal.node_count, traversal.quad_count, iterations);
#elif defined(WORK_STEALING)
    uint answer = query_with_stealing(0, ray);
#else
    uint answer = occlude_query(0, ray);
#endif
    if (thread.x == index) {
        answers[index] = answer;
    }
}
