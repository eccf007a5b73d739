// Deals a dispatch's rays out to its threads, and traces them. Before including this file, define:
//
//   OccludeRay read_ray(uint index)
//   void write_answer(uint index, OccludeTraversal traversal)
//
// The macros CLOSEST, COUNT, CONTAINS or VISIBLE choose the query, and without any it is occlusion.
//
// With WORK_STEALING a group takes several rows of rays, and the lanes of a wave share them: one that
// finishes is refilled with the next ray, and when none is left it steals from the others. A lane that
// missed an exchange would lose work, so `cargo xtask shaders` asks for maximal reconvergence.

#if defined(CLOSEST)
#define POLICY OCCLUDE_ON_HIT_SHORTEN
#elif defined(COUNT)
#define POLICY OCCLUDE_ON_HIT_COUNT
#elif defined(CONTAINS)
#define POLICY (OCCLUDE_ON_HIT_COUNT | OCCLUDE_AS_SOLID)
#elif defined(VISIBLE)
#define POLICY (OCCLUDE_ON_HIT_STOP | OCCLUDE_IGNORE_TOUCHING)
#else
#define POLICY OCCLUDE_ON_HIT_STOP
#endif

// A thread's rays.
struct Column {
    uint first;
    uint rows;
};

// The first groups take the most rows, and the last take one. Only those reach past the last ray.
// `occlude_trace::rows` counts the groups in the same way.
Column own_column(uint group, uint thread, uint ray_count) {
    uint dealt = 0u, rows = 1u;
#ifdef WORK_STEALING
    [unroll] for (rows = OCCLUDE_MOST_ROWS; rows > 1u; rows /= 2u) {
        uint left = ray_count / OCCLUDE_TRACE_GROUP - dealt;
        uint groups = (left - min(left, (rows - 1u) * OCCLUDE_TAIL_GROUPS)) / (rows * OCCLUDE_ROW_STRIDE) * OCCLUDE_ROW_STRIDE;
        if (group < groups) {
            break;
        }
        group -= groups;
        dealt += groups * rows;
    }
#endif
    uint row = dealt + group / OCCLUDE_ROW_STRIDE * OCCLUDE_ROW_STRIDE * rows + group % OCCLUDE_ROW_STRIDE;
    Column column = {row * OCCLUDE_TRACE_GROUP + thread, rows};
    return column;
}

// Threads past the end repeat the last ray, so that waves stay whole.
OccludeTraversal begin(uint index, uint ray_count, uint mask) {
    OccludeRay ray = read_ray(min(index, ray_count - 1u));
#ifdef CONTAINS
    ray = occlude_ray_above(ray.origin);
#endif
    return occlude_begin(0u, ray, mask, POLICY, 0u);
}

void end(uint index, uint ray_count, OccludeTraversal traversal) {
    if (index < ray_count) {
        write_answer(index, traversal);
    }
}

#ifdef WORK_STEALING
#include "work_stealing.hlsli"

// Read once, because glslang declares a built-in for each call, and two of a kind are invalid SPIR-V.
struct Wave {
    uint lane;
    uint size;
};

// Iterates until at most `few` lanes are busy, and returns a bit for each of those.
uint traverse_until(inout OccludeTraversal traversal, uint few) {
    uint busy;
    [loop] do {
        // Closest hits keep `occlude_finish`'s order of tests, which decides among equally close hits.
        occlude_iterate(traversal, POLICY, POLICY != OCCLUDE_ON_HIT_SHORTEN);
        busy = WaveActiveBallot(occlude_has_work(traversal) && traversal.iterations_left != 0u).x;
    } while (countbits(busy) > few);
    return busy;
}

// Finishes the wave's columns, whose first row has begun.
void trace_together(OccludeTraversal traversal, Column column, uint ray_count, uint mask, Wave wave) {
    const bool steals = (POLICY & OCCLUDE_ON_HIT) == OCCLUDE_ON_HIT_STOP;
    // An exchange costs the same for any number of lanes, so it waits until only so few are busy.
    // Instances have longer iterations, so it pays sooner.
    uint few = wave.size * (traversal.instanced ? 6u : 5u) / 8u;
    uint most_iterations = traversal.iterations_left;
    uint index = column.first, taken = wave.size, total = column.rows * wave.size;
    uint owner = wave.lane, blocked = 0u, distance = 1u;
    [loop] for (;;) {
        uint busy = traverse_until(traversal, steals || taken < total ? few : 0u);
        [branch] if (taken < total) {
            uint place = taken + countbits(~busy & ((1u << wave.lane) - 1u));
            uint next = WaveReadLaneAt(column.first, place % wave.size) + place / wave.size * OCCLUDE_RAY_STRIDE;
            [branch] if ((busy >> wave.lane & 1u) == 0u && place < total) {
                write_answer(index, traversal);
                index = next;
                traversal = begin(index, ray_count, mask);
            }
            taken += wave.size - countbits(busy);
            traversal.iterations_left = most_iterations;
        } else if (steals) {
            blocked |= blocked_rays(traversal, owner, wave.lane);
            if (busy == 0u) {
                break;
            }
            if ((blocked >> owner & 1u) != 0u) {
                occlude_stop(traversal, false);
            }
            // Partners follow a butterfly, which spreads one long traversal over the whole wave.
            distance = 2u * distance < wave.size ? 2u * distance : 1u;
            steal(traversal, owner, wave.lane, wave.lane ^ distance, busy);
        } else {
            break;
        }
    }
    if (steals) {
        // If the iterations ran out, every lane's answer is unfinished.
        occlude_stop(traversal, (blocked >> wave.lane & 1u) != 0u);
    }
    end(index, ray_count, traversal);
}

bool are_parallel(OccludeShear shear) {
    float2 apart = abs(shear.slope - from_lane(shear.slope.xyy, 0u).xy);
    return WaveActiveAllTrue(apart.x + apart.y < 0.125);
}
#endif

// All threads of a group must call this together.
void trace_column(Column column, uint ray_count, uint mask) {
#ifdef WORK_STEALING
    Wave wave = {WaveGetLaneIndex(), WaveGetLaneCount()};
    // A word holds a bit for each lane, and every lane needs a partner.
    bool can_share = wave.size <= 32u && WaveActiveCountBits(true) == wave.size;
#endif
    [loop] do {
        uint index = column.first;
        column.first += OCCLUDE_RAY_STRIDE;
        OccludeTraversal traversal = begin(index, ray_count, mask);
#ifdef WORK_STEALING
        [branch] if (can_share && traversal.iterations_left != 0u) {
            // Parallel rays visit the same nodes in step, which refilling would spoil. In one mesh they also finish together.
            bool parallel = are_parallel(traversal.shear);
            [branch] if (traversal.instanced || !parallel) {
                Column part = {index, parallel ? 1u : column.rows};
                trace_together(traversal, part, ray_count, mask, wave);
                if (!parallel) {
                    break;
                }
                continue;
            }
        }
#endif
        occlude_finish(traversal, POLICY);
        end(index, ray_count, traversal);
    } while (--column.rows != 0u);
}
