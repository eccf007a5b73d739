// The one walk of the tree, behind both queries.
//
// Its speed follows its count of instructions, and a wave pays for each branch
// that any lane takes. So a turn is always two nodes and then a quad.
#ifndef OCCLUDE_TREE_WALK_HLSLI
#define OCCLUDE_TREE_WALK_HLSLI

#include "boxes.hlsli"
#include "quads.hlsli"

// A ray on its way through a scene. Whatever a query does not use is compiled away.
struct OccludeWalk {
    uint base;
    bool compact;
    uint map;        // The address of the triangle map.
    uint turns_left; // Zero from the start if the scene cannot answer.

    OccludeShear shear;
    uint3 axes; // The shear's permutation.
    OccludeSlabs slabs;

    // Sibling nodes yet to visit: their link, over a bit for each slot. More wait on the stack.
    uint siblings;
    uint height;
    // The quads that each of a turn's two nodes found.
    OccludeQuads earlier, later;
    bool blocked;

    // For the closest hit, which so far lies at `shear.far`.
    uint nearest; // The slot of the sibling to visit next.
    float latest; // The time of that hit.
    uint map_word;
    float3 weights;

    uint node_count, quad_count;
};

// Entry 0 holds no siblings, so that an empty stack needs no test of its own.
// The root pushes nothing, and every other node on a path at most one entry.
static uint occlude_stack[OCCLUDE_TREE_DEPTH];

bool occlude_any_slot(uint siblings) {
    return (siblings & OCCLUDE_SLOT_BITS) != 0u;
}

uint occlude_first_slot(uint siblings) {
    return firstbithigh(siblings & OCCLUDE_SLOT_BITS);
}

bool occlude_busy(OccludeWalk walk) {
    return ((walk.siblings & OCCLUDE_SLOT_BITS) | walk.earlier.waiting | walk.later.waiting) != 0u;
}

void occlude_stop(inout OccludeWalk walk) {
    walk.siblings = 0u;
    walk.earlier.waiting = 0u;
    walk.later.waiting = 0u;
}

// Tests the next sibling's boxes, moves on, and returns the quads that the ray came near.
OccludeQuads occlude_visit_node(inout OccludeWalk walk, const bool closest) {
    uint slot = closest ? walk.nearest : occlude_first_slot(walk.siblings);
    uint rest = walk.siblings ^ 1u << slot;
    uint link = walk.siblings >> OCCLUDE_LINK_SHIFT;
    // The same address, but aligned nodes save an instruction.
    uint node = walk.base + (walk.compact ? link + OCCLUDE_NODE_UNITS * slot
                                          : (link / OCCLUDE_NODE_UNITS + slot) * OCCLUDE_NODE_UNITS);
    uint4 frame = OCCLUDE_LOAD(node + 3u);
    float4 enter;
    uint met = occlude_meet_boxes(walk.slabs, OCCLUDE_LOAD(node), OCCLUDE_LOAD(node + 1u), OCCLUDE_LOAD(node + 2u),
                                  asfloat(frame.xyz), closest, walk.latest, enter);
    ++walk.node_count;

    OccludeQuads quads;
    quads.link = frame.w;
    quads.present = walk.compact ? frame.x & OCCLUDE_COMPACT_QUAD_BITS : frame.x;
    quads.waiting = (walk.compact ? met * (OCCLUDE_COMPACT_QUAD_BITS / OCCLUDE_SLOT_BITS) : met) & quads.present;

    // Pushing what may be popped at once takes fewer instructions than avoiding it.
    [flatten] if (occlude_any_slot(rest)) {
        occlude_stack[walk.height++] = rest;
    }
    uint children = frame.w & (met | ~OCCLUDE_SLOT_BITS);
    bool descend = occlude_any_slot(children);
    walk.siblings = children;
    [flatten] if (!descend) {
        walk.siblings = occlude_stack[--walk.height];
    }
    if (closest) {
        // Times order as their bits do, which have room for the slot and for "not met".
        uint4 not_met = ~children.xxxx << uint4(31, 30, 29, 28) & 0x80000000u;
        uint4 keys = not_met | (asuint(enter) & ~3u) | uint4(0, 1, 2, 3);
        walk.nearest = descend ? min(min(keys.x, keys.y), min(keys.z, keys.w)) & 3u : occlude_first_slot(walk.siblings);
    }
    return quads;
}

// Tests a triangle of a quad, whose areas the ray is not outside.
void occlude_visit_triangle(inout OccludeWalk walk, OccludeQuad quad, bool first, float3 areas, const bool closest) {
    float3 a = first ? quad.first : quad.second;
    if (!closest) {
        if (occlude_blocks_inside(walk.shear, a, quad.b, quad.c, areas)) {
            walk.blocked = true;
            occlude_stop(walk);
        }
        return;
    }
    bool blocked;
    bool settled = occlude_settles(walk.shear, a, quad.b, quad.c, areas, blocked);
    OccludeCrossing crossing;
    [branch] if (blocked || !settled) {
        if (occlude_meets(walk.shear, a, quad.b, quad.c, crossing)) {
            walk.blocked = true;
            walk.shear.far = crossing.depth;
            walk.latest = crossing.depth / walk.slabs.span * (1.0 + occlude_pow2(-17));
            walk.weights = crossing.weights;
            walk.map_word = quad.map_word + (first ? 0u : 1u);
        }
    }
}

