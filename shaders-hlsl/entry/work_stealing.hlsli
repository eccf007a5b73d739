// Work stealing within a wave: finished lanes take subtrees from those still traversing.
// Any hit answers an occlusion query, so the parts of a traversal need no order.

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

// A bit for each ray that some lane has found blocked. WaveActiveBitOr would say the same, but in some
// of our programs NVIDIA's driver 580 guards its instruction with the wrong predicate.
uint blocked_rays(OccludeTraversal traversal, uint owner, uint lane) {
    bool has_hit = occlude_has_hit(traversal);
    uint blocked = WaveActiveBallot(has_hit && owner == lane).x;
    uint thieves = WaveActiveBallot(has_hit && owner != lane).x;
    [loop] while (thieves != 0u) {
        uint thief = firstbithigh(thieves);
        blocked |= 1u << WaveReadLaneAt(owner, thief);
        thieves ^= 1u << thief;
    }
    return blocked;
}
