// Builds OCCLUDE_GROUP_BITS levels of the range tree in shared memory. The includer declares `ranges`.
#ifndef OCCLUDE_BUILD_FIT_HLSLI
#define OCCLUDE_BUILD_FIT_HLSLI

#include "range_tree.hlsli"

groupshared RangeEntry group_ranges[2u * OCCLUDE_GROUP];

// All threads call it, each with the AABB of its block at `level`, or an empty one. Returns the workgroup's.
Aabb fit_ranges(uint level, uint block, uint lane, Aabb box) {
    group_ranges[2u * lane] = to_entry(box);
    GroupMemoryBarrierWithGroupSync();
    [unroll] for (uint up = 1u; up <= OCCLUDE_GROUP_BITS; ++up) {
        if (lane < OCCLUDE_GROUP >> up) {
            Aabb left = from_entry(group_ranges[range_entry(up - 1u, 2u * lane)]);
            Aabb right = from_entry(group_ranges[range_entry(up - 1u, 2u * lane + 1u)]);
            group_ranges[range_entry(up, lane)] = to_entry(join(left, right));
        }
        GroupMemoryBarrierWithGroupSync();
    }
    [unroll] for (uint part = 0u; part < 2u; ++part) {
        // The last entry joins two workgroups, and is a later pass's.
        uint local = part * OCCLUDE_GROUP + lane, entry = ((2u * (block - lane) + local + 1u) << level) - 1u;
        if (local + 1u < 2u * OCCLUDE_GROUP && entry < 2u * state[OCCLUDE_STATE_REFERENCES]) {
            ranges[entry] = group_ranges[local];
        }
    }
    return from_entry(group_ranges[OCCLUDE_GROUP - 1u]);
}

// The same for the leaves themselves, whose AABBs also make the scene's.
void fit_leaves(uint leaf, uint lane, Aabb box) {
    Aabb whole = fit_ranges(0u, leaf, lane, box);
    if (lane == 0u && !is_empty(whole)) {
        raise_bounds(state, OCCLUDE_STATE_BOUNDS, whole);
    }
}

#endif
