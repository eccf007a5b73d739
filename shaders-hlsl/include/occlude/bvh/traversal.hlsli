// The one BVH traversal, behind every query.
//
// Its speed follows its count of instructions, and a wave pays for each branch that any lane
// takes. So an iteration is always two nodes and then a quad, and quads wait for their step.
#ifndef OCCLUDE_BVH_TRAVERSAL_HLSLI
#define OCCLUDE_BVH_TRAVERSAL_HLSLI

#include "../watertight.hlsli"
#include "boxes.hlsli"
#include "quads.hlsli"

// The hit policy: what a traversal does when it hits a triangle. It must be a compile-time
// constant, and the same in all calls on one traversal.
#define OCCLUDE_ON_HIT_STOP 0u    // Any hit. Children are visited in the builder's order.
#define OCCLUDE_ON_HIT_SHORTEN 1u // Closest hit. The nearest child is visited first.

// A traversal takes up to OCCLUDE_TREE_DEPTH entries, and one that starts inside another as many more.
#ifndef OCCLUDE_STACK_SIZE
#define OCCLUDE_STACK_SIZE OCCLUDE_TREE_DEPTH
#endif

// Each entry is a set of siblings. A traversal's lowest is the empty set, so that popping an
// empty stack needs no test. The root pushes nothing, and every other node on a path at most one.
static uint occlude_stack[OCCLUDE_STACK_SIZE];

// The state of one ray's traversal. Whatever its policy does not use is compiled away.
struct OccludeTraversal {
    uint base;
    bool compact;
    uint id_table;        // The address of the primitive ID table.
    uint iterations_left; // Zero from the start if the scene cannot answer.

    OccludeShear shear;
    uint3 axes; // The shear's permutation.
    OccludeSlabs slabs;

    // Sibling nodes yet to visit: their link, above a bit for each slot. More wait on the stack.
    uint siblings;
    uint stack_top; // The first free entry.
    // The quads that each of an iteration's two nodes found.
    OccludeQuads earlier, later;
    bool hit;

    // For the closest hit so far, whose depth is `shear.far`.
    uint nearest; // The slot of the sibling to visit next.
    float latest; // The hit's time in the slab test.
    uint id_entry;
    float3 weights;

    uint node_count, quad_count;
};

bool occlude_any_slot(uint siblings) {
    return (siblings & OCCLUDE_SLOT_BITS) != 0u;
}

uint occlude_first_slot(uint siblings) {
    return firstbithigh(siblings & OCCLUDE_SLOT_BITS);
}

bool occlude_has_work(OccludeTraversal traversal) {
    return ((traversal.siblings & OCCLUDE_SLOT_BITS) | traversal.earlier.waiting | traversal.later.waiting) != 0u;
}

void occlude_stop(inout OccludeTraversal traversal) {
    traversal.siblings = 0u;
    traversal.earlier.waiting = 0u;
    traversal.later.waiting = 0u;
}

// The nearest of `children` by one integer min. Key: bit 31 missed, bits 30..2 entry time, bits 1..0 slot.
uint occlude_nearest_slot(uint children, float4 enter) {
    uint4 missed = ~children.xxxx << uint4(31, 30, 29, 28) & 0x80000000u;
    uint4 keys = missed | (asuint(enter) & ~3u) | uint4(0, 1, 2, 3);
    return min(min(keys.x, keys.y), min(keys.z, keys.w)) & 3u;
}

