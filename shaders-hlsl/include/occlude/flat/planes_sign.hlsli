// The planes test as the article wrote it, with `sign`. It is here to be compared with:
// it is slower, and it blocks every ray that lies in a triangle's plane.
#ifndef OCCLUDE_FLAT_PLANES_SIGN_HLSLI
#define OCCLUDE_FLAT_PLANES_SIGN_HLSLI

#include "planes.hlsli"

// Zero where `value` lies between 0 and `limit`.
OccludeBits occlude_signs_differ(OccludeFloat value, OccludeFloat limit) {
    return (OccludeBits)(sign(value) != sign(limit - value));
}

bool occlude_flat_planes_sign(OccludeFlatRay ray, OccludePacket packet) {
    OccludeScaledHit hit = occlude_planes_hit(ray, packet);
    OccludeBits differ = occlude_signs_differ(hit.t, hit.scale * ray.range)
                       | occlude_signs_differ(hit.u, hit.scale)
                       | occlude_signs_differ(hit.v, hit.scale - hit.u);
    return any((uint4)differ == 0);
}

#endif
