// Builds the BVH2 from the bottom by PLOC: clusters that are each other's nearest neighbour along the
// Morton curve merge (Meister and Bittner, "Parallel Locally-Ordered Clustering", 2018).
//
// Each workgroup reduces its stretch of the curve to OCCLUDE_SURVIVORS clusters in shared memory, and
// the next pass goes on with those. Each merge also solves the dynamic program of the four-wide collapse,
// and estimates what an any-hit ray finds in the cluster. The root is the last node.

#include "ballot.hlsli"
#include "common.hlsli"

// How far along the curve a cluster looks.
#define RADIUS 8u
// The distance between two clusters is the area of their union, less this share of their own areas.
// That favours neighbours of equal size, and gives a lower SAH cost than the area alone.
#define OWN_AREA_SHARE 0.4
// Distances that differ only in their low bits are ties, and of those the closest places merge.
#define LEAST_TIE_BITS 16u
// Where sizes are graded, as in a fan, a round merges few pairs. After one that merges under
// one cluster in so many, more distances count as ties.
#define STALL_RATIO 16u
// A BVH2 has about twice the nodes on a ray's way.
#define BINARY_NODE_COST 0.5
#define IMPOSSIBLE 1e30

struct Cluster {
    Reference whole; // Scaled so that the scene's size is about 1.
    float3 sah;      // The least cost of the subtree when it fills 1, 2 or 3 slots of its parent.
    uint count;      // Its references.
    uint4 node;      // Its index, in x.
};

[[vk::binding(1)]] StructuredBuffer<Reference> references;
[[vk::binding(2)]] StructuredBuffer<uint4> keys;
[[vk::binding(3)]] StructuredBuffer<Cluster> clusters;
[[vk::binding(4)]] RWStructuredBuffer<Cluster> survivors;
[[vk::binding(5)]] RWStructuredBuffer<BinaryNode> nodes;

groupshared float4 shared_lo[OCCLUDE_GROUP], shared_hi[OCCLUDE_GROUP];
groupshared float shared_sah[3][OCCLUDE_GROUP], shared_area[OCCLUDE_GROUP];
groupshared uint2 shared_node[OCCLUDE_GROUP];
// The distance to the nearest neighbour, above the XOR of the two places. Both ends see the same word.
groupshared uint nearest[OCCLUDE_GROUP];

void store(uint at, Cluster cluster) {
    shared_lo[at] = float4(cluster.whole.lo, cluster.whole.opacity);
    shared_hi[at] = float4(cluster.whole.hi, cluster.whole.cost);
    [unroll] for (uint slots = 0u; slots < 3u; ++slots) {
        shared_sah[slots][at] = cluster.sah[slots];
    }
    shared_area[at] = half_area(cluster.whole.hi - cluster.whole.lo);
    shared_node[at] = uint2(cluster.node.x, cluster.count);
    nearest[at] = ~0u;
}

Cluster load(uint at) {
    float4 lo = shared_lo[at], hi = shared_hi[at];
    Reference whole = {lo.xyz, lo.w, hi.xyz, hi.w};
    float3 sah = float3(shared_sah[0][at], shared_sah[1][at], shared_sah[2][at]);
    Cluster cluster = {whole, sah, shared_node[at].y, shared_node[at].xxxx};
    return cluster;
}

Cluster leaf_cluster(uint index) {
    Reference whole = references[index];
    float scale = unit_scale(state_bounds(OCCLUDE_STATE_REFERENCE_BOUNDS));
    whole.lo *= scale;
    whole.hi *= scale;
    Cluster cluster = {whole, float3(0.0, IMPOSSIBLE, IMPOSSIBLE), 1u, index.xxxx};
    return cluster;
}

