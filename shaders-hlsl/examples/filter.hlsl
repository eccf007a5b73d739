// Instances with a mask for each ray, and a filter of the user's own that punches holes.

[[vk::binding(0)]] StructuredBuffer<uint4> mesh;

// Half of each odd triangle of each odd instance is a hole.
bool is_solid(uint instance, uint index, float2 barycentrics) {
    return (instance & index & 1u) == 0u || barycentrics.x < barycentrics.y;
}

#define OCCLUDE_LOAD(i) mesh[i]
#define OCCLUDE_INSTANCES
#define OCCLUDE_FILTER is_solid
#include "occlude/scene.hlsli"

struct Answer {
    uint occluded, crossings, instance, index;
    float4 moved_origin; // The ray's origin, as if it were a vertex of the instance that it hit.
};
[[vk::binding(1)]] StructuredBuffer<OccludeRay> rays;
[[vk::binding(2)]] RWStructuredBuffer<Answer> answers;

struct Launch {
    uint ray_count;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

[numthreads(OCCLUDE_TRACE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    if (thread.x < launch.ray_count) {
        OccludeRay ray = rays[thread.x];
        uint mask = thread.x % 4u;
        OccludeHit hit = occlude_closest(0, ray, mask);
        Answer answer = {occlude_query(0, ray, mask), occlude_count(0, ray, mask), hit.instance, hit.index,
                         float4(occlude_world_vertex(0, hit.instance, ray.origin), 0.0)};
        answers[thread.x] = answer;
    }
}
