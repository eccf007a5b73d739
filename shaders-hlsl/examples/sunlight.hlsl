// An engine's own shader: which points of the ground does the sun reach past two scenes?

[[vk::binding(0)]] StructuredBuffer<uint4> scenes;
#define OCCLUDE_LOAD(i) scenes[i]
#include "occlude/scene.hlsli"

[[vk::binding(1)]] RWStructuredBuffer<uint> lit;

struct Bases {
    uint roof;
    uint awning;
};
[[vk::push_constant]] ConstantBuffer<Bases> bases;

[numthreads(8, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    OccludeRay to_sun = {float3(thread.x + 0.5, 0.0, 0.5), 0.0, float3(0.0, 1.0, 0.0), 100.0};
    bool shaded = occlude_occluded(bases.roof, to_sun);
    if (!shaded) {
        shaded = occlude_occluded(bases.awning, to_sun);
    }
    lit[thread.x] = shaded ? 0 : 1;
}
