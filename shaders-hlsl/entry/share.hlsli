// Lets a wave's finished lanes take subtrees from those that are still walking.
// Any hit answers an occlusion query, so the parts of a walk need no order.

#ifndef ROUNDS
#define ROUNDS 1
#endif
#ifndef BUSY
#define BUSY 20
#endif

// Only integers are exchanged, because Mesa 22 cannot compile it for floats.
float3 from_lane(float3 v, uint lane) {
    return asfloat(WaveReadLaneAt(asuint(v), lane));
}

// Takes waiting siblings off a walk, but never its next node. Without any, the result has no slots.
uint give_away(inout OccludeWalk walk) {
    uint gift = walk.siblings ^ 1u << occlude_first_slot(walk.siblings);
#if STACKFIRST
    if (walk.height <= 1u) {
#else
    if (occlude_any_slot(gift)) {
#endif
        walk.siblings ^= gift & OCCLUDE_SLOT_BITS;
    } else if (walk.height > 1u) {
        gift = occlude_stack[--walk.height];
    }
    return gift;
}

// `owner` is the lane whose ray a lane is working on.
void share_with(inout OccludeWalk walk, inout uint owner, uint partner) {
    uint gift = 0u;
    bool wanted = WaveReadLaneAt(occlude_busy(walk) ? 0u : 1u, partner) != 0u;
    if (wanted && occlude_any_slot(walk.siblings)) {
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
        walk.shear.axis = WaveReadLaneAt(walk.shear.axis, source);
        walk.shear.offset = from_lane(walk.shear.offset, source);
        walk.shear.slope = from_lane(walk.shear.slope.xyy, source).xy;
        walk.shear.scale = from_lane(walk.shear.scale.xxx, source).x;
        walk.shear.near = from_lane(walk.shear.near.xxx, source).x;
        walk.shear.far = from_lane(walk.shear.far.xxx, source).x;
    }
}

// `occlude_query` for a whole wave. All of its lanes must call this together.
uint query_together(uint base, OccludeRay ray) {
    OccludeWalk walk = occlude_start(base, ray, false);
    uint lanes = WaveGetLaneCount(), lane = WaveGetLaneIndex();
    // One word holds a bit for each ray. Wider waves, and those with gaps, walk alone.
    bool can_share = lanes <= 32u && WaveActiveCountBits(true) == lanes;
    uint few = can_share ? lanes * BUSY / 32u : 0u;
    uint owner = lane, blocked = 0u, distance = 1u;
    uint busy = WaveActiveCountBits(occlude_busy(walk));
    [loop] while (walk.turns_left != 0u && busy != 0u) {
        [branch] if (busy <= few) {
            blocked |= WaveActiveBitOr(walk.blocked ? 1u << owner : 0u);
            if ((blocked >> owner & 1u) != 0u) {
                occlude_stop(walk);
            }
            // A new partner each time spreads one long walk over the whole wave.
            [unroll] for (uint round = 0; round < ROUNDS; ++round) {
            distance = 2u * distance < lanes ? 2u * distance : 1u;
            share_with(walk, owner, lane ^ distance);
            }
        }
        occlude_turn(walk, false);
        busy = WaveActiveCountBits(occlude_busy(walk));
    }
    [branch] if (can_share) {
        blocked |= WaveActiveBitOr(walk.blocked ? 1u << owner : 0u);
        walk.blocked = (blocked >> lane & 1u) != 0u;
    }
    return busy == 0u ? occlude_answer(walk) : OCCLUDE_UNFINISHED;
}
