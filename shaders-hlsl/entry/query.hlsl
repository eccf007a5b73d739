// Answers one query for each ray of a buffer. The macros of rows.hlsli choose the query.

[[vk::binding(0)]] StructuredBuffer<uint4> scene;
#define OCCLUDE_LOAD(i) scene[i]
#include "occlude/scene.hlsli"

struct Launch {
    uint ray_count;
    uint mask;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

#if defined(WITH_INSTANCE)
// Scalars, so that the stride is 20 bytes under every compiler's layout rules.
struct Answer {
    float t;
    uint index;
    float u, v;
    uint instance;
};
Answer answer_of(OccludeTraversal traversal) {
    OccludeHit hit = occlude_closest_hit(traversal);
    Answer answer = {hit.t, hit.index, hit.barycentrics.x, hit.barycentrics.y, 0u};
#ifdef OCCLUDE_INSTANCES
    answer.instance = hit.instance;
#endif
    return answer;
}
#elif defined(CLOSEST)
typedef uint4 Answer;
Answer answer_of(OccludeTraversal traversal) {
    OccludeHit hit = occlude_closest_hit(traversal);
    return uint4(asuint(hit.t), hit.index, asuint(hit.barycentrics));
}
#elif defined(COUNTERS)
typedef uint4 Answer;
Answer answer_of(OccludeTraversal traversal) {
    uint iterations = scene[0].y - traversal.iterations_left;
    return uint4(occlude_answer(traversal), traversal.node_count, traversal.quad_count, iterations);
}
#else
typedef uint Answer;
Answer answer_of(OccludeTraversal traversal) {
#if defined(COUNT)
    return occlude_crossings(traversal);
#elif defined(CONTAINS)
    return occlude_parity(traversal);
#elif defined(VISIBLE)
    uint answer = occlude_answer(traversal);
    return answer == OCCLUDE_UNFINISHED ? answer : (answer == OCCLUDE_OPEN ? 1u : 0u);
#else
    return occlude_answer(traversal);
#endif
}
#endif

[[vk::binding(1)]] StructuredBuffer<float4> rays;
[[vk::binding(2)]] RWStructuredBuffer<Answer> answers;

OccludeRay read_ray(uint index) {
    float4 start = rays[2u * index], end = rays[2u * index + 1u];
    OccludeRay ray = { start.xyz, start.w, end.xyz, end.w };
    return ray;
}

void write_answer(uint index, OccludeTraversal traversal) {
    answers[index] = answer_of(traversal);
}

#include "rows.hlsli"

[numthreads(OCCLUDE_TRACE_GROUP, 1, 1)]
void main(uint3 group : SV_GroupID, uint thread : SV_GroupIndex) {
    trace_column(own_column(group.x, thread, launch.ray_count), launch.ray_count, launch.mask);
}
