#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_GOOGLE_include_directive : require
#include "query.glsl"

layout(location = 0) rayPayloadInEXT Answer answer;
hitAttributeEXT vec2 barycentrics;

void main() {
#ifdef INSTANCE
    answer = Answer(gl_HitTEXT, uint(gl_PrimitiveID), barycentrics.x, barycentrics.y, uint(gl_InstanceCustomIndexEXT));
#else
    answer = Answer(gl_HitTEXT, uint(gl_PrimitiveID), barycentrics);
#endif
}
