// Keeps the origin from where it would cost an instance the precision that f32 gives it about zero.
// Programs hide instances by moving them far away, and those may be most.

#include "positions.hlsli"

groupshared uint group_limit;

[numthreads(OCCLUDE_GATHER_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    if (lane == 0u) {
        group_limit = 0u;
    }
    GroupMemoryBarrierWithGroupSync();
    if (thread.x < launch.end_item - launch.first_item) {
        uint instance = launch.first_item + thread.x, size = size_of(instance);
        if (size != 0u) {
            uint from_zero = occlude_largest_bits(narrow_point(place_of(instance)));
            InterlockedMax(group_limit, ~max(from_zero + DOUBLINGS(4u), size + DOUBLINGS(10u)));
        }
    }
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0u) {
        InterlockedMax(frame[OCCLUDE_FRAME_LIMIT], group_limit);
    }
}
