// Adds the next levels to the range tree, whose lowest come with the leaves.

#include "range_tree.hlsli"

[[vk::binding(1)]] RWStructuredBuffer<RangeEntry> ranges;

#include "fit.hlsli"

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    uint level = OCCLUDE_GROUP_BITS * (launch.pass_index + 1u), blocks = state[OCCLUDE_STATE_REFERENCES] >> level;
    if (thread.x - lane >= blocks) {
        return;
    }
    Aabb box = empty_aabb();
    if (thread.x < blocks) {
        box = from_entry(ranges[range_entry(level, thread.x)]);
    }
    // The entries that were read are written again, by other threads.
    AllMemoryBarrierWithGroupSync();
    fit_ranges(level, thread.x, lane, box);
}
