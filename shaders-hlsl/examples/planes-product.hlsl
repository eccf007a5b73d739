// A custom test: the planes test, with signs compared by multiplying.
//
//     cargo xtask bench --custom shaders-hlsl/examples/planes-product.hlsl
#include "occlude/flat/planes.hlsli"

// Positive where `value` lies strictly between 0 and `limit`.
OccludeFloat between(OccludeFloat value, OccludeFloat limit) {
    return value * (limit - value);
}

bool blocks_planes(OccludeFlatRay ray, OccludePacket packet) {
    OccludeScaledHit hit = occlude_planes_hit(ray, packet);
    OccludeFloat inside = min(between(hit.u, hit.scale), between(hit.v, hit.scale - hit.u));
    return any((float4)min(inside, between(hit.t, hit.scale * ray.range)) > 0.0);
}