void occlude_visit_quad(inout OccludeWalk walk, const bool closest) {
    OccludeQuads quads = walk.later;
    if (walk.earlier.waiting != 0u) {
        quads = walk.earlier;
    }
    uint bit = firstbithigh(quads.waiting);
    OccludeQuad quad = occlude_quad(walk.base, walk.compact, quads, bit % OCCLUDE_SECOND, walk.shear, walk.axes);
    ++walk.quad_count;
    float3 first_areas = occlude_areas(quad.first, quad.b, quad.c);
    float3 second_areas = occlude_areas(quad.second, quad.b, quad.c);
    bool first = bit < OCCLUDE_SECOND && !occlude_outside(first_areas);
    bool second = !occlude_outside(second_areas);

    // A ray is seldom inside both. The second then waits a turn, so that one test serves all lanes.
    uint change = (first && second ? 1u << OCCLUDE_SECOND | 1u : 1u) << bit;
    if (walk.earlier.waiting != 0u) {
        walk.earlier.waiting ^= change;
    } else {
        walk.later.waiting ^= change;
    }
    [branch] if (first || second) {
        occlude_visit_triangle(walk, quad, first, first ? first_areas : second_areas, closest);
    }
}

void occlude_turn(inout OccludeWalk walk, const bool closest) {
    [branch] if (occlude_any_slot(walk.siblings) && walk.earlier.waiting == 0u) {
        OccludeQuads quads = occlude_visit_node(walk, closest);
        walk.earlier = quads;
    }
    [branch] if (occlude_any_slot(walk.siblings) && walk.later.waiting == 0u) {
        OccludeQuads quads = occlude_visit_node(walk, closest);
        walk.later = quads;
    }
    [branch] if ((walk.earlier.waiting | walk.later.waiting) != 0u) {
        occlude_visit_quad(walk, closest);
    }
    --walk.turns_left;
}

void occlude_aim(inout OccludeWalk walk, OccludeRay ray, bool remote, float largest) {
    OccludeShear shear = occlude_shear_of(ray, remote);
    walk.shear = shear;
    walk.slabs = occlude_slabs(ray, shear, remote, largest);
}

// A walk that has visited the root.
OccludeWalk occlude_start(uint base, OccludeRay ray, const bool closest) {
    uint4 header = OCCLUDE_LOAD(base);
    OccludeWalk walk = (OccludeWalk)0;
#ifdef OCCLUDE_TAG
    walk.compact = OCCLUDE_TAG == OCCLUDE_TAG_COMPACT;
#else
    walk.compact = header.x == OCCLUDE_TAG_COMPACT;
#endif
    bool known = header.x == (walk.compact ? OCCLUDE_TAG_COMPACT : OCCLUDE_TAG_EXACT);
    walk.base = base;
    walk.map = header.w;
    walk.turns_left = known && (!closest || walk.map != 0u) ? header.y : 0u;

    [branch] if (occlude_remote(ray) || occlude_extreme(ray)) {
        occlude_aim(walk, occlude_moderated(ray), occlude_remote(ray), asfloat(header.z));
    } else {
        occlude_aim(walk, ray, false, asfloat(header.z));
    }
    walk.axes = occlude_permutation(walk.shear.axis);

    occlude_stack[0] = 0u;
    walk.height = 1u;
    walk.latest = 1.0;
    walk.siblings = OCCLUDE_ROOT << OCCLUDE_LINK_SHIFT | 1u;
    OccludeQuads quads = occlude_visit_node(walk, closest);
    walk.later = quads;
    // This drops all that was computed from a ray's NaNs and infinities.
    if (!occlude_traceable(ray)) {
        occlude_stop(walk);
    }
    return walk;
}

void occlude_finish(inout OccludeWalk walk, const bool closest) {
    [loop] while (walk.turns_left != 0u && occlude_busy(walk)) {
        occlude_turn(walk, closest);
    }
}

// Judged from the state alone, because a software driver may leave the loop by no exit of ours.
uint occlude_answer(OccludeWalk walk) {
    bool finished = walk.turns_left != 0u && !occlude_busy(walk);
    return finished ? (walk.blocked ? OCCLUDE_BLOCKED : OCCLUDE_OPEN) : OCCLUDE_UNFINISHED;
}

OccludeWalk occlude_walk(uint base, OccludeRay ray, const bool closest) {
    OccludeWalk walk = occlude_start(base, ray, closest);
    occlude_finish(walk, closest);
    return walk;
}

#endif
