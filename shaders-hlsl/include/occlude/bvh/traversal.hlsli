// The one BVH traversal, behind every query.
//
// Its speed follows its count of instructions, and a wave pays for each branch that any lane
// takes. So an iteration is always two or three nodes and then a quad, and quads wait for their step.
// Oriented nodes have a step of their own before the quad's, which most meshes never take.
// With instances it is: enter one, three nodes, a quad, leave. Lanes in both levels visit nodes together.
#ifndef OCCLUDE_BVH_TRAVERSAL_HLSLI
#define OCCLUDE_BVH_TRAVERSAL_HLSLI

#include "hits.hlsli"

// A traversal takes up to OCCLUDE_BVH_DEPTH entries for each level, and one that starts inside another as many more.
#ifdef OCCLUDE_INSTANCES
#define OCCLUDE_LEVELS 2u
#else
#define OCCLUDE_LEVELS 1u
#endif
#ifndef OCCLUDE_STACK_SIZE
#define OCCLUDE_STACK_SIZE (OCCLUDE_LEVELS * OCCLUDE_BVH_DEPTH)
#endif

// Each entry is a set of siblings. A traversal's lowest is the empty set, so that popping an
// empty stack needs no test. The root pushes nothing, and every other node on a path at most one.
static uint occlude_stack[OCCLUDE_STACK_SIZE];

uint occlude_first_slot(uint siblings) {
    return firstbithigh(siblings & OCCLUDE_SLOT_BITS);
}

// The one of `children` that the ray leaves first, by one integer min. That finds hits sooner than the
// one it enters first. A time is at most 1, so its bits have room for the slot under them.
uint occlude_nearest_slot(uint children, float4 leave) {
    uint4 keys = asuint(leave) * 4u + uint4(0, 1, 2, 3);
    uint x = (children & 1u) != 0u ? keys.x : ~0u, y = (children & 2u) != 0u ? keys.y : ~0u;
    uint z = (children & 4u) != 0u ? keys.z : ~0u, w = (children & 8u) != 0u ? keys.w : ~0u;
    return min(min(min(x, y), z), w) & 3u;
}

// Tests the next sibling's AABBs, descends or pops, and returns the leaves whose AABBs were hit.
OccludeLeaves occlude_visit_node(inout OccludeTraversal traversal, const uint policy, const bool widened, const bool oriented = false) {
    const bool shortens = (policy & OCCLUDE_ON_HIT) == OCCLUDE_ON_HIT_SHORTEN;
    bool compact = traversal.compact;
    uint slot = shortens ? traversal.nearest : occlude_first_slot(traversal.siblings);
    uint rest = traversal.siblings ^ 1u << slot;
    // Summed in bytes, as a record's offset is.
    uint node_bytes = (oriented ? OCCLUDE_ORIENTED_UNITS : OCCLUDE_NODE_UNITS) << OCCLUDE_LINK_SHIFT;
    uint node = traversal.base + (((traversal.siblings & ~OCCLUDE_SLOT_BITS) + node_bytes * slot) >> OCCLUDE_LINK_SHIFT);
    uint4 last = occlude_load(node + 3u);
    OccludeSlabs slabs = traversal.slabs;
    if (oriented) {
        slabs = occlude_oriented_slabs(traversal.shear, traversal.axes, node, asfloat(last.y));
    }
    float4 leave;
    uint hits = occlude_intersect_boxes(slabs, occlude_load(node), occlude_load(node + 1u), occlude_load(node + 2u),
                                        oriented ? slabs.start : mad(asfloat(last.xyz), slabs.rate, slabs.start),
                                        widened, shortens && !oriented, traversal.latest, leave);
    ++traversal.node_count;

    OccludeLeaves leaves;
    leaves.link = last.w;
    leaves.present = compact ? last.x & OCCLUDE_COMPACT_QUAD_BITS : last.x;
    // The multiplication repeats the four bits for each quad that a slot can hold.
    leaves.waiting = (compact ? hits * (OCCLUDE_COMPACT_QUAD_BITS / OCCLUDE_SLOT_BITS) : hits) & leaves.present;

    // Pushing what may be popped at once takes fewer instructions than avoiding it.
    uint children = last.w & (hits | ~OCCLUDE_SLOT_BITS);
    bool descend = occlude_any_slot(children);
    [flatten] if (occlude_any_slot(rest)) {
        occlude_stack[traversal.stack_top++] = rest;
    }
    traversal.siblings = children;
    [flatten] if (!descend) {
        traversal.siblings = occlude_stack[--traversal.stack_top];
    }
    if (shortens) {
        uint nearest = occlude_nearest_slot(children, leave);
        traversal.nearest = descend ? nearest : occlude_first_slot(traversal.siblings);
    }
    return leaves;
}

