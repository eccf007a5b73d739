// Writes every node from the range tree, and the header. It ends a build and a refit alike.

#include "interval.hlsli"
#include "range_tree.hlsli"

[[vk::binding(1)]] StructuredBuffer<WideNode> wide_nodes;
[[vk::binding(2)]] StructuredBuffer<NodeLink> links;
[[vk::binding(3)]] StructuredBuffer<uint> node_addresses;
[[vk::binding(4)]] StructuredBuffer<RangeEntry> ranges;
[[vk::binding(5)]] RWStructuredBuffer<uint4> scene;

// Each range gives up its odd ends to each level in turn. The four go together, so their loads overlap.
void fit_slots(WideNode node, out Aabb boxes[4]) {
    [unroll] for (uint cleared = 0u; cleared < 4u; ++cleared) {
        boxes[cleared] = empty_aabb();
    }
    uint4 from = node.first, to = node.first + node.count;
    [loop] for (uint level = 0u; any(from < to); ++level) {
        [unroll] for (uint slot = 0u; slot < 4u; ++slot) {
            bool is_open = from[slot] < to[slot];
            if (is_open && from[slot] % 2u == 1u) {
                boxes[slot] = join(boxes[slot], from_entry(ranges[range_entry(level, from[slot])]));
            }
            if (is_open && to[slot] % 2u == 1u) {
                boxes[slot] = join(boxes[slot], from_entry(ranges[range_entry(level, to[slot] - 1u)]));
            }
        }
        from = (from + 1u) / 2u;
        to /= 2u;
    }
}

// Returns the node's AABB.
Aabb write_node(uint index, float largest) {
    WideNode node = wide_nodes[index];
    NodeLink link = links[index];
    uint address = node_addresses[link.name];
    Aabb boxes[4];
    fit_slots(node, boxes);
    Aabb whole = join(join(boxes[0], boxes[1]), join(boxes[2], boxes[3]));

    // A slot in which nothing can block a ray is left unmarked, until a refit gives it a size.
    uint leaf_bits = 0u, node_bits = 0u;
    [unroll] for (uint marked = 0u; marked < 4u; ++marked) {
        uint bit = is_empty(boxes[marked]) ? 0u : 1u << marked;
        leaf_bits |= node.count[marked] == 1u ? bit : 0u;
        node_bits |= node.count[marked] == 1u ? 0u : bit;
    }
    float3 centre = (whole.lo + whole.hi) / 2.0;
    uint3 origin = uint3(normal_bits(centre.x), normal_bits(centre.y), normal_bits(centre.z));
    origin.x = (origin.x & ~OCCLUDE_SLOT_BITS) | leaf_bits;
    [unroll] for (uint axis = 0u; axis < 3u; ++axis) {
        uint4 words;
        [unroll] for (uint slot = 0u; slot < 4u; ++slot) {
            uint word = encode_interval(boxes[slot].lo[axis], boxes[slot].hi[axis], asfloat(origin[axis]), slab_padding(largest));
            words[slot] = is_empty(boxes[slot]) ? 0u : word;
        }
        scene[address + axis] = words;
    }
    scene[address + 3u] = uint4(origin, link.link << OCCLUDE_LINK_SHIFT | node_bits);
    return whole;
}

void write_header(float largest) {
    uint last = launch.tag == OCCLUDE_TAG_INSTANCED ? launch.transforms : FIRST_FREE_UNIT + state[OCCLUDE_STATE_UNITS];
    // After bad input the BVH is sound but not the caller's, so it must answer nothing.
    scene[0] = uint4(launch.tag, has_bad_input() ? 0u : launch.iterations, asuint(largest), last);
    scene[OCCLUDE_GRID] = uint4(0u, 0u, 0u, launch.cutouts);
    scene[OCCLUDE_GRID + 1u] = uint4(0u, 0u, 0u, launch.twins_unknown);
    scene[OCCLUDE_GRID + 2u] = (uint4)0u;
}

// The workgroup's share of the quality, in steps that are OCCLUDE_GROUP times finer.
groupshared uint quality[2];

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    uint count = state[OCCLUDE_STATE_NODES];
    if (thread.x - lane >= count) {
        return;
    }
    if (lane < 2u) {
        quality[lane] = 0u;
    }
    GroupMemoryBarrierWithGroupSync();
    Aabb bounds = state_bounds(OCCLUDE_STATE_BOUNDS);
    float largest = asfloat(max(occlude_largest_bits(bounds.lo), occlude_largest_bits(bounds.hi)));
    if (thread.x == 0u) {
        write_header(largest);
        state[OCCLUDE_STATE_BUILD_NUMBER] = launch.build_number;
    }
    if (thread.x < count) {
        Aabb box = write_node(thread.x, largest);
        float scale = unit_scale(bounds);
        float area = half_area(max(box.hi - box.lo, 0.0) * scale);
        float share = hit_probability(area, half_area((bounds.hi - bounds.lo) * scale));
        InterlockedAdd(quality[0], uint(share * float(OCCLUDE_SAH_STEPS * OCCLUDE_GROUP) + 0.5));
        // A float's bits are nearly its logarithm.
        InterlockedAdd(quality[1], asuint(share) / ((1u << 23) / OCCLUDE_LOG_STEPS));
    }
    GroupMemoryBarrierWithGroupSync();
    if (lane < 2u) {
        uint sum = (quality[lane] + OCCLUDE_GROUP / 2u) / OCCLUDE_GROUP;
        InterlockedAdd(state[OCCLUDE_STATE_QUALITY + lane], sum);
        InterlockedAdd(state[OCCLUDE_STATE_BUILT_QUALITY + lane], sum * launch.is_build);
    }
}
