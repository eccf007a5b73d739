// The watertight test on packets of OCCLUDE_VERTICES, in f32 or on a grid.
//
// A sieve is a plane that contains the ray. Two of them cull the triangles that lie wholly to one
// side, straight from the stored numbers. The watertight test decides the few that are left.
#ifndef OCCLUDE_FLAT_WATERTIGHT_HLSLI
#define OCCLUDE_FLAT_WATERTIGHT_HLSLI

#include "../watertight.hlsli"
#include "grid.hlsli"

// A plane through the ray, as a function of stored numbers that is right to within `slack`.
struct OccludeSieve {
    float3 normal;
    float offset;
    float slack;
};

#define OCCLUDE_TEST_RAY OccludeWatertightRay
struct OccludeWatertightRay {
    OccludeSieve first; // Parallel to the x axis, so x is neither decoded nor multiplied.
    OccludeSieve second;
    OccludeShear shear;
    OccludeFrame frame;
};

// The normal is perpendicular to the ray, with one component zero and none above 1.
OccludeSieve occlude_sieve(OccludeRay ray, OccludeFrame frame, float3 normal) {
    // From very far away the sums could overflow, so nothing is culled.
    uint origin_bits = occlude_largest_bits(ray.origin);
    uint zero = occlude_opaque_zero(frame);
    normal = OCCLUDE_PIN(origin_bits > asuint(occlude_pow2(100)) ? (float3)0.0 : normal, zero);
    OccludeSieve sieve;
    sieve.normal = OCCLUDE_PIN(normal * frame.step, zero);
    sieve.offset = OCCLUDE_PIN(dot(normal, frame.origin - ray.origin), zero);
    // The last term covers products that are flushed to zero.
    sieve.slack = occlude_gamma(OCCLUDE_SIEVE_SLACK) * (frame.reach + asfloat(origin_bits)) + occlude_pow2(-100);
#ifdef OCCLUDE_BIAS
    sieve.offset = OCCLUDE_PIN(sieve.offset - dot(sieve.normal, OCCLUDE_BIAS), zero);
    sieve.slack += occlude_gamma(OCCLUDE_SIEVE_BIAS_SLACK) * dot(abs(sieve.normal), OCCLUDE_BIAS);
#endif
    return sieve;
}

// The ray must be traceable.
void occlude_prepare(OccludeRay ray, OccludeFrame frame, out OccludeWatertightRay prepared) {
    uint zero = occlude_opaque_zero(frame);
    ray = occlude_rescaled(occlude_pinned(ray, zero));
    precise float3 scaled = OCCLUDE_PIN(ray.direction * occlude_normalizer(occlude_largest_bits(ray.direction)), zero);
    float3 d = 0.25 * scaled;
    uint across_x = occlude_largest_bits(d.yzz);
    bool along_x = across_x < asuint(occlude_pow2(-30));
    float3 first = along_x ? float3(0, 1, 0) : float3(0, d.z, -d.y) * (0.25 * occlude_normalizer(across_x));
    float3 second = along_x || abs(d.z) >= abs(d.y) ? float3(d.z, 0, -d.x) : float3(d.y, -d.x, 0);
    prepared.first = occlude_sieve(ray, frame, first);
    prepared.second = occlude_sieve(ray, frame, second);
    prepared.shear = occlude_shear(ray, occlude_far_origin(ray), zero);
    prepared.frame = frame;
}

OccludeFloat occlude_sieve_height(OccludeSieve sieve, OccludeVector v, bool with_x) {
    OccludeFloat height = v.y * sieve.normal.y + (v.z * sieve.normal.z + sieve.offset);
    return with_x ? v.x * sieve.normal.x + height : height;
}

// The sign bit is set in the lanes whose triangle lies wholly to one side.
OccludeBits occlude_culled(OccludeSieve sieve, OccludePacket packet, bool with_x) {
    OccludeFloat a = occlude_sieve_height(sieve, packet.a.xyz, with_x);
    OccludeFloat b = occlude_sieve_height(sieve, packet.b.xyz, with_x);
    OccludeFloat c = occlude_sieve_height(sieve, packet.c.xyz, with_x);
    // Multiply-adds run at twice the rate of min and max on NVIDIA's GPUs.
    OccludeFloat side = asfloat((asuint(a) & ~OCCLUDE_MAGNITUDE_BITS) | asuint(1.0));
    return asuint(sieve.slack - abs(a)) & asuint(sieve.slack - side * b) & asuint(sieve.slack - side * c);
}

bool occlude_lane_blocks(OccludeWatertightRay ray, OccludePacket packet, uint lane) {
    return occlude_blocks(ray.shear,
                          occlude_project(ray.shear, occlude_vertex(packet.a, lane, ray.frame)),
                          occlude_project(ray.shear, occlude_vertex(packet.b, lane, ray.frame)),
                          occlude_project(ray.shear, occlude_vertex(packet.c, lane, ray.frame)));
}

bool occlude_flat_watertight(OccludeWatertightRay ray, OccludePacket packet) {
    bool blocked = false;
    OccludeBits culled = occlude_culled(ray.first, packet, false);
    [branch] if (!occlude_all_negative(culled)) {
        culled |= occlude_culled(ray.second, packet, true);
        [branch] if (!occlude_all_negative(culled)) {
#if OCCLUDE_LANES == 4
            // Each ray takes its own next lane, so a wave shares one pass through the exact test.
            uint4 lane_bits = (~culled >> 31) << uint4(0, 1, 2, 3);
            uint left = lane_bits.x | lane_bits.y | lane_bits.z | lane_bits.w;
            [loop] do {
                blocked = occlude_lane_blocks(ray, packet, firstbitlow(left));
                left &= left - 1;
            } while (left != 0 && !blocked);
#else
            blocked = occlude_lane_blocks(ray, packet, 0);
#endif
        }
    }
    return blocked;
}

#endif