// Starts at the root of the BVH at `base`, and leaves the stack's entries under `stack_base` alone.
void occlude_push_root(inout OccludeTraversal traversal, uint base, uint stack_base) {
    occlude_stack[stack_base] = 0u;
    traversal.stack_top = stack_base + 1u;
    traversal.base = base;
    traversal.siblings = OCCLUDE_ROOT << OCCLUDE_LINK_SHIFT | 1u;
    traversal.nearest = 0u;
}

OccludeLeaves occlude_next_leaves(OccludeTraversal traversal) {
    OccludeLeaves leaves = traversal.later;
    if (traversal.earlier.waiting != 0u) {
        leaves = traversal.earlier;
    }
    return leaves;
}

// Toggles bits among the leaves that `occlude_next_leaves` gave.
void occlude_toggle_leaves(inout OccludeTraversal traversal, uint bits) {
    if (traversal.earlier.waiting != 0u) {
        traversal.earlier.waiting ^= bits;
    } else {
        traversal.later.waiting ^= bits;
    }
}

// Suspends the top level and starts on the next instance's mesh, unless its mask rules it out.
void occlude_enter_instance(inout OccludeTraversal traversal) {
    OccludeLeaves leaves = occlude_next_leaves(traversal);
    uint slot = firstbithigh(leaves.waiting);
    occlude_toggle_leaves(traversal, 1u << slot);
    uint leaf = traversal.scene + (leaves.link >> OCCLUDE_LINK_SHIFT) - OCCLUDE_INSTANCE_UNITS * (4u - slot);
    uint4 last = occlude_load(leaf + 3u);
    traversal.top_level.siblings = traversal.siblings;
    traversal.top_level.nearest = traversal.nearest;
    traversal.top_level.earlier = (traversal.earlier.link & ~OCCLUDE_SLOT_BITS) | traversal.earlier.waiting;
    traversal.top_level.later = (traversal.later.link & ~OCCLUDE_SLOT_BITS) | traversal.later.waiting;
    traversal.earlier.waiting = 0u;
    traversal.later.waiting = 0u;
    traversal.instance = last.z;
    occlude_to_object_space(traversal.slabs, traversal.shear, traversal.axes, leaf, last.w);
    occlude_push_root(traversal, traversal.scene + last.x, traversal.stack_top);
    // Entering and then dropping the root is faster than branching on the mask.
    if ((last.y & traversal.mask) == 0u) {
        traversal.siblings = 0u;
        --traversal.stack_top;
    }
}

// Resumes the top level. Popping the mesh's empty set has left the stack as it was.
void occlude_leave_instance(inout OccludeTraversal traversal) {
    OccludeSuspended top_level = traversal.top_level;
    traversal.siblings = top_level.siblings;
    traversal.nearest = top_level.nearest;
    traversal.earlier.link = top_level.earlier;
    traversal.earlier.waiting = top_level.earlier & OCCLUDE_SLOT_BITS;
    traversal.later.link = top_level.later;
    traversal.later.waiting = top_level.later & OCCLUDE_SLOT_BITS;
    traversal.slabs.rate = top_level.rate;
    traversal.slabs.start = top_level.start;
    traversal.slabs.margin = (float3)0.0;
    traversal.base = traversal.scene;
    traversal.instance = OCCLUDE_TOP_LEVEL;
}

