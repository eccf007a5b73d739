#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_GOOGLE_include_directive : require
#include "query.glsl"

layout(location = 0) rayPayloadInEXT Answer answer;

void main() {
    answer = MISS;
}
