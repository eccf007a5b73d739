// The one walk of the tree, behind both queries.
#ifndef OCCLUDE_TREE_WALK_HLSLI
#define OCCLUDE_TREE_WALK_HLSLI

#include "boxes.hlsli"
#include "quads.hlsli"

#ifndef PERIOD
#define PERIOD 2
#endif

// A ray on its way through a scene. Whatever a query does not use is compiled away.
struct OccludeWalk {
    uint base;
    bool compact;
    uint map;        // The address of the triangle map.
    uint turns_left; // Zero from the start if the scene cannot answer.
    OccludeShear shear;
    OccludeSlabs slabs;

    // Sibling nodes yet to visit: their link, over a bit for each slot. More wait on the stack.
    uint siblings;
    uint height;
    // The quads of up to two nodes wait, so that more of a wave's rays have one to test at once.
    OccludeQuads quads, later_quads;
    bool blocked;

    // For the closest hit, which so far lies at `shear.far`.
    uint nearest; // The slot of the sibling to visit next.
    float latest; // The time of that hit.
    uint map_word;
    float3 weights;

    uint node_count, quad_count;
};

// Entry 0 holds no siblings, so that an empty stack needs no test of its own.
static uint occlude_stack[OCCLUDE_TREE_DEPTH];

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
    // What this computes for a ray that is not traceable is never used.
    OccludeShear shear = occlude_shear(ray);
    walk.shear = shear;
    walk.slabs = occlude_slabs(ray, shear, asfloat(header.z));
    walk.siblings = occlude_traceable(ray) ? OCCLUDE_ROOT << OCCLUDE_LINK_SHIFT | 1u : 0u;
    occlude_stack[0] = 0u;
    walk.height = 1u;
    walk.latest = 1.0;
    return walk;
}

bool occlude_any_slot(uint siblings) {
    return (siblings & OCCLUDE_SLOT_BITS) != 0u;
}

uint occlude_first_slot(uint siblings) {
    return firstbithigh(siblings & OCCLUDE_SLOT_BITS);
}

bool occlude_busy(OccludeWalk walk) {
    return ((walk.siblings & OCCLUDE_SLOT_BITS) | walk.quads.waiting) != 0u;
}

void occlude_stop(inout OccludeWalk walk) {
    walk.siblings = 0u;
    walk.quads.waiting = 0u;
    walk.later_quads.waiting = 0u;
}

void occlude_visit_node(inout OccludeWalk walk, const bool closest) {
    uint slot = closest ? walk.nearest : occlude_first_slot(walk.siblings);
    uint rest = walk.siblings ^ 1u << slot;
    uint node = walk.base + (walk.siblings >> OCCLUDE_LINK_SHIFT) + OCCLUDE_NODE_UNITS * slot;
    uint4 frame = OCCLUDE_LOAD(node + 3u);
    float4 enter;
    uint met = occlude_meet_boxes(walk.slabs, OCCLUDE_LOAD(node), OCCLUDE_LOAD(node + 1u), OCCLUDE_LOAD(node + 2u),
                                  asfloat(frame.xyz), closest, walk.latest, enter);
    ++walk.node_count;

    OccludeQuads quads;
    quads.link = frame.w;
    quads.present = walk.compact ? frame.x & OCCLUDE_COMPACT_QUAD_BITS : frame.x;
    quads.waiting = (walk.compact ? met * (OCCLUDE_COMPACT_QUAD_BITS / OCCLUDE_SLOT_BITS) : met) & quads.present;
    [flatten] if (walk.quads.waiting == 0u) {
        walk.quads = quads;
    } else {
        walk.later_quads = quads;
    }

    uint children = frame.w & (met | ~OCCLUDE_SLOT_BITS);
    bool descend = occlude_any_slot(children);
    walk.siblings = descend ? children : rest;
    if (descend == occlude_any_slot(rest)) {
        uint top = descend ? walk.height : walk.height - 1u;
        walk.height = descend ? walk.height + 1u : top;
        if (descend) {
            occlude_stack[top] = rest;
        } else {
            walk.siblings = occlude_stack[top];
        }
    }
    if (closest) {
        // Times order as their bits do, which have room for the slot and for "not met".
        uint4 keys = (asuint(enter) & ~3u) | uint4(0, 1, 2, 3) | (~children.xxxx << uint4(31, 30, 29, 28) & 0x80000000u);
        walk.nearest = descend ? min(min(keys.x, keys.y), min(keys.z, keys.w)) & 3u : occlude_first_slot(walk.siblings);
    }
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
    uint bit = firstbithigh(walk.quads.waiting);
    OccludeQuad quad = occlude_quad(walk.base, walk.compact, walk.quads, bit, walk.shear);
    ++walk.quad_count;
    walk.quads.waiting ^= 1u << bit;
    [flatten] if (walk.quads.waiting == 0u) {
        walk.quads = walk.later_quads;
        walk.later_quads.waiting = 0u;
    }

    float3 first_areas = occlude_areas(quad.first, quad.b, quad.c);
    float3 second_areas = occlude_areas(quad.second, quad.b, quad.c);
    bool first = !occlude_outside(first_areas), second = !occlude_outside(second_areas);
    // A ray is seldom inside both, so a wave's rays share one test whichever they are in.
    [branch] if (first || second) {
        occlude_visit_triangle(walk, quad, first, first ? first_areas : second_areas, closest);
        [branch] if (first && second) {
            occlude_visit_triangle(walk, quad, false, second_areas, closest);
        }
    }
}

// Two nodes and a quad: about the ratio in which rays need them.
void occlude_turn(inout OccludeWalk walk, const bool closest) {
    [unroll] for (uint i = 0; i < PERIOD; ++i) {
        [branch] if (occlude_any_slot(walk.siblings) && walk.later_quads.waiting == 0u) {
            occlude_visit_node(walk, closest);
        }
    }
    [branch] if (walk.quads.waiting != 0u) {
        occlude_visit_quad(walk, closest);
    }
    --walk.turns_left;
}

// Judged from the state alone, because a software driver may leave the loop by no exit of ours.
uint occlude_answer(OccludeWalk walk) {
    bool finished = walk.turns_left != 0u && !occlude_busy(walk);
    return finished ? (walk.blocked ? OCCLUDE_BLOCKED : OCCLUDE_OPEN) : OCCLUDE_UNFINISHED;
}

OccludeWalk occlude_walk(uint base, OccludeRay ray, const bool closest) {
    OccludeWalk walk = occlude_start(base, ray, closest);
    [loop] while (walk.turns_left != 0u && occlude_busy(walk)) {
        occlude_turn(walk, closest);
    }
    return walk;
}

#endif