void occlude_visit_quad(inout OccludeTraversal traversal, const uint policy) {
    OccludeLeaves leaves = occlude_next_leaves(traversal);
    uint bit = firstbithigh(leaves.waiting), zero = traversal.shear.zero;
    OccludeRecord record = occlude_record(leaves, bit % OCCLUDE_SECOND, traversal.compact);
    uint3 axes = traversal.instanced ? uint3(0, 1, 2) : traversal.axes;
    OccludeVertices vertices = occlude_vertices(traversal.base, traversal.compact, record, axes, zero);
    if (traversal.instanced) {
        vertices = occlude_to_world(vertices, occlude_transform_address(traversal.scene, traversal.instance), traversal.axes, zero);
    }
    OccludeQuad quad = occlude_project_quad(traversal.shear, vertices, record);
    ++traversal.quad_count;
    float3 first_areas = occlude_areas(traversal.shear, quad.first, quad.b, quad.c);
    float3 second_areas = occlude_areas(traversal.shear, quad.second, quad.b, quad.c);
    bool first = bit < OCCLUDE_SECOND && !occlude_outside(first_areas);
    bool second = !occlude_outside(second_areas);

    // A ray is seldom inside both triangles. The second then waits for the next
    // iteration, so that each iteration has a single triangle test.
    occlude_toggle_leaves(traversal, (first && second ? 1u << OCCLUDE_SECOND | 1u : 1u) << bit);
    [branch] if (first || second) {
        occlude_visit_triangle(traversal, quad, first, first ? first_areas : second_areas, policy);
    }
}

// Visits the next node, if the place for the leaves that it may find is free.
void occlude_try_node(inout OccludeTraversal traversal, const uint policy, const bool earlier) {
    uint waiting = earlier ? traversal.earlier.waiting : traversal.later.waiting;
    [branch] if (occlude_any_slot(traversal.siblings) && (occlude_oriented_bit(traversal) | waiting) == 0u) {
        OccludeLeaves leaves = occlude_visit_node(traversal, policy, OCCLUDE_LEVELS == 2u);
        if (earlier) {
            traversal.earlier = leaves;
        } else {
            traversal.later = leaves;
        }
    }
}

// `incoherent` adds a third node before the quad: the more a wave's rays differ, the fewer have a quad waiting.
void occlude_iterate(inout OccludeTraversal traversal, const uint policy, const bool incoherent = false) {
    [branch] if (occlude_in_top_level(traversal) && occlude_any_leaf(traversal)) {
        occlude_enter_instance(traversal);
    }
    occlude_try_node(traversal, policy, true);
    occlude_try_node(traversal, policy, false);
    if (incoherent || OCCLUDE_LEVELS == 2u) {
        occlude_try_node(traversal, policy, true);
    }
    [branch] if (occlude_oriented_bit(traversal) != 0u && traversal.earlier.waiting == 0u) {
        OccludeLeaves leaves = occlude_visit_node(traversal, policy, true, true);
        traversal.earlier = leaves;
    }
    [branch] if (!occlude_in_top_level(traversal) && occlude_any_leaf(traversal)) {
        occlude_visit_quad(traversal, policy);
    }
    if (traversal.instanced && !occlude_in_top_level(traversal) && !occlude_has_work(traversal)) {
        occlude_leave_instance(traversal);
    }
    --traversal.iterations_left;
}

// Heads for the first instance in a loop of its own, which needs no margins. The lanes of a wave
// then enter their instances together. A lane that finds none soon does not keep the rest waiting.
void occlude_descend_top_level(inout OccludeTraversal traversal, const uint policy) {
    const uint most_nodes = 12u;
    [loop] for (uint nodes = 0u; nodes < most_nodes && occlude_any_slot(traversal.siblings) && traversal.later.waiting == 0u; nodes++) {
        OccludeLeaves leaves = occlude_visit_node(traversal, policy, false);
        traversal.later = leaves;
    }
}

