// One traversal inside another, on one stack: each iteration of a ray's any-hit traversal is
// followed by a whole closest-hit traversal of the opposite ray.

[[vk::binding(0)]] StructuredBuffer<uint4> scene;
#define OCCLUDE_LOAD(i) scene[i]
#define OCCLUDE_STACK_SIZE (2u * OCCLUDE_BVH_DEPTH)
#include "occlude/scene.hlsli"

[[vk::binding(1)]] StructuredBuffer<OccludeRay> rays;
// For the ray, and for the opposite one.
[[vk::binding(2)]] RWStructuredBuffer<uint2> answers;

struct Launch {
    uint ray_count;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

[numthreads(OCCLUDE_TRACE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    if (thread.x < launch.ray_count) {
        OccludeRay opposite = rays[thread.x];
        opposite.direction = -opposite.direction;
        OccludeTraversal outer = occlude_begin(0, rays[thread.x], OCCLUDE_ALL_INSTANCES, OCCLUDE_ON_HIT_STOP, 0u);
        uint inner_answer;
        [loop] for (;;) {
            OccludeTraversal inner = occlude_begin(0, opposite, OCCLUDE_ALL_INSTANCES, OCCLUDE_ON_HIT_SHORTEN, outer.stack_top);
            occlude_finish(inner, OCCLUDE_ON_HIT_SHORTEN);
            inner_answer = occlude_answer(inner);
            if (outer.iterations_left == 0u || !occlude_has_work(outer)) {
                break;
            }
            occlude_iterate(outer, OCCLUDE_ON_HIT_STOP);
        }
        answers[thread.x] = uint2(occlude_answer(outer), inner_answer);
    }
}
