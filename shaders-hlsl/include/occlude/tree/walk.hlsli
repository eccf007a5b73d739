// The one walk of the tree, behind both queries.
#ifndef OCCLUDE_TREE_WALK_HLSLI
#define OCCLUDE_TREE_WALK_HLSLI

#include "boxes.hlsli"

// A shader that knows its scenes' storage can define this as their tag, and drop the other's code.
#ifndef OCCLUDE_TAG
#define OCCLUDE_IS_COMPACT(tag) ((tag) == OCCLUDE_TAG_COMPACT)
#define OCCLUDE_IS_KNOWN(tag) ((tag) == OCCLUDE_TAG_EXACT || (tag) == OCCLUDE_TAG_COMPACT)
#else
#define OCCLUDE_IS_COMPACT(tag) (OCCLUDE_TAG == OCCLUDE_TAG_COMPACT)
#define OCCLUDE_IS_KNOWN(tag) ((tag) == OCCLUDE_TAG)
#endif

// What a walk found, and what it cost. Whatever a caller ignores is compiled away.
struct OccludeWalk {
    uint answer;
    // For a closest hit: the triangle's word in the map, and where the ray meets it.
    uint map_word;
    float t;
    float3 weights;
    uint nodes;
    uint quads;
    uint steps;
};

// One coordinate of a quad's four vertices.
float4 occlude_coordinates(uint base, uint record, uint axis, bool compact, uint half_index) {
    uint4 words = OCCLUDE_LOAD(base + record + axis);
    if (!compact) {
        return asfloat(words);
    }
    float4 grid = asfloat(OCCLUDE_LOAD(base + OCCLUDE_GRID + axis));
    return mad(float4((words >> (16u * half_index)) & 0xffffu), grid.yyyy, grid.xxxx);
}

