// Stores, counts and bounds the references, with one set of global atomics for each workgroup.
//
// The includer declares `references` and `present`. A reference has its primitive's index, and `present` lists
// those indices in any order. So nothing that shapes the hierarchy depends on the order in which workgroups run.
#ifndef OCCLUDE_BUILD_REFERENCES_HLSLI
#define OCCLUDE_BUILD_REFERENCES_HLSLI

#include "ballot.hlsli"
#include "common.hlsli"

groupshared uint group_bounds[6];
groupshared uint group_first;

// All threads call it.
void add_reference(uint index, uint lane, bool has_one, Reference reference) {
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
    if (has_one) {
        references[index] = reference;
        present[group_first + before] = index;
    }
}

#endif
