// Chooses a local origin, in one workgroup, from a sample of the primitives.
//
// Rounding to f32 costs a primitive one bit for each doubling of its distance. So the origin goes to
// the sample with the least sum of logarithmic distances to the others, which no stray can drag away.

#include "positions.hlsli"

#define SAMPLE_BITS 7u
#define SAMPLES (1u << SAMPLE_BITS)
// The main cluster holds at least one sample in so many, as in the packer.
#define MOST_CLUSTERS 32u
// Hidden primitives may be nearly all. A thread looks further only if none has found any.
#define FIRST_TRIES 16u

groupshared float4 sample_places[SAMPLES]; // With w 0 where there is no sample.
groupshared uint sample_distances[SAMPLES];
groupshared uint sample_count, best_sample, cluster_radius, whole_radius;
groupshared Point centre;

// Finds one primitive that has a size in this thread's share of them. All threads call it.
uint find_sample(uint lane, out uint primitive) {
    uint next = lane * launch.end_item / SAMPLES, size = 0u;
    uint end = min(max((lane + 1u) * launch.end_item / SAMPLES, next + 1u), launch.end_item), stop = min(end, next + FIRST_TRIES);
    [unroll] for (uint attempt = 0u; attempt < 2u; ++attempt) {
        bool looks = sample_count == 0u;
        GroupMemoryBarrierWithGroupSync();
        [loop] for (; looks && size == 0u && next < stop; ++next) {
            size = size_of(next);
        }
        if (looks && size != 0u) {
            InterlockedAdd(sample_count, 1u);
        }
        GroupMemoryBarrierWithGroupSync();
        stop = end;
    }
    primitive = next - 1u;
    return size;
}

// The sum of the logarithms, above the lane. The f32 places suffice to tell clusters apart.
uint remoteness(uint lane, uint size) {
    uint sum = 0u;
    [loop] for (uint other = 0u; other < SAMPLES; ++other) {
        uint apart = max(occlude_largest_bits(sample_places[other].xyz - sample_places[lane].xyz), size);
        sum += sample_places[other].w != 0.0 ? apart >> (2u * SAMPLE_BITS) : 0u;
    }
    return sum << SAMPLE_BITS | lane;
}

// Zero, unless the centre lies far from there. It is a round offset from an anchor, so that subtracting
// it from tiles on a grid or from f32 vertices rounds nothing, and opens no seam.
Point choose_origin() {
    Point anchor = (Point)0, origin = (Point)0;
    uint from_zero = occlude_largest_bits(narrow_point(centre)), step = cluster_radius;
    bool is_far = from_zero > min(whole_radius + DOUBLINGS(2u), cluster_radius + DOUBLINGS(8u));
#ifdef TRANSFORMS
    is_far = is_far && from_zero <= ~frame[OCCLUDE_FRAME_LIMIT];
    Point first = place_of(0u);
    if (is_in_range(first) && distance_between(centre, first) < step + DOUBLINGS(40u)) {
        anchor = first;
    }
#else
    if (launch.words == 1u) {
        is_far = from_zero > whole_radius + DOUBLINGS(6u);
        step = whole_radius + DOUBLINGS(2u);
    }
#endif
    [unroll] for (uint axis = 0u; axis < 3u; ++axis) {
        uint2 offset = truncate(subtract(centre.axes[axis], anchor.axes[axis]), (step >> 23) + REBIAS);
        origin.axes[axis] = is_far ? subtract(anchor.axes[axis], negate(offset)) : uint2(0u, 0u);
    }
    return origin;
}

[numthreads(SAMPLES, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    if (lane == 0u) {
        sample_count = 0u;
        best_sample = ~0u;
        cluster_radius = ~0u;
        whole_radius = 0u;
    }
    GroupMemoryBarrierWithGroupSync();
    uint primitive, size = find_sample(lane, primitive);
    Point place = (Point)0;
    if (size != 0u) {
        place = place_of(primitive);
    }
    sample_places[lane] = float4(narrow_point(place), size != 0u ? 1.0 : 0.0);
    GroupMemoryBarrierWithGroupSync();
    if (size != 0u) {
        InterlockedMin(best_sample, remoteness(lane, size));
    }
    GroupMemoryBarrierWithGroupSync();
    if (lane == best_sample % SAMPLES) {
        centre = place;
    }
    GroupMemoryBarrierWithGroupSync();
    uint own = size != 0u ? max(distance_between(place, centre), size) : ~0u;
    sample_distances[lane] = own;
    GroupMemoryBarrierWithGroupSync();
    if (size != 0u) {
        uint within = 0u;
        [loop] for (uint other = 0u; other < SAMPLES; ++other) {
            within += sample_distances[other] <= own ? 1u : 0u;
        }
        InterlockedMin(cluster_radius, within * MOST_CLUSTERS >= sample_count ? own : ~0u);
        InterlockedMax(whole_radius, own);
    }
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0u) {
        Point origin = (Point)0;
        if (sample_count != 0u) {
            origin = choose_origin();
        }
        [unroll] for (uint axis = 0u; axis < 3u; ++axis) {
            frame[2u * axis] = origin.axes[axis].x;
            frame[2u * axis + 1u] = origin.axes[axis].y;
        }
        frame[OCCLUDE_FRAME_REACH] = sample_count != 0u ? cluster_radius + DOUBLINGS(10u) : ~0u;
        frame[OCCLUDE_FRAME_FLAGS] &= ~OCCLUDE_IS_FAR_APART;
        frame[OCCLUDE_FRAME_LIMIT] = 0u;
    }
}
