// What differs between the two queries. CLOSEST is 0 for occlusion and 1 for the closest hit.

#if CLOSEST
struct Answer {
    float t;
    uint triangle;
    vec2 barycentrics;
};
const Answer MISS = Answer(0.0, 0xffffffffu, vec2(0.0));
const uint RAY_FLAGS = gl_RayFlagsOpaqueEXT;
#else
#define Answer uint
const Answer MISS = 0u;
const uint RAY_FLAGS = gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT |
                       gl_RayFlagsSkipClosestHitShaderEXT;
#endif