// Tests the next sibling's AABBs, descends or pops, and returns the quads whose AABBs were hit.
OccludeQuads occlude_visit_node(inout OccludeTraversal traversal, const uint policy) {
    const bool shortens = policy == OCCLUDE_ON_HIT_SHORTEN;
    bool compact = traversal.compact;
    uint slot = shortens ? traversal.nearest : occlude_first_slot(traversal.siblings);
    uint rest = traversal.siblings ^ 1u << slot;
    uint link = traversal.siblings >> OCCLUDE_LINK_SHIFT;
    // Both arms give the same address. The second relies on aligned nodes to save an instruction.
    uint node = traversal.base + (compact ? link + OCCLUDE_NODE_UNITS * slot
                                          : (link / OCCLUDE_NODE_UNITS + slot) * OCCLUDE_NODE_UNITS);
    uint4 frame = OCCLUDE_LOAD(node + 3u);
    float4 enter;
    uint hits = occlude_intersect_boxes(traversal.slabs, OCCLUDE_LOAD(node), OCCLUDE_LOAD(node + 1u),
                                        OCCLUDE_LOAD(node + 2u), asfloat(frame.xyz), shortens, traversal.latest, enter);
    ++traversal.node_count;

    OccludeQuads quads;
    quads.link = frame.w;
    quads.present = compact ? frame.x & OCCLUDE_COMPACT_QUAD_BITS : frame.x;
    // The multiplication repeats the four bits for each quad that a slot can hold.
    quads.waiting = (compact ? hits * (OCCLUDE_COMPACT_QUAD_BITS / OCCLUDE_SLOT_BITS) : hits) & quads.present;

    // Pushing what may be popped at once takes fewer instructions than avoiding it.
    [flatten] if (occlude_any_slot(rest)) {
        occlude_stack[traversal.stack_top++] = rest;
    }
    uint children = frame.w & (hits | ~OCCLUDE_SLOT_BITS);
    bool descend = occlude_any_slot(children);
    traversal.siblings = children;
    [flatten] if (!descend) {
        traversal.siblings = occlude_stack[--traversal.stack_top];
    }
    if (shortens) {
        uint nearest = occlude_nearest_slot(children, enter);
        traversal.nearest = descend ? nearest : occlude_first_slot(traversal.siblings);
    }
    return quads;
}

// Tests a triangle whose areas the ray is not outside, and applies the hit policy.
void occlude_visit_triangle(inout OccludeTraversal traversal, OccludeQuad quad, bool first, float3 areas, const uint policy) {
    float3 a = first ? quad.first : quad.second;
    if (policy == OCCLUDE_ON_HIT_STOP) {
        if (occlude_blocks_inside(traversal.shear, a, quad.b, quad.c, areas)) {
            traversal.hit = true;
            occlude_stop(traversal);
        }
        return;
    }
    // Only the exact test gives a depth to keep, so the fast one serves to reject.
    bool hit;
    bool certain = occlude_fast_test(traversal.shear, a, quad.b, quad.c, areas, hit);
    OccludeIntersection intersection;
    [branch] if (hit || !certain) {
        if (occlude_exact_test(traversal.shear, a, quad.b, quad.c, intersection)) {
            traversal.hit = true;
            traversal.shear.far = intersection.depth;
            traversal.latest = occlude_time_after(traversal.slabs, intersection.depth);
            traversal.weights = intersection.weights;
            traversal.id_entry = quad.id_entry + (first ? 0u : 1u);
        }
    }
}

void occlude_visit_quad(inout OccludeTraversal traversal, const uint policy) {
    OccludeQuads quads = traversal.later;
    if (traversal.earlier.waiting != 0u) {
        quads = traversal.earlier;
    }
    uint bit = firstbithigh(quads.waiting);
    OccludeQuad quad = occlude_quad(traversal.base, traversal.compact, quads, bit % OCCLUDE_SECOND, traversal.shear, traversal.axes);
    ++traversal.quad_count;
    float3 first_areas = occlude_areas(traversal.shear, quad.first, quad.b, quad.c);
    float3 second_areas = occlude_areas(traversal.shear, quad.second, quad.b, quad.c);
    bool first = bit < OCCLUDE_SECOND && !occlude_outside(first_areas);
    bool second = !occlude_outside(second_areas);

    // A ray is seldom inside both triangles. The second then waits for the next
    // iteration, so that each iteration has a single triangle test.
    uint change = (first && second ? 1u << OCCLUDE_SECOND | 1u : 1u) << bit;
    if (traversal.earlier.waiting != 0u) {
        traversal.earlier.waiting ^= change;
    } else {
        traversal.later.waiting ^= change;
    }
    [branch] if (first || second) {
        occlude_visit_triangle(traversal, quad, first, first ? first_areas : second_areas, policy);
    }
}