OccludeWalk occlude_walk(uint base, OccludeRay ray, const bool closest) {
    OccludeWalk walk = (OccludeWalk)0;
    uint4 header = OCCLUDE_LOAD(base);
    bool compact = OCCLUDE_IS_COMPACT(header.x);
    if (!OCCLUDE_IS_KNOWN(header.x) || (closest && header.w == 0)) {
        walk.answer = OCCLUDE_UNFINISHED;
        return walk;
    }
    if (!occlude_traceable(ray)) {
        return walk;
    }
    OccludeShear shear = occlude_shear(ray);
    OccludeSlabs slabs = occlude_slabs(ray, shear, asfloat(header.z));
    uint3 axes = uint3(shear.axis == 2u ? 0u : shear.axis + 1u, shear.axis == 0u ? 2u : shear.axis - 1u, shear.axis);

    // Sibling nodes yet to visit: their link, over a bit for each slot.
    uint siblings = OCCLUDE_ROOT << OCCLUDE_LINK_SHIFT | 8u;
    uint stack[OCCLUDE_TREE_DEPTH];
    uint height = 0;
    uint nearest = 3;
    float latest = 1.0;
    // Quads yet to test, all of one node.
    uint quads = 0, present = 0, link = 0;
    bool found = false;

    walk.answer = OCCLUDE_UNFINISHED;
    [loop] for (uint steps = header.y; steps != 0; --steps) {
        ++walk.steps;
        [branch] if (quads == 0) {
            if ((siblings & 15u) == 0) {
                if (height == 0) {
                    walk.answer = found ? OCCLUDE_BLOCKED : OCCLUDE_OPEN;
                    break;
                }
                siblings = stack[--height];
                nearest = firstbithigh(siblings & 15u);
            }
            uint slot = closest ? nearest : firstbithigh(siblings & 15u);
            siblings ^= 1u << slot;
            uint node = base + (siblings >> OCCLUDE_LINK_SHIFT) + OCCLUDE_NODE_UNITS * (3u - slot);
            uint4 frame = OCCLUDE_LOAD(node + 3u);
            float4 enter, leave;
            occlude_box_times(slabs, OCCLUDE_LOAD(node), OCCLUDE_LOAD(node + 1u), OCCLUDE_LOAD(node + 2u), asfloat(frame.xyz), enter, leave);
            ++walk.nodes;
            if (closest) {
                leave = min(leave, latest);
            }
            uint met = (enter.x < leave.x ? 1u : 0u) | (enter.y < leave.y ? 2u : 0u) | (enter.z < leave.z ? 4u : 0u) | (enter.w < leave.w ? 8u : 0u);

            uint children = frame.w & (met | ~15u);
            if ((children & 15u) != 0) {
                if ((siblings & 15u) != 0) {
                    stack[height++] = siblings;
                }
                siblings = children;
            }
            if (closest) {
                // Times order as their bits do, which have room for the slot.
                uint4 keys = (asuint(enter) & 0x7ffffffcu) | uint4(0, 1, 2, 3) | ((~children.xxxx << uint4(31, 30, 29, 28)) & 0x80000000u);
                nearest = (children & 15u) != 0 ? min(min(keys.x, keys.y), min(keys.z, keys.w)) & 3u : firstbithigh(siblings & 15u);
            }
            present = frame.x & (compact ? 0xfffu : 15u);
            quads = (compact ? met * 0x111u : met) & present;
            link = frame.w >> OCCLUDE_LINK_SHIFT;
        }
        [branch] if (quads != 0) {
            uint bit = firstbithigh(quads);
            quads ^= 1u << bit;
            uint rank = compact ? countbits(present & ((1u << bit) - 1u)) : bit;
            uint half_index = compact ? rank & 1u : 0u;
            uint record = link - OCCLUDE_RECORD_UNITS * ((compact ? rank >> 1 : rank) + 1u);
            float4 x = occlude_coordinates(base, record, axes.x, compact, half_index);
            float4 y = occlude_coordinates(base, record, axes.y, compact, half_index);
            float4 z = occlude_coordinates(base, record, axes.z, compact, half_index);
            ++walk.quads;
            float3 first = occlude_project_permuted(shear, float3(x.x, y.x, z.x));
            float3 b = occlude_project_permuted(shear, float3(x.y, y.y, z.y));
            float3 c = occlude_project_permuted(shear, float3(x.z, y.z, z.z));
            float3 second = occlude_project_permuted(shear, float3(x.w, y.w, z.w));
            uint candidates = (occlude_inset(occlude_areas(first, b, c)) >= 0.0 ? 1u : 0u) | (occlude_inset(occlude_areas(second, b, c)) >= 0.0 ? 2u : 0u);
            [loop] while (candidates != 0) {
                uint side = ~candidates & 1u;
                candidates &= candidates - 1u;
                float3 a = side == 0 ? first : second;
                if (!closest) {
                    found = found || occlude_blocks(shear, a, b, c);
                } else {
                    OccludeCrossing crossing;
                    [branch] if (occlude_estimate(shear, a, b, c, occlude_areas(a, b, c)) >= 0.0) {
                        if (occlude_meets(shear, a, b, c, crossing)) {
                            found = true;
                            shear.far = crossing.depth;
                            latest = crossing.depth / slabs.length * (1.0 + occlude_pow2(-17));
                            walk.weights = crossing.weights;
                            walk.map_word = 2u * (record / OCCLUDE_RECORD_UNITS * (compact ? 2u : 1u) + half_index) + side;
                        }
                    }
                }
            }
            if (found && !closest) {
                walk.answer = OCCLUDE_BLOCKED;
                break;
            }
        }
    }
    if (closest && walk.answer == OCCLUDE_BLOCKED) {
        uint speed = occlude_largest_bits(ray.direction);
        float normalizer = occlude_normalizer(speed);
        precise float t = shear.far / (asfloat(speed) * normalizer) * normalizer / abs(shear.scale);
        walk.t = t;
        walk.map_word = OCCLUDE_LOAD(base + header.w + walk.map_word / 4u)[walk.map_word % 4u];
    }
    return walk;
}

#endif
