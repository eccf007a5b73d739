// Answers one query for each ray of a buffer. A macro chooses the query, and without any it is
// occlusion, for which WORK_STEALING has the lanes of a wave help each other.

[[vk::binding(0)]] StructuredBuffer<uint4> scene;
#define OCCLUDE_LOAD(i) scene[i]
#include "occlude/scene.hlsli"

struct Launch {
    uint ray_count;
    uint mask;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

#if defined(CLOSEST)
typedef uint4 Answer;
Answer query(OccludeRay ray) {
    OccludeHit hit = occlude_closest(0, ray, launch.mask);
    return uint4(asuint(hit.t), hit.index, asuint(hit.barycentrics));
}
#elif defined(CLOSEST_INSTANCE)
// Scalars, so that the stride is 20 bytes under every compiler's layout rules.
struct Answer {
    float t;
    uint index;
    float u, v;
    uint instance;
};
Answer query(OccludeRay ray) {
    OccludeHit hit = occlude_closest(0, ray, launch.mask);
    Answer answer = {hit.t, hit.index, hit.barycentrics.x, hit.barycentrics.y, 0u};
#ifdef OCCLUDE_INSTANCES
    answer.instance = hit.instance;
#endif
    return answer;
}
#elif defined(COUNTERS)
typedef uint4 Answer;
Answer query(OccludeRay ray) {
    OccludeTraversal traversal = occlude_traverse(0, ray, launch.mask, OCCLUDE_ON_HIT_STOP);
    uint iterations = scene[0].y - traversal.iterations_left;
    return uint4(occlude_answer(traversal), traversal.node_count, traversal.quad_count, iterations);
}
#else
#ifdef WORK_STEALING
#include "work_stealing.hlsli"
#endif
typedef uint Answer;
Answer query(OccludeRay ray) {
#if defined(COUNT)
    return occlude_count(0, ray, launch.mask);
#elif defined(CONTAINS)
    return occlude_contains(0, ray.origin, launch.mask);
#elif defined(VISIBLE)
    uint answer = occlude_query_between(0, ray, launch.mask);
    return answer == OCCLUDE_UNFINISHED ? answer : (answer == OCCLUDE_OPEN ? 1u : 0u);
#elif defined(WORK_STEALING)
    return query_with_stealing(0, ray, launch.mask);
#else
    return occlude_query(0, ray, launch.mask);
#endif
}
#endif

[[vk::binding(1)]] StructuredBuffer<float4> rays;
[[vk::binding(2)]] RWStructuredBuffer<Answer> answers;

[numthreads(OCCLUDE_TRACE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    // Threads past the end repeat the last ray, so that waves stay whole.
    uint index = min(thread.x, launch.ray_count - 1u);
    float4 start = rays[2u * index], end = rays[2u * index + 1u];
    OccludeRay ray = { start.xyz, start.w, end.xyz, end.w };
    Answer answer = query(ray);
    if (thread.x == index) {
        answers[index] = answer;
    }
}
