// The watertight test on packets of OCCLUDE_VERTICES, in f32 or on a grid.
//
// Two planes that hold the ray each rule out the triangles that lie wholly to one side,
// straight from the stored numbers. The exact test decides the few that are left.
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

// The normal is square to the ray, with one component zero and none above 1.
OccludeSieve occlude_sieve(OccludeRay ray, OccludeFrame frame, float3 normal) {
    // From very far away the sums could overflow, so nothing is ruled out.
    uint origin_bits = occlude_largest_bits(ray.origin);
    normal = origin_bits > asuint(occlude_pow2(100)) ? (float3)0.0 : normal;
    OccludeSieve sieve;
    sieve.normal = normal * frame.step;
    sieve.offset = dot(normal, frame.origin - ray.origin);
    // In units of 2^-24 (reach + |origin|), the exact test moves a vertex by at most 10 on
    // an axis, or 20 along the normal. The plane's own sums round by at most 20 more.
    // The last term covers products that are flushed to zero.
    sieve.slack = occlude_pow2(-18) * (frame.reach + asfloat(origin_bits)) + occlude_pow2(-100);
#ifdef OCCLUDE_BIAS
    // Adding and removing the bias takes at most eight roundings at its size.
    sieve.offset -= dot(sieve.normal, OCCLUDE_BIAS);
    sieve.slack += occlude_pow2(-21) * dot(abs(sieve.normal), OCCLUDE_BIAS);
#endif
    return sieve;
}

// The ray must be traceable.
void occlude_prepare(OccludeRay ray, OccludeFrame frame, out OccludeWatertightRay prepared) {
    ray = occlude_moderated(ray);
    precise float3 scaled = ray.direction * occlude_normalizer(occlude_largest_bits(ray.direction));
    float3 d = 0.25 * scaled;
    uint across_x = occlude_largest_bits(d.yzz);
    bool along_x = across_x < asuint(occlude_pow2(-30));
    float3 first = along_x ? float3(0, 1, 0) : float3(0, d.z, -d.y) * (0.25 * occlude_normalizer(across_x));
    float3 second = along_x || abs(d.z) >= abs(d.y) ? float3(d.z, 0, -d.x) : float3(d.y, -d.x, 0);
    prepared.first = occlude_sieve(ray, frame, first);
    prepared.second = occlude_sieve(ray, frame, second);
    prepared.shear = occlude_shear(ray);
    prepared.frame = frame;
}

OccludeFloat occlude_sieve_height(OccludeSieve sieve, OccludeVector v, bool with_x) {
    OccludeFloat height = v.y * sieve.normal.y + (v.z * sieve.normal.z + sieve.offset);
    return with_x ? v.x * sieve.normal.x + height : height;
}

// The sign bit is set in the lanes whose triangle lies wholly to one side.
OccludeBits occlude_ruled_out(OccludeSieve sieve, OccludePacket packet, bool with_x) {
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
    OccludeBits ruled_out = occlude_ruled_out(ray.first, packet, false);
    [branch] if (!occlude_all_negative(ruled_out)) {
        ruled_out |= occlude_ruled_out(ray.second, packet, true);
        [branch] if (!occlude_all_negative(ruled_out)) {
#if OCCLUDE_LANES == 4
            // Each ray takes its own next lane, so a wave shares one pass through the exact test.
            uint4 lane_bits = (~ruled_out >> 31) << uint4(0, 1, 2, 3);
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