Cluster merge(Cluster left, Cluster right, uint index) {
    Cluster both;
    both.whole.lo = min(left.whole.lo, right.whole.lo);
    both.whole.hi = max(left.whole.hi, right.whole.hi);
    both.count = left.count + right.count;
    both.node = index.xxxx;
    float area = half_area(both.whole.hi - both.whole.lo);

    // By the slots on the left: 1, 2 or 3.
    float2 three = left.sah.xy + right.sah.yx;
    float3 four = left.sah + right.sah.zyx;
    float best_four = min(min(four.x, four.y), four.z);
    uint left_of_three = three.x <= three.y ? 1u : 2u;
    uint left_of_four = four.y == best_four ? 2u : (four.x == best_four ? 1u : 3u);
    both.sah = float3(area + (both.count <= 4u ? 0.0 : best_four), left.sah.x + right.sah.x, min(three.x, three.y));

    // Any hit ends the traversal, so the best order is by opacity per cost.
    float2 hit = float2(hit_probability(half_area(left.whole.hi - left.whole.lo), area),
                        hit_probability(half_area(right.whole.hi - right.whole.lo), area));
    float2 opacity = float2(left.whole.opacity, right.whole.opacity), cost = float2(left.whole.cost, right.whole.cost);
    float2 unblocked = 1.0 - hit * opacity, work = hit * cost;
    both.whole.opacity = 1.0 - unblocked.x * unblocked.y;
    both.whole.cost = BINARY_NODE_COST + min(work.x + unblocked.x * work.y, work.y + unblocked.y * work.x);
    uint2 priority = asuint(saturate(opacity / cost)) >> 16;

    uint split = left.count | (left_of_three | left_of_four << 2) << OCCLUDE_PRIMITIVE_BITS;
    BinaryNode node = {left.node.x, right.node.x, split, priority.x | priority.y << 16};
    nodes[index] = node;
    return both;
}

void find_nearest(uint lane, Reference own, uint end, uint tie_bits) {
    float own_area = shared_area[lane];
    uint best = ~0u;
    [loop] for (uint other = lane + 1u; other < end; ++other) {
        float area = half_area(max(own.hi, shared_hi[other].xyz) - min(own.lo, shared_lo[other].xyz));
        area -= OWN_AREA_SHARE * (own_area + shared_area[other]);
        uint distance = (asuint(area) & OCCLUDE_MAGNITUDE_BITS) >> tie_bits << tie_bits | (lane ^ other);
        best = min(best, distance);
        InterlockedMin(nearest[other], distance);
    }
    InterlockedMin(nearest[lane], best);
}

// The clusters that are left after a pass over `count`.
uint surviving(uint count) {
    return count <= OCCLUDE_GROUP ? 1u : count / OCCLUDE_GROUP * OCCLUDE_SURVIVORS + min(count % OCCLUDE_GROUP, OCCLUDE_SURVIVORS);
}

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
    uint leaves = state[OCCLUDE_STATE_REFERENCES], total = leaves, first = group.x * OCCLUDE_GROUP;
    for (uint earlier = 0u; earlier < launch.pass_index; ++earlier) {
        total = surviving(total);
    }
    if (total <= 1u || first >= total) {
        return;
    }
    uint count = min(total - first, OCCLUDE_GROUP), goal = total <= OCCLUDE_GROUP ? 1u : OCCLUDE_SURVIVORS;
    uint tie_bits = LEAST_TIE_BITS;
    // Each merge makes one node and leaves one cluster fewer.
    uint next_node = leaves - total + group.x * (OCCLUDE_GROUP - OCCLUDE_SURVIVORS);
    if (lane < count) {
        [branch] if (launch.pass_index == 0u) {
            store(lane, leaf_cluster(keys[first + lane].w));
        } else {
            store(lane, clusters[first + lane]);
        }
    }
    GroupMemoryBarrierWithGroupSync();

    // The least distance of all is mutual, so each round merges at least one pair.
    [loop] for (uint round_index = 0u; round_index < OCCLUDE_GROUP && count > goal; ++round_index) {
        Cluster own = load(lane);
        clear_ballot(lane);
        if (lane < count) {
            find_nearest(lane, own.whole, min(count, lane + RADIUS + 1u), tie_bits);
        }
        GroupMemoryBarrierWithGroupSync();

        uint other = lane < count ? lane ^ nearest[lane] % OCCLUDE_GROUP : lane;
        bool is_mutual = lane < count && nearest[other] == nearest[lane];
        Cluster partner = load(other);
        if (is_mutual && other < lane) {
            vote(lane);
        }
        GroupMemoryBarrierWithGroupSync();

        // The later of a pair gives up its place. The last round merges only as many as it must.
        uint pairs, gone_before = count_votes(lane, pairs), pair = count_votes(max(lane, other), pairs);
        uint merges = min(pairs, count - goal);
        bool merges_here = is_mutual && pair < merges;
        if (merges_here && lane < other) {
            own = merge(own, partner, next_node + pair);
        }
        if (lane < count && !(merges_here && other < lane)) {
            store(lane - min(gone_before, merges), own);
        }
        tie_bits = STALL_RATIO * merges < count ? min(tie_bits + 2u, 31u) : max(tie_bits - 1u, LEAST_TIE_BITS);
        count -= merges;
        next_node += merges;
        GroupMemoryBarrierWithGroupSync();
    }
    if (lane < count) {
        survivors[group.x * OCCLUDE_SURVIVORS + lane] = load(lane);
    }
}
