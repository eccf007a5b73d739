// Looks for primitives that the frame's origin does not resolve. If there is one, the scene answers nothing.

#include "positions.hlsli"

#ifdef TRANSFORMS
[[vk::binding(4)]] RWStructuredBuffer<uint> header;
#else
[[vk::binding(3)]] RWStructuredBuffer<uint> header;
#endif

// At this many doublings of its size, rounding is a thousandth of a primitive.
#define RESOLVED_DOUBLINGS 14u

[numthreads(OCCLUDE_GATHER_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    if (thread.x >= launch.end_item - launch.first_item) {
        return;
    }
    uint primitive = launch.first_item + thread.x, apart = distance_between(place_of(primitive), frame_origin());
    [branch] if (apart > frame[OCCLUDE_FRAME_REACH]) {
        uint size = size_of(primitive);
        if (size != 0u && apart > size + DOUBLINGS(RESOLVED_DOUBLINGS)) {
            InterlockedOr(frame[OCCLUDE_FRAME_FLAGS], OCCLUDE_IS_FAR_APART);
            // The bound on a traversal's iterations.
            InterlockedAnd(header[1], 0u);
        }
    }
}
