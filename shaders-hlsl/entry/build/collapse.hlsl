// Collapses the BVH2 into the BVH4 that PLOC's dynamic program chose, and allocates its nodes and leaves.
//
// Whether a binary node starts a wide one depends on all its ancestors. In place of a dispatch for each
// level, thread i descends from the root to the binary node that splits the leaves before leaf i. Neighbours
// share nearly all of that path. A wide node has four children or only leaves, which bounds their number.

#include "common.hlsli"

[[vk::binding(1)]] StructuredBuffer<BinaryNode> binary_nodes;
[[vk::binding(2)]] RWStructuredBuffer<WideNode> wide_nodes;
[[vk::binding(3)]] RWStructuredBuffer<NodeLink> links;
[[vk::binding(4)]] RWStructuredBuffer<uint> node_addresses;
[[vk::binding(5)]] RWStructuredBuffer<Leaf> leaves;

// In place of a binary node: the leaves are halved, whatever PLOC made of them.
#define BALANCED 0xffffffffu

struct Subtree {
    uint node;
    uint first, count; // Its leaves.
    uint slots;        // How many of a wide node's it fills.
    uint name;         // A left child's last leaf, or a right child's first. No two inner nodes share it.
    uint priority;
};

struct Halves {
    Subtree left, right;
};

Halves halves_of(Subtree tree) {
    BinaryNode node = {BALANCED, BALANCED, tree.count / 2u | (1u | 2u << 2) << OCCLUDE_PRIMITIVE_BITS, 0u};
    [branch] if (tree.node != BALANCED) {
        node = binary_nodes[tree.node];
    }
    uint on_left = node.split & ((1u << OCCLUDE_PRIMITIVE_BITS) - 1u), on_right = tree.count - on_left;
    uint choices = node.split >> OCCLUDE_PRIMITIVE_BITS, middle = tree.first + on_left;
    uint slots = tree.slots == 4u ? choices >> 2 : (tree.slots == 3u ? choices & 3u : 1u);
    // Each slot needs a leaf.
    slots = min(max(slots, tree.slots - min(on_right, tree.slots)), on_left);
    Subtree left = {node.left, tree.first, on_left, slots, middle - 1u, node.priorities & 0xffffu};
    Subtree right = {node.right, middle, on_right, tree.slots - slots, middle, node.priorities >> 16};
    Halves halves = {left, right};
    return halves;
}

Subtree side_of(Halves halves, bool right) {
    if (right) {
        return halves.right;
    }
    return halves.left;
}

// Finds the binary node that splits before `leaf`, and whether it starts a wide node.
// `built` is the last subtree on the way that PLOC made.
bool find_split(uint leaf, inout Subtree tree, out Subtree built) {
    built = tree;
    uint depth = 0u;
    [loop] while (tree.count > 1u) {
        bool starts = tree.slots == 1u;
        if (starts) {
            // A balanced BVH4 needs ceil(log4 n) levels. If only that many remain before the stack limit, split evenly.
            bool is_deep = depth + firstbithigh(tree.count - 1u) / 2u + 1u >= OCCLUDE_BVH_DEPTH;
            tree.node = is_deep ? BALANCED : tree.node;
            tree.slots = min(tree.count, 4u);
            ++depth;
        }
        Halves halves = halves_of(tree);
        if (leaf == halves.right.first) {
            return starts;
        }
        tree = side_of(halves, leaf > halves.right.first);
        if (tree.node != BALANCED) {
            built = tree;
        }
    }
    return false;
}

uint reference_of(uint leaf, Subtree tree) {
    [loop] while (tree.count > 1u) {
        Halves halves = halves_of(tree);
        tree = side_of(halves, leaf >= halves.right.first);
    }
    return tree.node;
}

// The subtree in one of a wide node's slots, counted from the left.
Subtree child_of(Subtree tree, uint child) {
    [unroll] for (uint level = 0u; level < 3u; ++level) {
        if (tree.slots > 1u) {
            Halves halves = halves_of(tree);
            bool right = child >= halves.left.slots;
            child -= right ? halves.left.slots : 0u;
            tree = side_of(halves, right);
        }
    }
    return tree;
}

