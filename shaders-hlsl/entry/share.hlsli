// Lets a wave's finished lanes take subtrees from those that are still walking.
// Any hit answers an occlusion query, so the parts of a walk need no order.

// Only integers are exchanged, because Mesa 22 cannot compile it for floats.
float3 from_lane(float3 v, uint lane) {
    return asfloat(WaveReadLaneAt(asuint(v), lane));
}

// Takes waiting siblings off a walk, but never its next node. Without any, the result has no slots.
uint give_away(inout OccludeWalk walk) {
    uint gift = walk.siblings ^ 1u << occlude_first_slot(walk.siblings);
    if (occlude_any_slot(gift)) {
        walk.siblings ^= gift & OCCLUDE_SLOT_BITS;
    } else if (walk.height > 1u) {
        gift = occlude_stack[--walk.height];
    }
    return gift;
}

// `owner` is the lane whose ray a lane works on, and `busy` has a bit for each lane that has work.
void share_with(inout OccludeWalk walk, inout uint owner, uint partner, uint busy) {
    uint gift = 0u;
    if ((busy >> partner & 1u) == 0u && occlude_any_slot(walk.siblings)) {
        gift = give_away(walk);
    }
    [branch] if (WaveActiveAnyTrue(occlude_any_slot(gift))) {
        gift = WaveReadLaneAt(gift, partner);
        uint source = WaveGetLaneIndex();
        if (occlude_any_slot(gift)) {
            source = partner;
            walk.siblings = gift;
            walk.height = 1u;
            walk.blocked = false;
        }
        owner = WaveReadLaneAt(owner, source);
        walk.slabs.rate = from_lane(walk.slabs.rate, source);
        walk.slabs.start = from_lane(walk.slabs.start, source);
        walk.axes = occlude_permutation(WaveReadLaneAt(walk.axes.z, source));
        walk.shear.offset = from_lane(walk.shear.offset, source);
        walk.shear.slope = from_lane(walk.shear.slope.xyy, source).xy;
        walk.shear.scale = from_lane(walk.shear.scale.xxx, source).x;
        walk.shear.near = from_lane(walk.shear.near.xxx, source).x;
        walk.shear.far = from_lane(walk.shear.far.xxx, source).x;
    }
}

// A bit for each ray that some lane has found blocked.
uint blocked_rays(OccludeWalk walk, uint owner) {
    return WaveActiveBitOr(walk.blocked ? 1u << owner : 0u);
}

uint finish_together(OccludeWalk walk) {
    uint lanes = WaveGetLaneCount(), lane = WaveGetLaneIndex();
    uint owner = lane, blocked = 0u, distance = 1u, busy;
    [loop] do {
        occlude_turn(walk, false);
        busy = WaveActiveBallot(occlude_busy(walk)).x;
        // Between one lane and half of them.
        [branch] if (countbits(busy) - 1u < lanes / 2u) {
            blocked |= blocked_rays(walk, owner);
            if ((blocked >> owner & 1u) != 0u) {
                occlude_stop(walk);
            }
            // A new partner each time spreads one long walk over the whole wave.
            distance = 2u * distance < lanes ? 2u * distance : 1u;
            share_with(walk, owner, lane ^ distance, busy);
        }
    } while (walk.turns_left != 0u && busy != 0u);
    walk.blocked = ((blocked | blocked_rays(walk, owner)) >> lane & 1u) != 0u;
    return busy == 0u ? occlude_answer(walk) : OCCLUDE_UNFINISHED;
}

// `occlude_query` for a whole wave. All of its lanes must call this together.
uint query_together(uint base, OccludeRay ray) {
    OccludeWalk walk = occlude_start(base, ray, false);
    // A word holds a bit for each ray, and every lane needs a partner.
    uint lanes = WaveGetLaneCount();
    bool can_share = lanes <= 32u && WaveActiveCountBits(true) == lanes && walk.turns_left != 0u;
    [branch] if (can_share) {
        // Rays that run alike mostly end alike, and looking for idle lanes would cost more than it gains.
        float2 apart = abs(walk.shear.slope - from_lane(walk.shear.slope.xyy, 0u).xy);
        [branch] if (!WaveActiveAllTrue(apart.x + apart.y < 0.125)) {
            return finish_together(walk);
        }
    }
    occlude_finish(walk, false);
    return occlude_answer(walk);
}