void occlude_iterate(inout OccludeTraversal traversal, const uint policy) {
    [branch] if (occlude_any_slot(traversal.siblings) && traversal.earlier.waiting == 0u) {
        OccludeQuads quads = occlude_visit_node(traversal, policy);
        traversal.earlier = quads;
    }
    [branch] if (occlude_any_slot(traversal.siblings) && traversal.later.waiting == 0u) {
        OccludeQuads quads = occlude_visit_node(traversal, policy);
        traversal.later = quads;
    }
    [branch] if ((traversal.earlier.waiting | traversal.later.waiting) != 0u) {
        occlude_visit_quad(traversal, policy);
    }
    --traversal.iterations_left;
}

void occlude_set_ray(inout OccludeTraversal traversal, OccludeRay ray, bool far_origin, float largest, uint zero) {
    OccludeShear shear = occlude_shear(ray, far_origin, zero);
    traversal.shear = shear;
    traversal.slabs = occlude_slabs(ray, shear, far_origin, largest);
}

// A traversal that has visited the root. It leaves the stack's entries under `stack_base` alone:
// pass 0, or the `stack_top` of a traversal that will go on afterwards.
OccludeTraversal occlude_begin(uint base, OccludeRay ray, const uint policy, uint stack_base) {
    uint4 header = OCCLUDE_LOAD(base);
    OccludeTraversal traversal = (OccludeTraversal)0;
#ifdef OCCLUDE_TAG
    traversal.compact = OCCLUDE_TAG == OCCLUDE_TAG_COMPACT;
#else
    traversal.compact = header.x == OCCLUDE_TAG_COMPACT;
#endif
    bool known = header.x == (traversal.compact ? OCCLUDE_TAG_COMPACT : OCCLUDE_TAG_EXACT);
    traversal.base = base;
    traversal.id_table = header.w;
    traversal.iterations_left = known && (policy != OCCLUDE_ON_HIT_SHORTEN || header.w != 0u) ? header.y : 0u;

    // The largest coordinate is a magnitude, so its sign bit is clear.
    uint zero = header.z >> 31;
    ray = occlude_pinned(ray, zero);
    [branch] if (occlude_far_origin(ray) || occlude_needs_rescaling(ray)) {
        occlude_set_ray(traversal, occlude_rescaled(ray), occlude_far_origin(ray), asfloat(header.z), zero);
    } else {
        occlude_set_ray(traversal, ray, false, asfloat(header.z), zero);
    }
    traversal.axes = occlude_permutation(traversal.shear.axis);

    occlude_stack[stack_base] = 0u;
    traversal.stack_top = stack_base + 1u;
    traversal.latest = 1.0;
    traversal.siblings = OCCLUDE_ROOT << OCCLUDE_LINK_SHIFT | 1u;
    OccludeQuads quads = occlude_visit_node(traversal, policy);
    traversal.later = quads;
    // This drops all that was computed from a ray's NaNs and infinities.
    if (!occlude_traceable(ray)) {
        occlude_stop(traversal);
    }
    return traversal;
}

void occlude_finish(inout OccludeTraversal traversal, const uint policy) {
    [loop] while (traversal.iterations_left != 0u && occlude_has_work(traversal)) {
        occlude_iterate(traversal, policy);
    }
}

// Derived from the state, not from how the loop ended: a software driver may cut a long loop short.
uint occlude_answer(OccludeTraversal traversal) {
    bool finished = traversal.iterations_left != 0u && !occlude_has_work(traversal);
    return finished ? (traversal.hit ? OCCLUDE_BLOCKED : OCCLUDE_OPEN) : OCCLUDE_UNFINISHED;
}

OccludeTraversal occlude_traverse(uint base, OccludeRay ray, const uint policy) {
    OccludeTraversal traversal = occlude_begin(base, ray, policy, 0u);
    occlude_finish(traversal, policy);
    return traversal;
}

#endif
