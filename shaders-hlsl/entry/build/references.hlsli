// Counts and bounds the references, with one set of global atomics for each workgroup.
#ifndef OCCLUDE_BUILD_REFERENCES_HLSLI
#define OCCLUDE_BUILD_REFERENCES_HLSLI

#include "ballot.hlsli"
#include "common.hlsli"

groupshared uint group_bounds[6];
groupshared uint group_first;

// All threads call it. Those that have a reference get a place for it.
uint count_reference(uint lane, bool has_one, Reference reference) {
    clear_ballot(lane);
    if (lane < 6u) {
        group_bounds[lane] = 0u;
    }
    GroupMemoryBarrierWithGroupSync();
    if (has_one) {
        vote(lane);
        raise_bounds(group_bounds, 0u, reference);
    }
    GroupMemoryBarrierWithGroupSync();
    uint total, before = count_votes(lane, total);
    if (lane < 6u) {
        InterlockedMax(state[OCCLUDE_STATE_REFERENCE_BOUNDS + lane], group_bounds[lane]);
    }
    if (lane == 0u) {
        uint first;
        InterlockedAdd(state[OCCLUDE_STATE_REFERENCES], total, first);
        group_first = first;
    }
    GroupMemoryBarrierWithGroupSync();
    return group_first + before;
}

#endif