void occlude_set_ray(inout OccludeTraversal traversal, OccludeRay ray, bool far_origin, const bool has_tmin,
                     float largest, uint zero) {
    OccludeShear shear = occlude_shear(ray, far_origin, zero);
    shear.near = has_tmin ? shear.near : 0.0;
    traversal.shear = shear;
    traversal.slabs = occlude_slabs(ray, shear, far_origin, has_tmin, largest);
}

// A traversal that has visited the root, or more. It leaves the stack's entries under `stack_base` alone:
// pass 0, or the `stack_top` of a traversal that will go on afterwards.
OccludeTraversal occlude_begin(uint base, OccludeRay ray, uint mask, const uint policy, uint stack_base) {
    uint4 header = occlude_load(base);
#ifdef OCCLUDE_TAG
    const uint tag = OCCLUDE_TAG;
#else
    uint tag = header.x;
#endif
    OccludeTraversal traversal = (OccludeTraversal)0;
    traversal.scene = base;
    traversal.compact = tag == OCCLUDE_TAG_COMPACT;
    traversal.instanced = OCCLUDE_LEVELS == 2u && tag == OCCLUDE_TAG_INSTANCED;
    traversal.instance = traversal.instanced ? OCCLUDE_TOP_LEVEL : 0u;
    traversal.mask = mask;
    bool known = header.x == (traversal.instanced ? OCCLUDE_TAG_INSTANCED : (traversal.compact ? OCCLUDE_TAG_COMPACT : OCCLUDE_TAG_EXACT));
    traversal.iterations_left = known && (!occlude_needs_ids(policy) || header.w != 0u) ? header.y : 0u;
    if ((policy & OCCLUDE_AS_SOLID) != 0u && occlude_load(base + OCCLUDE_GRID + 1u).w != 0u) {
        traversal.iterations_left = 0u;
    }

    // The largest coordinate is a magnitude, so its sign bit is clear.
    uint zero = header.z >> 31;
    ray = occlude_pinned(ray, zero);
    // Set-up is a third of a short traversal, so the commonest rays get a copy with the constants folded.
    [branch] if (occlude_far_origin(ray) || occlude_needs_rescaling(ray) || asint(ray.tmin) > 0) {
        occlude_set_ray(traversal, occlude_rescaled(ray), occlude_far_origin(ray), true, asfloat(header.z), zero);
    } else {
        occlude_set_ray(traversal, ray, false, false, asfloat(header.z), zero);
    }
    traversal.axes = occlude_permutation(traversal.shear.axis);

    traversal.top_level.rate = traversal.slabs.rate;
    traversal.top_level.start = traversal.slabs.start;
    traversal.latest = 1.0;
    traversal.speed = occlude_largest_bits(ray.direction);

    occlude_push_root(traversal, base, stack_base);
    OccludeLeaves leaves = occlude_visit_node(traversal, policy, false);
    traversal.later = leaves;
    // This drops all that was computed from a ray's NaNs and infinities.
    if (!occlude_traceable(ray) || mask == 0u) {
        occlude_stop(traversal, false);
    }
    if (traversal.instanced && traversal.iterations_left != 0u) {
        occlude_descend_top_level(traversal, policy);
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
    return finished ? (occlude_has_hit(traversal) ? OCCLUDE_BLOCKED : OCCLUDE_OPEN) : OCCLUDE_UNFINISHED;
}

OccludeTraversal occlude_traverse(uint base, OccludeRay ray, uint mask, const uint policy) {
    OccludeTraversal traversal = occlude_begin(base, ray, mask, policy, 0u);
    occlude_finish(traversal, policy);
    return traversal;
}

#endif