// The workgroup's nodes, the units of those that have nodes below them, and the units of the others.
groupshared uint allocated[3];

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    uint leaf = thread.x, total = state[OCCLUDE_STATE_REFERENCES];
    if (leaf - lane >= max(total, 1u)) {
        return;
    }
    if (lane < 3u) {
        allocated[lane] = 0u;
    }
    GroupMemoryBarrierWithGroupSync();

    Subtree tree = {max(total, 2u) - 2u, 0u, total, min(total, 1u), 0u, 0u};
    // With no split to start it, the root still is a node.
    bool has_node = leaf == 0u && total <= 1u;
    if (leaf == 0u) {
        node_addresses[0] = OCCLUDE_ROOT;
    }
    if (leaf < total) {
        Subtree built;
        has_node = find_split(leaf, tree, built) || has_node;
        leaves[leaf].reference = reference_of(leaf, built);
    }

    // Leaves sort first, because the traversal tests them before it descends.
    uint4 first = (uint4)0u, count = (uint4)0u, names = (uint4)0u, keys = (uint4)0u;
    uint leaf_count = 0u;
    [unroll] for (uint child = 0u; child < 4u; ++child) {
        if (has_node && child < tree.slots) {
            Subtree below = child_of(tree, child);
            first[child] = below.first;
            count[child] = below.count;
            names[child] = below.name;
            keys[child] = (below.count == 1u ? 2u : 1u) << 18 | below.priority << 2 | child;
            leaf_count += below.count == 1u ? 1u : 0u;
        }
    }

    // Nodes must be aligned. Blocks that hold only leaves need not be, so they come after the others.
    uint leaf_units = launch.tag == OCCLUDE_TAG_INSTANCED ? OCCLUDE_INSTANCE_UNITS : OCCLUDE_RECORD_UNITS;
    uint node_count = tree.slots - leaf_count, before_link = leaf_units * leaf_count, index = 0u, offset = 0u;
    bool is_aligned = node_count != 0u;
    before_link = is_aligned ? (before_link + 3u) & ~3u : before_link;
    if (has_node) {
        InterlockedAdd(allocated[0], 1u, index);
        InterlockedAdd(allocated[is_aligned ? 1u : 2u], before_link + OCCLUDE_NODE_UNITS * node_count, offset);
    }
    GroupMemoryBarrierWithGroupSync();
    uint3 sizes = uint3(allocated[0], allocated[1], allocated[2]);
    GroupMemoryBarrierWithGroupSync();
    if (lane < 2u) {
        uint start;
        InterlockedAdd(state[lane == 0u ? OCCLUDE_STATE_NODES : OCCLUDE_STATE_UNITS], lane == 0u ? sizes.x : (sizes.y + sizes.z + 3u) & ~3u, start);
        allocated[lane] = start;
    }
    GroupMemoryBarrierWithGroupSync();
    if (!has_node) {
        return;
    }
    uint link = FIRST_FREE_UNIT + allocated[1] + (is_aligned ? 0u : sizes.y) + offset + before_link;

    // The traversal takes the highest slot first. Nodes fill the slots from 0 up, leaves from 3 down.
    WideNode node = (WideNode)0;
    [unroll] for (uint placed = 0u; placed < 4u; ++placed) {
        if (count[placed] != 0u) {
            uint4 ahead = uint4(keys > keys[placed]);
            uint slot = (count[placed] == 1u ? 3u : tree.slots - 1u) - (ahead.x + ahead.y + ahead.z + ahead.w);
            uint4 here = uint4(uint4(0, 1, 2, 3) == slot);
            node.first += here * first[placed];
            node.count += here * count[placed];
            if (count[placed] == 1u) {
                leaves[first[placed]].address = link - leaf_units * (4u - slot);
            } else {
                node_addresses[names[placed]] = link + OCCLUDE_NODE_UNITS * slot;
            }
        }
    }
    NodeLink node_link = {link, tree.name};
    wide_nodes[allocated[0] + index] = node;
    links[allocated[0] + index] = node_link;
}
