// Puts the quads in the order of the leaves, as refits read them, and writes the primitive ID table after the BVH.

#include "common.hlsli"

[[vk::binding(1)]] StructuredBuffer<uint4> quads;
[[vk::binding(2)]] StructuredBuffer<uint2> quad_ids;
[[vk::binding(3)]] StructuredBuffer<Leaf> leaves;
[[vk::binding(4)]] RWStructuredBuffer<uint4> leaf_quads;
[[vk::binding(5)]] RWStructuredBuffer<uint2> half_units;

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    if (thread.x < state[OCCLUDE_STATE_REFERENCES]) {
        Leaf leaf = leaves[thread.x];
        leaf_quads[thread.x] = quads[leaf.reference];
        uint table = FIRST_FREE_UNIT + state[OCCLUDE_STATE_UNITS];
        half_units[2u * table + leaf.address / OCCLUDE_RECORD_UNITS] = quad_ids[leaf.reference];
    }
}
