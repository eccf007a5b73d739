// The AABB of any range of leaves, from a segment tree over them.
//
// Each subtree of the BVH is such a range. So no node depends on another, and all are fitted at once.
// Entry (2 i + 1) 2^level - 1 covers the 2^level leaves from i 2^level. Only whole blocks are kept.
#ifndef OCCLUDE_BUILD_RANGE_TREE_HLSLI
#define OCCLUDE_BUILD_RANGE_TREE_HLSLI

#include "common.hlsli"

// In 24 bytes under every compiler's layout rules.
struct RangeEntry {
    float2 x, y, z;
};

uint range_entry(uint level, uint block) {
    return ((2u * block + 1u) << level) - 1u;
}

Aabb from_entry(RangeEntry entry) {
    return make_aabb(float3(entry.x.x, entry.y.x, entry.z.x), float3(entry.x.y, entry.y.y, entry.z.y));
}

RangeEntry to_entry(Aabb box) {
    RangeEntry entry = {float2(box.lo.x, box.hi.x), float2(box.lo.y, box.hi.y), float2(box.lo.z, box.hi.z)};
    return entry;
}

#endif
