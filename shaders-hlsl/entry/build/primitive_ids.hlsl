// Writes the primitive ID table, which follows the BVH.

#include "common.hlsli"

[[vk::binding(1)]] StructuredBuffer<uint2> quad_ids;
[[vk::binding(2)]] StructuredBuffer<Leaf> leaves;
[[vk::binding(3)]] RWStructuredBuffer<uint2> half_units;

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    if (thread.x < state[OCCLUDE_STATE_REFERENCES]) {
        Leaf leaf = leaves[thread.x];
        uint table = FIRST_FREE_UNIT + state[OCCLUDE_STATE_UNITS];
        half_units[2u * table + leaf.address / OCCLUDE_RECORD_UNITS] = quad_ids[leaf.reference];
    }
}
