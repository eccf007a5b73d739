// Sorts the references along a Morton curve, by a merge sort in which each key finds its own place.
//
// A key is a code of 30 bits an axis, which still resolves detail on a huge ground plane, and then the
// reference's index. A radix sort of so many bits would take several times the dispatches.
// MORTON makes the keys and sorts each workgroup's, and each later pass merges OCCLUDE_MERGE_WAYS runs.

#include "common.hlsli"

bool precedes(uint4 a, uint4 b) {
    bool low = a.z != b.z ? a.z < b.z : a.w < b.w;
    return a.x != b.x ? a.x < b.x : (a.y != b.y ? a.y < b.y : low);
}

[[vk::binding(2)]] RWStructuredBuffer<uint4> sorted;

#ifdef MORTON
[[vk::binding(1)]] StructuredBuffer<Reference> references;
[[vk::binding(3)]] StructuredBuffer<uint> present;
groupshared uint4 keys[OCCLUDE_GROUP];
#else
[[vk::binding(1)]] StructuredBuffer<uint4> keys;
#endif

// Where the key at `index` goes when its run is merged with its siblings. The searches overlap their loads.
uint merged_place(uint4 key, uint index, uint run, uint count) {
    uint first = index & ~(OCCLUDE_MERGE_WAYS * run - 1u), place = first + (index & (run - 1u));
    uint at[OCCLUDE_MERGE_WAYS - 1u];
    [unroll] for (uint way = 0u; way < OCCLUDE_MERGE_WAYS - 1u; ++way) {
        at[way] = (index & ~(run - 1u)) ^ (way + 1u) * run;
        place -= at[way];
    }
    // A run has one more place than keys, so the step of 1 comes twice.
    [loop] for (uint span = run; span != 0u; span /= 2u) {
        uint stride = (span + 1u) / 2u;
        [unroll] for (uint searched = 0u; searched < OCCLUDE_MERGE_WAYS - 1u; ++searched) {
            uint probe = at[searched] + stride - 1u;
            bool passes = precedes(keys[min(probe, count - 1u)], key);
            at[searched] += passes && probe < count ? stride : 0u;
        }
    }
    [unroll] for (uint summed = 0u; summed < OCCLUDE_MERGE_WAYS - 1u; ++summed) {
        place += at[summed];
    }
    return place;
}

#ifdef MORTON
uint interleaved(uint3 cell) {
    cell &= 0x3ffu;
    cell = (cell | cell << 16) & 0x030000ffu;
    cell = (cell | cell << 8) & 0x0300f00fu;
    cell = (cell | cell << 4) & 0x030c30c3u;
    cell = (cell | cell << 2) & 0x09249249u;
    return cell.x << 2 | cell.y << 1 | cell.z;
}

uint4 morton_key(uint index) {
    Aabb scene = state_bounds(OCCLUDE_STATE_REFERENCE_BOUNDS);
    Reference reference = references[index];
    float scale = occlude_pow2(30) / max(largest_of(scene.hi - scene.lo), occlude_pow2(-90));
    // Floats are finest near zero. Subtracting the scene's corner as an integer keeps that precision.
    float3 pivot = clamp((float3)0.0, scene.lo, scene.hi);
    int3 from_corner = int3(((reference.lo + reference.hi) / 2.0 - pivot) * scale) - int3((scene.lo - pivot) * scale);
    uint3 cell = uint3(clamp(from_corner, 0, (1 << 30) - 1));
    // A large reference goes to the start of a cell of its own size. It is then beside its equals,
    // where among the small ones at its centre it would merge with them and spoil their AABBs.
    uint size_bits = firstbithigh(uint(largest_of(reference.hi - reference.lo) * scale) | 1u);
    cell = cell >> size_bits << size_bits;
    return uint4(interleaved(cell >> 20), interleaved(cell >> 10), interleaved(cell), index);
}

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint first = group.x * OCCLUDE_GROUP, total = state[OCCLUDE_STATE_REFERENCES];
    if (first >= total) {
        return;
    }
    uint count = min(total - first, OCCLUDE_GROUP), place = lane;
    uint4 key = morton_key(present[first + min(lane, count - 1u)]);
    [loop] for (uint run = 1u; run < count; run *= OCCLUDE_MERGE_WAYS) {
        keys[place] = key;
        GroupMemoryBarrierWithGroupSync();
        if (lane < count) {
            place = merged_place(key, place, run, count);
        }
        GroupMemoryBarrierWithGroupSync();
    }
    if (lane < count) {
        sorted[first + place] = key;
    }
}
#else
[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    uint count = state[OCCLUDE_STATE_REFERENCES], run = OCCLUDE_GROUP << launch.pass_index * firstbithigh(OCCLUDE_MERGE_WAYS);
    if (thread.x < count) {
        uint4 key = keys[thread.x];
        uint place = thread.x;
        [branch] if (run < count) {
            place = merged_place(key, place, run, count);
        }
        sorted[place] = key;
    }
}
#endif
