// Work stealing within a wave: finished lanes take subtrees from those still traversing.
// Any hit answers an occlusion query, so the parts of a traversal need no order.
//
// A lane that missed an exchange would lose work, so this needs maximal reconvergence. `cargo xtask
// shaders` adds that mode to programs that define WORK_STEALING, and only devices that have it run them.

// Read once, because glslang declares a built-in for each call, and two of a kind are invalid SPIR-V.
struct Wave {
    uint lane;
    uint size;
};

// Only integers are shuffled, because Mesa 22 cannot compile it for floats.
float3 from_lane(float3 v, uint lane) {
    return asfloat(WaveReadLaneAt(asuint(v), lane));
}

// Removes a set of siblings from a traversal, but never its next node. The set may be empty.
uint split_off_work(inout OccludeTraversal traversal) {
    uint spare = traversal.siblings ^ 1u << occlude_first_slot(traversal.siblings);
    if (occlude_any_slot(spare)) {
        traversal.siblings ^= spare & OCCLUDE_SLOT_BITS;
    } else if (OCCLUDE_LEVELS == 1u ? traversal.stack_top > 1u : occlude_any_slot(occlude_stack[traversal.stack_top - 1u])) {
        spare = occlude_stack[--traversal.stack_top];
    }
    return spare;
}

// Where one lane of a pair is idle, it steals from the other, and takes over that lane's ray.
// `owner` is the lane that a ray came from, and `busy` has a bit for each lane that has work.
void steal(inout OccludeTraversal traversal, inout uint owner, uint lane, uint partner, uint busy) {
    uint spare = 0u;
    if ((busy >> partner & 1u) == 0u && occlude_any_slot(traversal.siblings)) {
        spare = split_off_work(traversal);
    }
    [branch] if (WaveActiveAnyTrue(occlude_any_slot(spare))) {
        uint stolen = WaveReadLaneAt(spare, partner), source = lane;
        if (occlude_any_slot(stolen)) {
            source = partner;
            traversal.siblings = stolen;
            traversal.stack_top = 1u;
            traversal.hit = false;
#ifdef OCCLUDE_INSTANCES
            // The rest of the top level stays with the partner.
            traversal.top_level.siblings = traversal.top_level.earlier = traversal.top_level.later = 0u;
#endif
        }
        owner = WaveReadLaneAt(owner, source);
        traversal.slabs.rate = from_lane(traversal.slabs.rate, source);
        traversal.slabs.start = from_lane(traversal.slabs.start, source);
        traversal.slabs.tolerance = from_lane(traversal.slabs.tolerance.xxx, source).x;
        traversal.axes = occlude_permutation(WaveReadLaneAt(traversal.axes.z, source));
        traversal.shear.offset = from_lane(traversal.shear.offset, source);
        traversal.shear.slope = from_lane(traversal.shear.slope.xyy, source).xy;
        traversal.shear.scale = from_lane(traversal.shear.scale.xxx, source).x;
        traversal.shear.near = from_lane(traversal.shear.near.xxx, source).x;
        traversal.shear.far = from_lane(traversal.shear.far.xxx, source).x;
#ifdef OCCLUDE_INSTANCES
        traversal.base = WaveReadLaneAt(traversal.base, source);
        traversal.instance = WaveReadLaneAt(traversal.instance, source);
        traversal.slabs.margin = from_lane(traversal.slabs.margin, source);
        traversal.slabs.span = from_lane(traversal.slabs.span.xxx, source).x;
        traversal.slabs.lead = from_lane(traversal.slabs.lead.xxx, source).x;
        // Only a thief in the top level will return to it, and its slabs are then the world's.
        if (source != lane) {
            traversal.top_level.rate = traversal.slabs.rate;
            traversal.top_level.start = traversal.slabs.start;
        }
#endif
    }
}

// A bit for each ray that some lane has found blocked.
uint blocked_rays(OccludeTraversal traversal, uint owner) {
    return WaveActiveBitOr(traversal.hit ? 1u << owner : 0u);
}

uint finish_with_stealing(OccludeTraversal traversal, Wave wave) {
    uint owner = wave.lane, blocked = 0u, distance = 1u, busy;
    [loop] do {
        occlude_iterate(traversal, OCCLUDE_ON_HIT_STOP);
        busy = WaveActiveBallot(occlude_has_work(traversal)).x;
        // Steal while at least one lane is busy, and at most half. Instances have longer iterations, so it pays sooner.
        [branch] if (countbits(busy) - 1u < (traversal.instanced ? wave.size * 3u / 4u : wave.size / 2u)) {
            blocked |= blocked_rays(traversal, owner);
            if ((blocked >> owner & 1u) != 0u) {
                occlude_stop(traversal);
            }
            // Partners follow a butterfly, which spreads one long traversal over the whole wave.
            distance = 2u * distance < wave.size ? 2u * distance : 1u;
            steal(traversal, owner, wave.lane, wave.lane ^ distance, busy);
        }
    } while (traversal.iterations_left != 0u && busy != 0u);
    traversal.hit = ((blocked | blocked_rays(traversal, owner)) >> wave.lane & 1u) != 0u;
    return busy == 0u ? occlude_answer(traversal) : OCCLUDE_UNFINISHED;
}

// `occlude_query` for a whole wave. All of its lanes must call this together, with one `base` and `mask`.
uint query_with_stealing(uint base, OccludeRay ray, uint mask = OCCLUDE_ALL_INSTANCES) {
    OccludeTraversal traversal = occlude_begin(base, ray, mask, OCCLUDE_ON_HIT_STOP, 0u);
    Wave wave = {WaveGetLaneIndex(), WaveGetLaneCount()};
    // A word holds a bit for each ray, and every lane needs a partner.
    bool can_steal = wave.size <= 32u && WaveActiveCountBits(true) == wave.size && traversal.iterations_left != 0u;
    [branch] if (can_steal) {
        // In one mesh, parallel rays mostly finish together, and looking for idle lanes would cost more than it gains.
        float2 apart = abs(traversal.shear.slope - from_lane(traversal.shear.slope.xyy, 0u).xy);
        [branch] if (traversal.instanced || !WaveActiveAllTrue(apart.x + apart.y < 0.125)) {
            return finish_with_stealing(traversal, wave);
        }
    }
    occlude_finish(traversal, OCCLUDE_ON_HIT_STOP);
    return occlude_answer(traversal);
}
