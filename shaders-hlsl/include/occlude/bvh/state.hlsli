// The state of one ray's traversal, and the hit policy that steers it.
#ifndef OCCLUDE_BVH_STATE_HLSLI
#define OCCLUDE_BVH_STATE_HLSLI

#include "boxes.hlsli"
#include "quads.hlsli"

// The hit policy: what a traversal does when it hits a triangle. It is one action and any of the
// flags. It must be a compile-time constant, and the same in all calls on one traversal.
#define OCCLUDE_ON_HIT_STOP 0u    // Any hit. Children are visited in the builder's order.
#define OCCLUDE_ON_HIT_SHORTEN 1u // Closest hit. The nearest child is visited first.
#define OCCLUDE_ON_HIT_COUNT 2u   // Every hit, once.
#define OCCLUDE_ON_HIT 3u         // The bits of the action.
#define OCCLUDE_IGNORE_TOUCHING 4u // Ignore triangles that an end of the range lies on.
#define OCCLUDE_AS_SOLID 8u        // Ignore twin faces, and apply no cut-out or filter.

// The value of `OccludeTraversal::instance` between instances.
#define OCCLUDE_TOP_LEVEL 0xffffffffu

// The value of `siblings` once a hit has stopped the traversal. It has no slots, and saves a register for a flag.
#define OCCLUDE_STOPPED_BY_HIT (2u * OCCLUDE_ORIENTED_BIT)

// What the top level had left to do when the traversal entered an instance.
struct OccludeSuspended {
    float3 rate;
    float3 start;
    uint siblings;
    uint nearest;
    uint earlier; // A link, above a bit for each instance that waits.
    uint later;
};

// Whatever the policy or the scene's kind does not use is compiled away.
struct OccludeTraversal {
    uint scene;
    uint base; // The address of the BVH that is being traversed: the scene, or one of its meshes.
    bool compact;
    bool instanced;
    uint iterations_left; // Zero from the start if the scene cannot answer.

    OccludeShear shear;
    uint3 axes; // The shear's permutation.
    OccludeSlabs slabs;
    uint mask;

    // Sibling nodes yet to visit: their link, above a bit for each slot. More wait on the stack.
    uint siblings;
    uint stack_top; // The first free entry.
    // Room for the leaves of two nodes, which wait there to be tested.
    OccludeLeaves earlier, later;

    uint instance;
    OccludeSuspended top_level;

    uint crossings;

    // For the closest hit so far, whose depth is `shear.far`.
    bool has_closest;
    uint speed;   // The bits of the direction's largest component, which turn a depth into t.
    uint nearest; // The slot of the sibling to visit next.
    float latest; // The hit's time in the slab test.
    uint hit_instance;
    uint hit_mesh;
    uint hit_record;
    uint id_entry;
    float3 weights;

    uint node_count, quad_count;
};

bool occlude_any_slot(uint siblings) {
    return (siblings & OCCLUDE_SLOT_BITS) != 0u;
}

// Not 0 if the next siblings are oriented nodes, of which there is then at least one.
uint occlude_oriented_bit(OccludeTraversal traversal) {
#ifdef OCCLUDE_AXIS_ALIGNED
    // Our own kernels are compiled apart for meshes that have none, which gains them 3%.
    return 0u;
#else
    return traversal.compact || traversal.instanced ? 0u : traversal.siblings & OCCLUDE_ORIENTED_BIT;
#endif
}

bool occlude_any_leaf(OccludeTraversal traversal) {
    return (traversal.earlier.waiting | traversal.later.waiting) != 0u;
}

bool occlude_has_work(OccludeTraversal traversal) {
    return ((traversal.siblings & OCCLUDE_SLOT_BITS) | traversal.earlier.waiting | traversal.later.waiting) != 0u;
}

bool occlude_in_top_level(OccludeTraversal traversal) {
    return traversal.instanced && traversal.instance == OCCLUDE_TOP_LEVEL;
}

bool occlude_has_hit(OccludeTraversal traversal) {
    return traversal.has_closest || traversal.siblings == OCCLUDE_STOPPED_BY_HIT;
}

void occlude_stop(inout OccludeTraversal traversal, bool by_hit) {
    traversal.siblings = by_hit ? OCCLUDE_STOPPED_BY_HIT : 0u;
    traversal.earlier.waiting = 0u;
    traversal.later.waiting = 0u;
    if (traversal.instanced) {
        traversal.instance = OCCLUDE_TOP_LEVEL;
    }
}

#endif
