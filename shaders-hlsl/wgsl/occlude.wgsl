// Generated from the HLSL by `cargo xtask shaders`. Do not edit it.
// occlude-89a0669bfb84c75f-slangtorch==1.3.22 -target wgsl -disable-short-circuit 1.

const OCCLUDE_OPEN = 0x0u;
const OCCLUDE_BLOCKED = 0x1u;
const OCCLUDE_UNFINISHED = 0xfffffffeu;
const OCCLUDE_NO_TRIANGLE = 0xffffffffu;
const OCCLUDE_ALL_INSTANCES = 0xffffffffu;
const OCCLUDE_TAG_EXACT = 0xcc10008u;
const OCCLUDE_TAG_COMPACT = 0xcc10009u;
const OCCLUDE_TAG_INSTANCED = 0xcc1000au;

fn occlude_firstbithigh( value_0 : u32) -> u32
{
    var _S1 : u32 = firstLeadingBit(value_0);
    return _S1;
}

override OCCLUDE_TAG : u32 = u32(0);

struct OccludeRay
{
     origin : vec3<f32>,
     tmin : f32,
     direction : vec3<f32>,
     tmax : f32,
};

fn OccludeRay_new( origin_1 : vec3<f32>,  tmin_1 : f32,  direction_1 : vec3<f32>,  tmax_1 : f32) -> OccludeRay
{
    var _S2 : OccludeRay;
    _S2.origin = origin_1;
    _S2.tmin = tmin_1;
    _S2.direction = direction_1;
    _S2.tmax = tmax_1;
    return _S2;
}

struct OccludeVertices
{
     x_0 : vec4<f32>,
     y_0 : vec4<f32>,
     z_0 : vec4<f32>,
};

fn OccludeVertices_new( x_1 : vec4<f32>,  y_1 : vec4<f32>,  z_1 : vec4<f32>) -> OccludeVertices
{
    var _S3 : OccludeVertices;
    _S3.x_0 = x_1;
    _S3.y_0 = y_1;
    _S3.z_0 = z_1;
    return _S3;
}

fn occlude_transform_address( scene_1 : u32,  instance_0 : u32) -> u32
{
    return scene_1 + occlude_load(scene_1).w + u32(3) * instance_0;
}

fn occlude_transform( row_0 : vec4<f32>,  x_2 : vec4<f32>,  y_2 : vec4<f32>,  z_2 : vec4<f32>,  zero_0 : u32) -> vec4<f32>
{
    var _S4 : vec4<u32> = vec4<u32>(zero_0);
    return (bitcast<vec4<f32>>((((bitcast<vec4<u32>>(((bitcast<vec4<f32>>((((bitcast<vec4<u32>>(((bitcast<vec4<f32>>((((bitcast<vec4<u32>>(((bitcast<vec4<f32>>((((bitcast<vec4<u32>>((vec4<f32>(row_0.x) * x_2))) ^ (_S4))))) + (bitcast<vec4<f32>>((((bitcast<vec4<u32>>((vec4<f32>(row_0.y) * y_2))) ^ (_S4)))))))) ^ (_S4))))) + (bitcast<vec4<f32>>((((bitcast<vec4<u32>>((vec4<f32>(row_0.z) * z_2))) ^ (_S4)))))))) ^ (_S4))))) + vec4<f32>(row_0.w)))) ^ (_S4)))));
}

fn occlude_to_world( v_0 : OccludeVertices,  rows_0 : u32,  axes_0 : vec3<u32>,  zero_1 : u32) -> OccludeVertices
{
    var world_0 : OccludeVertices;
    world_0.x_0 = occlude_transform((bitcast<vec4<f32>>((occlude_load(rows_0 + axes_0.x)))), v_0.x_0, v_0.y_0, v_0.z_0, zero_1);
    world_0.y_0 = occlude_transform((bitcast<vec4<f32>>((occlude_load(rows_0 + axes_0.y)))), v_0.x_0, v_0.y_0, v_0.z_0, zero_1);
    world_0.z_0 = occlude_transform((bitcast<vec4<f32>>((occlude_load(rows_0 + axes_0.z)))), v_0.x_0, v_0.y_0, v_0.z_0, zero_1);
    return world_0;
}

fn occlude_vertex_of( vertices_0 : OccludeVertices,  index_0 : u32) -> vec3<f32>
{
    return vec3<f32>(vertices_0.x_0[index_0], vertices_0.y_0[index_0], vertices_0.z_0[index_0]);
}

fn occlude_world_vertex( base_0 : u32,  instance_1 : u32,  vertex_0 : vec3<f32>) -> vec3<f32>
{
    var header_0 : vec4<u32> = occlude_load(base_0);
    var _S5 : vec3<f32>;
    if((header_0.x) == u32(213975050))
    {
        _S5 = occlude_vertex_of(occlude_to_world(OccludeVertices_new(vertex_0.xxxx, vertex_0.yyyy, vertex_0.zzzz), occlude_transform_address(base_0, instance_1), vec3<u32>(u32(0), u32(1), u32(2)), ((header_0.z) >> (u32(31)))), u32(0));
    }
    else
    {
        _S5 = vertex_0;
    }
    return _S5;
}

fn occlude_displacement( base_1 : u32) -> f32
{
    return (bitcast<f32>((occlude_load(base_1 + u32(1)).z)));
}

fn occlude_largest_bits( v_1 : vec3<f32>) -> u32
{
    var magnitude_0 : vec3<u32> = ((bitcast<vec3<u32>>((v_1))) & (vec3<u32>(u32(2147483647))));
    return max(max(magnitude_0.x, magnitude_0.y), magnitude_0.z);
}

fn occlude_pinned( ray_0 : OccludeRay,  zero_2 : u32) -> OccludeRay
{
    var _S6 : OccludeRay = ray_0;
    var _S7 : vec3<u32> = vec3<u32>(zero_2);
    _S6.origin = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((_S6.origin))) ^ (_S7)))));
    _S6.direction = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((_S6.direction))) ^ (_S7)))));
    return _S6;
}

fn occlude_normalizer( magnitude_bits_0 : u32) -> f32
{
    return (bitcast<f32>((((~max(magnitude_bits_0, u32(8388608))) & (u32(2139095040))))));
}

fn occlude_leading_half( v_2 : vec2<f32>) -> vec2<f32>
{
    return (bitcast<vec2<f32>>(((((bitcast<vec2<u32>>((v_2))) + vec2<u32>(u32(2048))) & (vec2<u32>(u32(4294963200)))))));
}

fn occlude_product_error( a_0 : vec2<f32>,  b_0 : vec2<f32>,  product_0 : vec2<f32>,  zero_3 : u32) -> vec2<f32>
{
    var a_high_0 : vec2<f32> = occlude_leading_half(a_0);
    var b_high_0 : vec2<f32> = occlude_leading_half(b_0);
    var _S8 : vec2<u32> = vec2<u32>(zero_3);
    var a_low_0 : vec2<f32> = (bitcast<vec2<f32>>((((bitcast<vec2<u32>>((a_0 - a_high_0))) ^ (_S8)))));
    var b_low_0 : vec2<f32> = (bitcast<vec2<f32>>((((bitcast<vec2<u32>>((b_0 - b_high_0))) ^ (_S8)))));
    return (bitcast<vec2<f32>>((((bitcast<vec2<u32>>(((bitcast<vec2<f32>>((((bitcast<vec2<u32>>(((bitcast<vec2<f32>>((((bitcast<vec2<u32>>(((bitcast<vec2<f32>>((((bitcast<vec2<u32>>((a_high_0 * b_high_0 - product_0))) ^ (_S8))))) + a_high_0 * b_low_0))) ^ (_S8))))) + a_low_0 * b_high_0))) ^ (_S8))))) + a_low_0 * b_low_0))) ^ (_S8)))));
}

fn occlude_exact_edge( from_0 : vec2<f32>,  to_0 : vec2<f32>,  fused_0 : bool,  zero_4 : u32) -> f32
{
    var _S9 : vec2<f32> = to_0.yx;
    var product_1 : vec2<f32> = (bitcast<vec2<f32>>((((bitcast<vec2<u32>>((from_0 * _S9))) ^ (vec2<u32>(zero_4))))));
    var by_mad_0 : vec2<f32> = fma(from_0, _S9, (vec2<f32>(0) - product_1));
    var error_0 : vec2<f32>;
    if(fused_0)
    {
        error_0 = by_mad_0;
    }
    else
    {
        error_0 = occlude_product_error(from_0, _S9, product_1, zero_4);
    }
    return (bitcast<f32>((((bitcast<u32>(((bitcast<f32>((((bitcast<u32>((product_1.x - product_1.y))) ^ (zero_4))))) + (bitcast<f32>((((bitcast<u32>((error_0.x - error_0.y))) ^ (zero_4)))))))) ^ (zero_4)))));
}

fn occlude_exact_cross( u_0 : vec3<f32>,  v_3 : vec3<f32>,  zero_5 : u32) -> vec3<f32>
{
    return vec3<f32>(occlude_exact_edge(u_0.yz, v_3.yz, false, zero_5), occlude_exact_edge(u_0.zx, v_3.zx, false, zero_5), occlude_exact_edge(u_0.xy, v_3.xy, false, zero_5));
}

fn occlude_pow2( exponent_0 : i32) -> f32
{
    return (bitcast<f32>((((exponent_0 + i32(127)) << (u32(23))))));
}

fn occlude_gamma( count_0 : u32) -> f32
{
    return f32(count_0) * occlude_pow2(i32(-24));
}

fn occlude_clearance( position_0 : vec3<f32>,  normal_0 : vec3<f32>,  reach_0 : f32,  displacement_0 : f32) -> f32
{
    return dot(abs(normal_0), vec3<f32>((occlude_gamma(u32(32)) * reach_0)) + vec3<f32>(occlude_gamma(u32(4))) * abs(position_0)) + displacement_0;
}

fn occlude_lift( ray_1 : OccludeRay,  a_1 : vec3<f32>,  b_1 : vec3<f32>,  c_0 : vec3<f32>,  displacement_1 : f32) -> OccludeRay
{
    var _S10 : OccludeRay = ray_1;
    var _S11 : u32 = max(max(occlude_largest_bits(a_1 - _S10.origin), occlude_largest_bits(b_1 - _S10.origin)), occlude_largest_bits(c_0 - _S10.origin));
    var zero_6 : u32 = ((_S11 + u32(16777216)) >> (u32(31)));
    _S10 = occlude_pinned(ray_1, zero_6);
    var _S12 : vec3<u32> = vec3<u32>(zero_6);
    var _S13 : vec3<f32> = vec3<f32>(occlude_normalizer(_S11));
    var normal_1 : vec3<f32> = occlude_exact_cross((bitcast<vec3<f32>>((((bitcast<vec3<u32>>(((bitcast<vec3<f32>>((((bitcast<vec3<u32>>((b_1 - a_1))) ^ (_S12))))) * _S13))) ^ (_S12))))), (bitcast<vec3<f32>>((((bitcast<vec3<u32>>(((bitcast<vec3<f32>>((((bitcast<vec3<u32>>((c_0 - a_1))) ^ (_S12))))) * _S13))) ^ (_S12))))), zero_6);
    var heading_0 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((_S10.direction * vec3<f32>(occlude_normalizer(occlude_largest_bits(_S10.direction)))))) ^ (_S12)))));
    var area_0 : u32 = occlude_largest_bits(normal_1);
    var _S14 : bool = area_0 < u32(8388608);
    var _S15 : vec3<f32>;
    if(_S14)
    {
        _S15 = heading_0;
    }
    else
    {
        _S15 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((normal_1 * vec3<f32>(occlude_normalizer(area_0))))) ^ (_S12)))));
    }
    var normal_2 : vec3<f32> = normalize(_S15);
    if((dot(normal_2, heading_0)) < 0.0f)
    {
        _S15 = (-normal_2);
    }
    else
    {
        _S15 = normal_2;
    }
    var normal_3 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((_S15))) ^ (_S12)))));
    var to_plane_0 : f32;
    if(_S14)
    {
        to_plane_0 = 0.0f;
    }
    else
    {
        to_plane_0 = dot(normal_3, (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((a_1 - _S10.origin))) ^ (_S12))))));
    }
    _S10.origin = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((_S10.origin + vec3<f32>((bitcast<f32>((((bitcast<u32>((to_plane_0 + occlude_clearance(_S10.origin, normal_3, (bitcast<f32>((_S11))), displacement_1)))) ^ (zero_6)))))) * normal_3))) ^ (_S12)))));
    return _S10;
}

fn occlude_needs_ids( policy_0 : u32) -> bool
{
    return ((policy_0 & (u32(3)))) != u32(0);
}

fn occlude_far_origin( ray_2 : OccludeRay) -> bool
{
    return (occlude_largest_bits(ray_2.origin)) > (bitcast<u32>((occlude_pow2(i32(60)))));
}

fn occlude_needs_rescaling( ray_3 : OccludeRay) -> bool
{
    var least_0 : u32 = (bitcast<u32>((occlude_pow2(i32(-100)))));
    return (occlude_largest_bits(ray_3.direction) - least_0) >= ((bitcast<u32>((occlude_pow2(i32(26))))) - least_0);
}

fn occlude_shift_exponent( x_3 : f32,  grow_0 : bool) -> f32
{
    var _S16 : u32 = (bitcast<u32>((x_3)));
    var bits_0 : u32 = (_S16 & (u32(2147483647)));
    var grown_0 : u32;
    if(bits_0 < u32(8388608))
    {
        grown_0 = (bitcast<u32>((f32(bits_0) * occlude_pow2(i32(-125)))));
    }
    else
    {
        grown_0 = min(bits_0 + u32(201326592), u32(2139095040));
    }
    var shrunk_0 : u32;
    if(bits_0 < u32(209715200))
    {
        shrunk_0 = u32(0);
    }
    else
    {
        if(bits_0 < u32(2139095040))
        {
            shrunk_0 = bits_0 - u32(201326592);
        }
        else
        {
            shrunk_0 = bits_0;
        }
    }
    if(grow_0)
    {
    }
    else
    {
        grown_0 = shrunk_0;
    }
    return (bitcast<f32>(((grown_0 | (((_S16 & (u32(2147483648)))))))));
}

fn occlude_rescaled( ray_4 : OccludeRay) -> OccludeRay
{
    var _S17 : OccludeRay = ray_4;
    if(occlude_needs_rescaling(ray_4))
    {
        var slow_0 : bool = (occlude_largest_bits(_S17.direction)) < (bitcast<u32>((1.0f)));
        _S17.direction = vec3<f32>(occlude_shift_exponent(_S17.direction.x, slow_0), occlude_shift_exponent(_S17.direction.y, slow_0), occlude_shift_exponent(_S17.direction.z, slow_0));
        var _S18 : bool = !slow_0;
        _S17.tmin = occlude_shift_exponent(_S17.tmin, _S18);
        _S17.tmax = occlude_shift_exponent(_S17.tmax, _S18);
    }
    return _S17;
}

fn occlude_permute( v_4 : vec3<f32>,  axis_0 : u32) -> vec3<f32>
{
    var _S19 : bool = axis_0 == u32(0);
    var _S20 : f32;
    if(_S19)
    {
        _S20 = v_4.z;
    }
    else
    {
        _S20 = v_4.x;
    }
    var _S21 : bool = axis_0 == u32(1);
    var _S22 : f32;
    if(_S21)
    {
        _S22 = v_4.z;
    }
    else
    {
        _S22 = v_4.y;
    }
    var _S23 : f32;
    if(_S19)
    {
        _S23 = v_4.x;
    }
    else
    {
        if(_S21)
        {
            _S23 = v_4.y;
        }
        else
        {
            _S23 = v_4.z;
        }
    }
    return vec3<f32>(_S20, _S22, _S23);
}

fn occlude_space_scale( far_origin_0 : bool) -> f32
{
    var _S24 : f32;
    if(far_origin_0)
    {
        _S24 = occlude_pow2(i32(-68));
    }
    else
    {
        _S24 = 1.0f;
    }
    return _S24;
}

fn occlude_depth_at( t_bits_0 : u32,  speed_0 : f32) -> f32
{
    var _S25 : bool = t_bits_0 < (min(u32(2675965952) - (bitcast<u32>((speed_0))), u32(2139095040)));
    var _S26 : u32;
    if(_S25)
    {
        _S26 = t_bits_0;
    }
    else
    {
        _S26 = u32(0);
    }
    var depth_0 : f32 = (bitcast<f32>((_S26))) * speed_0;
    var _S27 : f32;
    if(_S25)
    {
        _S27 = depth_0;
    }
    else
    {
        _S27 = occlude_pow2(i32(66));
    }
    return _S27;
}

struct OccludeShear
{
     axis_1 : u32,
     scale_0 : f32,
     offset_0 : vec3<f32>,
     slope_0 : vec2<f32>,
     near_0 : f32,
     far_0 : f32,
     zero_7 : u32,
};

fn occlude_shear( ray_5 : OccludeRay,  far_origin_1 : bool,  zero_8 : u32) -> OccludeShear
{
    var largest_0 : u32 = occlude_largest_bits(ray_5.direction);
    var magnitude_1 : vec3<u32> = ((bitcast<vec3<u32>>((ray_5.direction))) & (vec3<u32>(u32(2147483647))));
    var shear_0 : OccludeShear;
    shear_0.zero_7 = zero_8;
    var _S28 : u32;
    if((magnitude_1.z) == largest_0)
    {
        _S28 = u32(2);
    }
    else
    {
        if((magnitude_1.y) == largest_0)
        {
            _S28 = u32(1);
        }
        else
        {
            _S28 = u32(0);
        }
    }
    shear_0.axis_1 = _S28;
    var direction_2 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((occlude_permute(ray_5.direction, _S28) * vec3<f32>(occlude_normalizer(largest_0))))) ^ (vec3<u32>(zero_8))))));
    var _S29 : f32 = direction_2.z;
    shear_0.slope_0 = (bitcast<vec2<f32>>((((bitcast<vec2<u32>>((direction_2.xy / vec2<f32>(_S29)))) ^ (vec2<u32>(zero_8))))));
    var scale_1 : f32 = occlude_space_scale(far_origin_1);
    var speed_1 : f32;
    if(_S29 < 0.0f)
    {
        speed_1 = - scale_1;
    }
    else
    {
        speed_1 = scale_1;
    }
    shear_0.scale_0 = speed_1;
    shear_0.offset_0 = vec3<f32>(- speed_1) * occlude_permute(ray_5.origin, shear_0.axis_1);
    var speed_2 : f32 = (bitcast<f32>((largest_0)));
    var range_0 : vec2<u32> = vec2<u32>(u32(max((bitcast<i32>((ray_5.tmin))), i32(0))), (bitcast<u32>((ray_5.tmax))));
    if(far_origin_1)
    {
        if(speed_2 > 1.0f)
        {
            speed_1 = (bitcast<f32>((((bitcast<u32>((speed_2 * scale_1))) ^ (zero_8)))));
        }
        else
        {
            range_0[i32(0)] = (bitcast<u32>(((bitcast<f32>((range_0.x))) * scale_1)));
            if((range_0.y) == u32(2139095040))
            {
                _S28 = range_0.y;
            }
            else
            {
                _S28 = (bitcast<u32>(((bitcast<f32>((range_0.y))) * scale_1)));
            }
            range_0[i32(1)] = _S28;
            speed_1 = speed_2;
        }
    }
    else
    {
        speed_1 = speed_2;
    }
    shear_0.near_0 = occlude_depth_at(range_0.x, speed_1);
    shear_0.far_0 = occlude_depth_at(range_0.y, speed_1);
    return shear_0;
}

struct OccludeSlabs
{
     rate_0 : vec3<f32>,
     start_0 : vec3<f32>,
     margin_0 : vec3<f32>,
     tolerance_0 : f32,
     span_0 : f32,
     lead_0 : f32,
};

fn occlude_slabs( ray_6 : OccludeRay,  shear_1 : OccludeShear,  far_origin_2 : bool,  has_tmin_0 : bool,  largest_1 : f32) -> OccludeSlabs
{
    var scale_2 : f32 = occlude_space_scale(far_origin_2);
    var origin_2 : vec3<f32>;
    if(far_origin_2)
    {
        origin_2 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((ray_6.origin * vec3<f32>(scale_2)))) ^ (vec3<u32>(shear_1.zero_7))))));
    }
    else
    {
        origin_2 = ray_6.origin;
    }
    var extent_0 : f32;
    if(far_origin_2)
    {
        extent_0 = (bitcast<f32>((((bitcast<u32>((largest_1 * scale_2))) ^ ((shear_1.zero_7))))));
    }
    else
    {
        extent_0 = largest_1;
    }
    var slabs_0 : OccludeSlabs;
    var _S30 : f32 = min(shear_1.far_0, fma((bitcast<f32>((occlude_largest_bits(ray_6.origin)))), scale_2, extent_0)) * (1.0f + occlude_gamma(u32(128)));
    slabs_0.span_0 = _S30;
    var speed_3 : u32 = occlude_largest_bits(ray_6.direction);
    var _S31 : f32 = occlude_normalizer(speed_3);
    var _S32 : vec3<u32> = vec3<u32>(shear_1.zero_7);
    var heading_1 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((ray_6.direction * vec3<f32>(_S31)))) ^ (_S32)))));
    var tiny_0 : f32 = occlude_pow2(i32(-101));
    var inverse_direction_0 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((vec3<f32>(1.0f) / fma(abs(heading_1), vec3<f32>((bitcast<f32>((((bitcast<u32>((_S30 / (bitcast<f32>((((bitcast<u32>(((bitcast<f32>((speed_3))) * _S31))) ^ ((shear_1.zero_7))))))))) ^ ((shear_1.zero_7))))))), fma(abs(origin_2), vec3<f32>(tiny_0), vec3<f32>(max(extent_0 * tiny_0, occlude_pow2(i32(-120))))))))) | ((((bitcast<vec3<u32>>((heading_1))) & (vec3<u32>(u32(2147483648))))))))));
    slabs_0.lead_0 = 0.0f;
    slabs_0.margin_0 = vec3<f32>(0.0f);
    slabs_0.tolerance_0 = 1.0f + occlude_gamma(u32(64));
    var inverse_direction_1 : vec3<f32>;
    if(has_tmin_0 & ((shear_1.near_0) > (max(_S30 * occlude_pow2(i32(-14)), occlude_pow2(i32(-100))))))
    {
        var skipped_0 : f32 = shear_1.near_0 / max(slabs_0.span_0, shear_1.near_0) * 0.9921875f;
        var _S33 : f32 = (bitcast<f32>((((bitcast<u32>((skipped_0 / (1.0f - skipped_0)))) ^ ((shear_1.zero_7))))));
        slabs_0.lead_0 = _S33;
        slabs_0.tolerance_0 = 1.0f + occlude_gamma(u32(8192));
        inverse_direction_1 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((inverse_direction_0 * vec3<f32>((1.0f + _S33))))) ^ (_S32)))));
    }
    else
    {
        inverse_direction_1 = inverse_direction_0;
    }
    var _S34 : vec3<f32>;
    if(far_origin_2)
    {
        _S34 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((inverse_direction_1 * vec3<f32>(scale_2)))) ^ (_S32)))));
    }
    else
    {
        _S34 = inverse_direction_1;
    }
    slabs_0.rate_0 = _S34;
    slabs_0.start_0 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((fma((-origin_2), inverse_direction_1, (-vec3<f32>(slabs_0.lead_0)))))) ^ (_S32)))));
    return slabs_0;
}

struct OccludeLeaves
{
     link_0 : u32,
     present_0 : u32,
     waiting_0 : u32,
};

struct OccludeSuspended
{
     rate_1 : vec3<f32>,
     start_1 : vec3<f32>,
     siblings_0 : u32,
     nearest_0 : u32,
     earlier_0 : u32,
     later_0 : u32,
};

struct OccludeTraversal
{
     scene_2 : u32,
     base_2 : u32,
     compact_0 : bool,
     instanced_0 : bool,
     iterations_left_0 : u32,
     shear_2 : OccludeShear,
     axes_1 : vec3<u32>,
     slabs_1 : OccludeSlabs,
     mask_0 : u32,
     siblings_1 : u32,
     stack_top_0 : u32,
     earlier_1 : OccludeLeaves,
     later_1 : OccludeLeaves,
     instance_2 : u32,
     top_level_0 : OccludeSuspended,
     crossings_0 : u32,
     has_closest_0 : bool,
     speed_4 : u32,
     nearest_1 : u32,
     latest_0 : f32,
     hit_instance_0 : u32,
     hit_mesh_0 : u32,
     hit_record_0 : u32,
     id_entry_0 : u32,
     weights_0 : vec3<f32>,
     node_count_0 : u32,
     quad_count_0 : u32,
};

fn occlude_instanced_bvh_set_ray( traversal_0 : ptr<function, OccludeTraversal>,  ray_7 : OccludeRay,  far_origin_3 : bool,  has_tmin_1 : bool,  largest_2 : f32,  zero_9 : u32)
{
    var shear_3 : OccludeShear = occlude_shear(ray_7, far_origin_3, zero_9);
    var _S35 : f32;
    if(has_tmin_1)
    {
        _S35 = shear_3.near_0;
    }
    else
    {
        _S35 = 0.0f;
    }
    shear_3.near_0 = _S35;
    (*traversal_0).shear_2 = shear_3;
    (*traversal_0).slabs_1 = occlude_slabs(ray_7, shear_3, far_origin_3, has_tmin_1, largest_2);
    return;
}

fn occlude_permutation( axis_2 : u32) -> vec3<u32>
{
    return vec3<u32>((u32(2) >> ((u32(2) * axis_2))), u32(1) + ((axis_2 & (u32(1)))), axis_2);
}

fn occlude_instanced_bvh_push_root( stack : ptr<function, array<u32, i32(48)>>,  traversal_1 : ptr<function, OccludeTraversal>,  base_3 : u32,  stack_base_0 : u32)
{
    (*stack)[stack_base_0] = u32(0);
    (*traversal_1).stack_top_0 = stack_base_0 + u32(1);
    (*traversal_1).base_2 = base_3;
    (*traversal_1).siblings_1 = u32(65);
    (*traversal_1).nearest_1 = u32(0);
    return;
}

fn occlude_instanced_bvh_push_root_1( stack : ptr<function, array<u32, i32(48)>>,  traversal_2 : ptr<function, OccludeTraversal>,  base_4 : u32,  stack_base_1 : u32)
{
    (*stack)[stack_base_1] = u32(0);
    (*traversal_2).stack_top_0 = stack_base_1 + u32(1);
    (*traversal_2).base_2 = base_4;
    (*traversal_2).siblings_1 = u32(65);
    (*traversal_2).nearest_1 = u32(0);
    return;
}

fn occlude_instanced_bvh_first_slot( siblings_2 : u32) -> u32
{
    return occlude_firstbithigh((siblings_2 & (u32(15))));
}

struct OccludeLocalRay
{
     to_frame_0 : vec3<f32>,
     heading_2 : vec3<f32>,
     gain_0 : vec3<f32>,
     distance_0 : f32,
};

fn occlude_local_ray( shear_4 : OccludeShear,  axes_2 : vec3<u32>,  frame_0 : u32) -> OccludeLocalRay
{
    var x_4 : vec4<f32> = (bitcast<vec4<f32>>((occlude_load(frame_0 + axes_2.x))));
    var y_3 : vec4<f32> = (bitcast<vec4<f32>>((occlude_load(frame_0 + axes_2.y))));
    var z_3 : vec4<f32> = (bitcast<vec4<f32>>((occlude_load(frame_0 + axes_2.z))));
    var _S36 : vec3<u32> = vec3<u32>(shear_4.zero_7);
    var relative_0 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((fma(vec3<f32>(x_4.w, y_3.w, z_3.w), vec3<f32>(shear_4.scale_0), shear_4.offset_0)))) ^ (_S36)))));
    var ray_8 : OccludeLocalRay;
    var _S37 : vec3<f32> = x_4.xyz;
    var _S38 : vec3<f32> = y_3.xyz;
    var _S39 : vec3<f32> = z_3.xyz;
    ray_8.to_frame_0 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((_S37 * vec3<f32>(relative_0.x) + _S38 * vec3<f32>(relative_0.y) + _S39 * vec3<f32>(relative_0.z)))) ^ (_S36)))));
    ray_8.heading_2 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((_S37 * vec3<f32>(shear_4.slope_0.x) + _S38 * vec3<f32>(shear_4.slope_0.y) + _S39))) ^ (_S36)))));
    ray_8.gain_0 = abs(_S37) + abs(_S38) + abs(_S39);
    ray_8.distance_0 = (bitcast<f32>((occlude_largest_bits(relative_0))));
    return ray_8;
}

fn occlude_widen_slabs( slabs_2 : ptr<function, OccludeSlabs>,  shear_5 : OccludeShear,  ray_9 : OccludeLocalRay,  error_1 : vec3<f32>)
{
    var magnitude_2 : vec3<f32> = vec3<f32>((1.0f + (*slabs_2).lead_0)) / fma(abs(ray_9.heading_2), vec3<f32>((*slabs_2).span_0), error_1 / vec3<f32>(16.0f));
    var inverse_direction_2 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((magnitude_2))) | ((((bitcast<vec3<u32>>((ray_9.heading_2))) & (vec3<u32>(u32(2147483648))))))))));
    var _S40 : vec3<u32> = vec3<u32>(shear_5.zero_7);
    (*slabs_2).rate_0 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((inverse_direction_2 * vec3<f32>(shear_5.scale_0)))) ^ (_S40)))));
    (*slabs_2).start_0 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((fma(ray_9.to_frame_0, inverse_direction_2, (-vec3<f32>((*slabs_2).lead_0)))))) ^ (_S40)))));
    (*slabs_2).margin_0 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((error_1 * vec3<f32>(1.125f) * magnitude_2))) ^ (_S40)))));
    return;
}

fn occlude_widen_slabs_1( slabs_3 : ptr<function, OccludeSlabs>,  shear_6 : OccludeShear,  ray_10 : OccludeLocalRay,  error_2 : vec3<f32>)
{
    var magnitude_3 : vec3<f32> = vec3<f32>((1.0f + (*slabs_3).lead_0)) / fma(abs(ray_10.heading_2), vec3<f32>((*slabs_3).span_0), error_2 / vec3<f32>(16.0f));
    var inverse_direction_3 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((magnitude_3))) | ((((bitcast<vec3<u32>>((ray_10.heading_2))) & (vec3<u32>(u32(2147483648))))))))));
    var _S41 : vec3<u32> = vec3<u32>(shear_6.zero_7);
    (*slabs_3).rate_0 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((inverse_direction_3 * vec3<f32>(shear_6.scale_0)))) ^ (_S41)))));
    (*slabs_3).start_0 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((fma(ray_10.to_frame_0, inverse_direction_3, (-vec3<f32>((*slabs_3).lead_0)))))) ^ (_S41)))));
    (*slabs_3).margin_0 = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((error_2 * vec3<f32>(1.125f) * magnitude_3))) ^ (_S41)))));
    return;
}

fn occlude_oriented_slabs( shear_7 : OccludeShear,  axes_3 : vec3<u32>,  node_0 : u32,  reach_1 : f32) -> OccludeSlabs
{
    var ray_11 : OccludeLocalRay = occlude_local_ray(shear_7, axes_3, node_0 + u32(4));
    var farthest_0 : f32 = (bitcast<f32>((((bitcast<u32>((fma(reach_1, abs(shear_7.scale_0), ray_11.distance_0)))) ^ ((shear_7.zero_7))))));
    var _S42 : vec3<f32> = vec3<f32>(0.0f);
    var slabs_4 : OccludeSlabs;
    slabs_4.rate_0 = _S42;
    slabs_4.start_0 = _S42;
    slabs_4.margin_0 = _S42;
    slabs_4.tolerance_0 = 0.0f;
    slabs_4.span_0 = 0.0f;
    slabs_4.lead_0 = 0.0f;
    slabs_4.span_0 = (bitcast<f32>((((bitcast<u32>((min(shear_7.far_0, farthest_0) * (1.0f + occlude_gamma(u32(128)))))) ^ ((shear_7.zero_7))))));
    slabs_4.tolerance_0 = 1.0f + occlude_gamma(u32(64));
    occlude_widen_slabs(&(slabs_4), shear_7, ray_11, vec3<f32>(occlude_gamma(u32(48))) * vec3<f32>(farthest_0));
    return slabs_4;
}

fn occlude_cross_slabs( intervals_0 : vec4<u32>,  rate_2 : f32,  start_2 : f32,  widened_0 : bool,  margin_1 : f32,  enter_0 : ptr<function, vec4<f32>>,  leave_0 : ptr<function, vec4<f32>>)
{
    var middle_0 : vec4<f32> = fma((bitcast<vec4<f32>>((intervals_0))), vec4<f32>(rate_2), vec4<f32>(start_2));
    var half_size_0 : vec4<f32> = abs((bitcast<vec4<f32>>(((intervals_0 << (vec4<u32>(u32(16))))))));
    var _S43 : vec4<f32> = vec4<f32>(abs(rate_2));
    var half_time_0 : vec4<f32> = fma(half_size_0, _S43, vec4<f32>(margin_1));
    var _S44 : vec4<f32>;
    if(widened_0)
    {
        _S44 = middle_0 - half_time_0;
    }
    else
    {
        _S44 = fma(half_size_0, (-_S43), middle_0);
    }
    (*enter_0) = _S44;
    if(widened_0)
    {
        _S44 = middle_0 + half_time_0;
    }
    else
    {
        _S44 = fma(half_size_0, _S43, middle_0);
    }
    (*leave_0) = _S44;
    return;
}

fn occlude_intersect_boxes( slabs_5 : OccludeSlabs,  x_5 : vec4<u32>,  y_4 : vec4<u32>,  z_4 : vec4<u32>,  start_3 : vec3<f32>,  widened_1 : bool,  limited_0 : bool,  latest_1 : f32,  leave_1 : ptr<function, vec4<f32>>) -> u32
{
    var enter_x_0 : vec4<f32>;
    var leave_x_0 : vec4<f32>;
    occlude_cross_slabs(x_5, slabs_5.rate_0.x, start_3.x, widened_1, slabs_5.margin_0.x, &(enter_x_0), &(leave_x_0));
    var enter_y_0 : vec4<f32>;
    var leave_y_0 : vec4<f32>;
    occlude_cross_slabs(y_4, slabs_5.rate_0.y, start_3.y, widened_1, slabs_5.margin_0.y, &(enter_y_0), &(leave_y_0));
    var enter_z_0 : vec4<f32>;
    var leave_z_0 : vec4<f32>;
    occlude_cross_slabs(z_4, slabs_5.rate_0.z, start_3.z, widened_1, slabs_5.margin_0.z, &(enter_z_0), &(leave_z_0));
    var enter_1 : vec4<f32> = (bitcast<vec4<f32>>((max(max(max((bitcast<vec4<i32>>((enter_x_0))), (bitcast<vec4<i32>>((enter_y_0)))), (bitcast<vec4<i32>>((enter_z_0)))), vec4<i32>(i32(0))))));
    (*leave_1) = (bitcast<vec4<f32>>((min(min((bitcast<vec4<i32>>((saturate(leave_x_0)))), (bitcast<vec4<i32>>((leave_y_0)))), (bitcast<vec4<i32>>((leave_z_0)))))));
    var _S45 : vec4<f32>;
    if(limited_0)
    {
        _S45 = min((*leave_1), vec4<f32>(latest_1));
    }
    else
    {
        _S45 = (*leave_1);
    }
    var hit_0 : vec4<u32> = (bitcast<vec4<u32>>((fma(_S45, (-vec4<f32>(slabs_5.tolerance_0)), enter_1))));
    return ((((((((((((((hit_0.w) >> (u32(31)))) << (u32(1)))) | ((((hit_0.z) >> (u32(31))))))) << (u32(1)))) | ((((hit_0.y) >> (u32(31))))))) << (u32(1)))) | ((((hit_0.x) >> (u32(31))))));
}

fn occlude_any_slot( siblings_3 : u32) -> bool
{
    return ((siblings_3 & (u32(15)))) != u32(0);
}

fn occlude_instanced_bvh_nearest_slot( children_0 : u32,  leave_2 : vec4<f32>) -> u32
{
    var keys_0 : vec4<u32> = (bitcast<vec4<u32>>((leave_2))) * vec4<u32>(u32(4)) + vec4<u32>(u32(0), u32(1), u32(2), u32(3));
    var x_6 : u32;
    if(((children_0 & (u32(1)))) != u32(0))
    {
        x_6 = keys_0.x;
    }
    else
    {
        x_6 = u32(4294967295);
    }
    var y_5 : u32;
    if(((children_0 & (u32(2)))) != u32(0))
    {
        y_5 = keys_0.y;
    }
    else
    {
        y_5 = u32(4294967295);
    }
    var z_5 : u32;
    if(((children_0 & (u32(4)))) != u32(0))
    {
        z_5 = keys_0.z;
    }
    else
    {
        z_5 = u32(4294967295);
    }
    var w_0 : u32;
    if(((children_0 & (u32(8)))) != u32(0))
    {
        w_0 = keys_0.w;
    }
    else
    {
        w_0 = u32(4294967295);
    }
    return ((min(min(min(x_6, y_5), z_5), w_0)) & (u32(3)));
}

fn occlude_instanced_bvh_visit_node( stack : ptr<function, array<u32, i32(48)>>,  traversal_3 : ptr<function, OccludeTraversal>,  policy_1 : u32,  widened_2 : bool,  oriented_0 : bool) -> OccludeLeaves
{
    var shortens_0 : bool = ((policy_1 & (u32(3)))) == u32(1);
    var compact_1 : bool = (*traversal_3).compact_0;
    var slot_0 : u32;
    if(shortens_0)
    {
        slot_0 = (*traversal_3).nearest_1;
    }
    else
    {
        slot_0 = occlude_instanced_bvh_first_slot((*traversal_3).siblings_1);
    }
    var rest_0 : u32 = (((*traversal_3).siblings_1) ^ (((u32(1) << (slot_0)))));
    var _S46 : u32;
    if(oriented_0)
    {
        _S46 = u32(7);
    }
    else
    {
        _S46 = u32(4);
    }
    var node_1 : u32 = (*traversal_3).base_2 + (((((((*traversal_3).siblings_1) & (u32(4294967280)))) + ((_S46 << (u32(4)))) * slot_0) >> (u32(4))));
    var last_0 : vec4<u32> = occlude_load(node_1 + u32(3));
    var _S47 : OccludeSlabs = (*traversal_3).slabs_1;
    var slabs_6 : OccludeSlabs;
    if(oriented_0)
    {
        slabs_6 = occlude_oriented_slabs((*traversal_3).shear_2, (*traversal_3).axes_1, node_1, (bitcast<f32>((last_0.y))));
    }
    else
    {
        slabs_6 = _S47;
    }
    var leave_3 : vec4<f32>;
    var _S48 : vec4<u32> = occlude_load(node_1);
    var _S49 : vec4<u32> = occlude_load(node_1 + u32(1));
    var _S50 : vec4<u32> = occlude_load(node_1 + u32(2));
    var _S51 : vec3<f32>;
    if(oriented_0)
    {
        _S51 = slabs_6.start_0;
    }
    else
    {
        _S51 = fma((bitcast<vec3<f32>>((last_0.xyz))), slabs_6.rate_0, slabs_6.start_0);
    }
    var hits_0 : u32 = occlude_intersect_boxes(slabs_6, _S48, _S49, _S50, _S51, widened_2, shortens_0 & (!oriented_0), (*traversal_3).latest_0, &(leave_3));
    (*traversal_3).node_count_0 = (*traversal_3).node_count_0 + u32(1);
    var leaves_0 : OccludeLeaves;
    var _S52 : u32 = last_0.w;
    leaves_0.link_0 = _S52;
    if(compact_1)
    {
        slot_0 = ((last_0.x) & (u32(4095)));
    }
    else
    {
        slot_0 = last_0.x;
    }
    leaves_0.present_0 = slot_0;
    if(compact_1)
    {
        slot_0 = hits_0 * u32(273);
    }
    else
    {
        slot_0 = hits_0;
    }
    leaves_0.waiting_0 = (slot_0 & ((leaves_0.present_0)));
    var children_1 : u32 = (_S52 & (((hits_0 | (u32(4294967280))))));
    var descend_0 : bool = occlude_any_slot(children_1);
    if(occlude_any_slot(rest_0))
    {
        var _S53 : u32 = (*traversal_3).stack_top_0;
        (*traversal_3).stack_top_0 = (*traversal_3).stack_top_0 + u32(1);
        (*stack)[_S53] = rest_0;
    }
    (*traversal_3).siblings_1 = children_1;
    if(!descend_0)
    {
        var _S54 : u32 = (*traversal_3).stack_top_0 - u32(1);
        (*traversal_3).stack_top_0 = _S54;
        (*traversal_3).siblings_1 = (*stack)[_S54];
    }
    if(shortens_0)
    {
        var nearest_2 : u32 = occlude_instanced_bvh_nearest_slot(children_1, leave_3);
        if(descend_0)
        {
            slot_0 = nearest_2;
        }
        else
        {
            slot_0 = occlude_instanced_bvh_first_slot((*traversal_3).siblings_1);
        }
        (*traversal_3).nearest_1 = slot_0;
    }
    return leaves_0;
}

fn occlude_instanced_bvh_visit_node_1( stack : ptr<function, array<u32, i32(48)>>,  traversal_4 : ptr<function, OccludeTraversal>,  policy_2 : u32,  widened_3 : bool,  oriented_1 : bool) -> OccludeLeaves
{
    var shortens_1 : bool = ((policy_2 & (u32(3)))) == u32(1);
    var compact_2 : bool = (*traversal_4).compact_0;
    var slot_1 : u32;
    if(shortens_1)
    {
        slot_1 = (*traversal_4).nearest_1;
    }
    else
    {
        slot_1 = occlude_instanced_bvh_first_slot((*traversal_4).siblings_1);
    }
    var rest_1 : u32 = (((*traversal_4).siblings_1) ^ (((u32(1) << (slot_1)))));
    var _S55 : u32;
    if(oriented_1)
    {
        _S55 = u32(7);
    }
    else
    {
        _S55 = u32(4);
    }
    var node_2 : u32 = (*traversal_4).base_2 + (((((((*traversal_4).siblings_1) & (u32(4294967280)))) + ((_S55 << (u32(4)))) * slot_1) >> (u32(4))));
    var last_1 : vec4<u32> = occlude_load(node_2 + u32(3));
    var _S56 : OccludeSlabs = (*traversal_4).slabs_1;
    var slabs_7 : OccludeSlabs;
    if(oriented_1)
    {
        slabs_7 = occlude_oriented_slabs((*traversal_4).shear_2, (*traversal_4).axes_1, node_2, (bitcast<f32>((last_1.y))));
    }
    else
    {
        slabs_7 = _S56;
    }
    var leave_4 : vec4<f32>;
    var _S57 : vec4<u32> = occlude_load(node_2);
    var _S58 : vec4<u32> = occlude_load(node_2 + u32(1));
    var _S59 : vec4<u32> = occlude_load(node_2 + u32(2));
    var _S60 : vec3<f32>;
    if(oriented_1)
    {
        _S60 = slabs_7.start_0;
    }
    else
    {
        _S60 = fma((bitcast<vec3<f32>>((last_1.xyz))), slabs_7.rate_0, slabs_7.start_0);
    }
    var hits_1 : u32 = occlude_intersect_boxes(slabs_7, _S57, _S58, _S59, _S60, widened_3, shortens_1 & (!oriented_1), (*traversal_4).latest_0, &(leave_4));
    (*traversal_4).node_count_0 = (*traversal_4).node_count_0 + u32(1);
    var leaves_1 : OccludeLeaves;
    var _S61 : u32 = last_1.w;
    leaves_1.link_0 = _S61;
    if(compact_2)
    {
        slot_1 = ((last_1.x) & (u32(4095)));
    }
    else
    {
        slot_1 = last_1.x;
    }
    leaves_1.present_0 = slot_1;
    if(compact_2)
    {
        slot_1 = hits_1 * u32(273);
    }
    else
    {
        slot_1 = hits_1;
    }
    leaves_1.waiting_0 = (slot_1 & ((leaves_1.present_0)));
    var children_2 : u32 = (_S61 & (((hits_1 | (u32(4294967280))))));
    var descend_1 : bool = occlude_any_slot(children_2);
    if(occlude_any_slot(rest_1))
    {
        var _S62 : u32 = (*traversal_4).stack_top_0;
        (*traversal_4).stack_top_0 = (*traversal_4).stack_top_0 + u32(1);
        (*stack)[_S62] = rest_1;
    }
    (*traversal_4).siblings_1 = children_2;
    if(!descend_1)
    {
        var _S63 : u32 = (*traversal_4).stack_top_0 - u32(1);
        (*traversal_4).stack_top_0 = _S63;
        (*traversal_4).siblings_1 = (*stack)[_S63];
    }
    if(shortens_1)
    {
        var nearest_3 : u32 = occlude_instanced_bvh_nearest_slot(children_2, leave_4);
        if(descend_1)
        {
            slot_1 = nearest_3;
        }
        else
        {
            slot_1 = occlude_instanced_bvh_first_slot((*traversal_4).siblings_1);
        }
        (*traversal_4).nearest_1 = slot_1;
    }
    return leaves_1;
}

fn occlude_traceable( ray_12 : OccludeRay) -> bool
{
    var direction_3 : u32 = occlude_largest_bits(ray_12.direction);
    return (((((max(occlude_largest_bits(ray_12.origin), direction_3)) < u32(2139095040)) & (direction_3 >= u32(8388608))) & ((((bitcast<u32>((ray_12.tmin))) & (u32(2147483647)))) <= u32(2139095040))) & ((bitcast<u32>((ray_12.tmax))) <= u32(2139095040))) & ((max((bitcast<i32>((ray_12.tmin))), i32(0))) < (bitcast<i32>((ray_12.tmax))));
}

fn occlude_stop( traversal_5 : ptr<function, OccludeTraversal>,  by_hit_0 : bool)
{
    var _S64 : u32;
    if(by_hit_0)
    {
        _S64 = u32(32);
    }
    else
    {
        _S64 = u32(0);
    }
    (*traversal_5).siblings_1 = _S64;
    (*traversal_5).earlier_1.waiting_0 = u32(0);
    (*traversal_5).later_1.waiting_0 = u32(0);
    if((*traversal_5).instanced_0)
    {
        (*traversal_5).instance_2 = u32(4294967295);
    }
    return;
}

fn occlude_stop_1( traversal_6 : ptr<function, OccludeTraversal>,  by_hit_1 : bool)
{
    var _S65 : u32;
    if(by_hit_1)
    {
        _S65 = u32(32);
    }
    else
    {
        _S65 = u32(0);
    }
    (*traversal_6).siblings_1 = _S65;
    (*traversal_6).earlier_1.waiting_0 = u32(0);
    (*traversal_6).later_1.waiting_0 = u32(0);
    if((*traversal_6).instanced_0)
    {
        (*traversal_6).instance_2 = u32(4294967295);
    }
    return;
}

fn occlude_instanced_bvh_descend_top_level( stack : ptr<function, array<u32, i32(48)>>,  traversal_7 : ptr<function, OccludeTraversal>,  policy_3 : u32)
{
    var nodes_0 : u32 = u32(0);
    for(;;)
    {
        if(((nodes_0 < u32(12)) & (occlude_any_slot((*traversal_7).siblings_1))) & (((*traversal_7).later_1.waiting_0) == u32(0)))
        {
        }
        else
        {
            break;
        }
        var leaves_2 : OccludeLeaves = occlude_instanced_bvh_visit_node_1(stack, &((*traversal_7)), policy_3, false, false);
        (*traversal_7).later_1 = leaves_2;
        nodes_0 = nodes_0 + u32(1);
    }
    return;
}

fn occlude_instanced_bvh_begin( stack : ptr<function, array<u32, i32(48)>>,  base_5 : u32,  ray_13 : OccludeRay,  mask_1 : u32,  policy_4 : u32,  stack_base_2 : u32) -> OccludeTraversal
{
    var header_1 : vec4<u32> = occlude_load(base_5);
    var _S66 : vec3<f32> = vec3<f32>(0.0f);
    var _S67 : OccludeShear = OccludeShear( u32(0), 0.0f, _S66, vec2<f32>(0.0f), 0.0f, 0.0f, u32(0) );
    var _S68 : vec3<u32> = vec3<u32>(u32(0));
    var _S69 : OccludeSlabs = OccludeSlabs( _S66, _S66, _S66, 0.0f, 0.0f, 0.0f );
    var _S70 : OccludeLeaves = OccludeLeaves( u32(0), u32(0), u32(0) );
    var _S71 : OccludeSuspended = OccludeSuspended( _S66, _S66, u32(0), u32(0), u32(0), u32(0) );
    var traversal_8 : OccludeTraversal;
    traversal_8.scene_2 = u32(0);
    traversal_8.base_2 = u32(0);
    traversal_8.compact_0 = false;
    traversal_8.instanced_0 = false;
    traversal_8.iterations_left_0 = u32(0);
    traversal_8.shear_2 = _S67;
    traversal_8.axes_1 = _S68;
    traversal_8.slabs_1 = _S69;
    traversal_8.mask_0 = u32(0);
    traversal_8.siblings_1 = u32(0);
    traversal_8.stack_top_0 = u32(0);
    traversal_8.earlier_1 = _S70;
    traversal_8.later_1 = _S70;
    traversal_8.instance_2 = u32(0);
    traversal_8.top_level_0 = _S71;
    traversal_8.crossings_0 = u32(0);
    traversal_8.has_closest_0 = false;
    traversal_8.speed_4 = u32(0);
    traversal_8.nearest_1 = u32(0);
    traversal_8.latest_0 = 0.0f;
    traversal_8.hit_instance_0 = u32(0);
    traversal_8.hit_mesh_0 = u32(0);
    traversal_8.hit_record_0 = u32(0);
    traversal_8.id_entry_0 = u32(0);
    traversal_8.weights_0 = _S66;
    traversal_8.node_count_0 = u32(0);
    traversal_8.quad_count_0 = u32(0);
    traversal_8.scene_2 = base_5;
    traversal_8.compact_0 = false;
    traversal_8.instanced_0 = true;
    traversal_8.instance_2 = u32(4294967295);
    traversal_8.mask_0 = mask_1;
    var _S72 : u32 = header_1.x;
    var _S73 : u32;
    if(true)
    {
        _S73 = u32(213975050);
    }
    else
    {
        if(traversal_8.compact_0)
        {
            _S73 = u32(213975049);
        }
        else
        {
            _S73 = u32(213975048);
        }
    }
    if((_S72 == _S73) & ((!occlude_needs_ids(policy_4)) | ((header_1.w) != u32(0))))
    {
        _S73 = header_1.y;
    }
    else
    {
        _S73 = u32(0);
    }
    traversal_8.iterations_left_0 = _S73;
    if((((policy_4 & (u32(8)))) != u32(0)) & ((occlude_load(base_5 + u32(1) + u32(1)).w) != u32(0)))
    {
        traversal_8.iterations_left_0 = u32(0);
    }
    var _S74 : u32 = header_1.z;
    var zero_10 : u32 = (_S74 >> (u32(31)));
    var _S75 : OccludeRay = occlude_pinned(ray_13, zero_10);
    var _S76 : bool = occlude_far_origin(_S75);
    if((_S76 | (occlude_needs_rescaling(_S75))) | ((bitcast<i32>((_S75.tmin))) > i32(0)))
    {
        occlude_instanced_bvh_set_ray(&(traversal_8), occlude_rescaled(_S75), _S76, true, (bitcast<f32>((_S74))), zero_10);
    }
    else
    {
        occlude_instanced_bvh_set_ray(&(traversal_8), _S75, false, false, (bitcast<f32>((_S74))), zero_10);
    }
    traversal_8.axes_1 = occlude_permutation(traversal_8.shear_2.axis_1);
    traversal_8.top_level_0.rate_1 = traversal_8.slabs_1.rate_0;
    traversal_8.top_level_0.start_1 = traversal_8.slabs_1.start_0;
    traversal_8.latest_0 = 1.0f;
    traversal_8.speed_4 = occlude_largest_bits(_S75.direction);
    occlude_instanced_bvh_push_root(stack, &(traversal_8), base_5, stack_base_2);
    var leaves_3 : OccludeLeaves = occlude_instanced_bvh_visit_node(stack, &(traversal_8), policy_4, false, false);
    traversal_8.later_1 = leaves_3;
    if((!occlude_traceable(_S75)) | (mask_1 == u32(0)))
    {
        occlude_stop(&(traversal_8), false);
    }
    if((traversal_8.instanced_0) & ((traversal_8.iterations_left_0) != u32(0)))
    {
        occlude_instanced_bvh_descend_top_level(stack, &(traversal_8), policy_4);
    }
    return traversal_8;
}

fn occlude_has_work( traversal_9 : OccludeTraversal) -> bool
{
    return (((((((traversal_9.siblings_1) & (u32(15)))) | ((traversal_9.earlier_1.waiting_0)))) | ((traversal_9.later_1.waiting_0)))) != u32(0);
}

fn occlude_in_top_level( traversal_10 : OccludeTraversal) -> bool
{
    return (traversal_10.instanced_0) & ((traversal_10.instance_2) == u32(4294967295));
}

fn occlude_any_leaf( traversal_11 : OccludeTraversal) -> bool
{
    return (((traversal_11.earlier_1.waiting_0) | ((traversal_11.later_1.waiting_0)))) != u32(0);
}

fn occlude_instanced_bvh_next_leaves( traversal_12 : OccludeTraversal) -> OccludeLeaves
{
    var leaves_4 : OccludeLeaves;
    if((traversal_12.earlier_1.waiting_0) != u32(0))
    {
        leaves_4 = traversal_12.earlier_1;
    }
    else
    {
        leaves_4 = traversal_12.later_1;
    }
    return leaves_4;
}

fn occlude_instanced_bvh_toggle_leaves( traversal_13 : ptr<function, OccludeTraversal>,  bits_1 : u32)
{
    if(((*traversal_13).earlier_1.waiting_0) != u32(0))
    {
        (*traversal_13).earlier_1.waiting_0 = (((*traversal_13).earlier_1.waiting_0) ^ (bits_1));
    }
    else
    {
        (*traversal_13).later_1.waiting_0 = (((*traversal_13).later_1.waiting_0) ^ (bits_1));
    }
    return;
}

fn occlude_to_object_space( slabs_8 : ptr<function, OccludeSlabs>,  shear_8 : OccludeShear,  axes_4 : vec3<u32>,  leaf_0 : u32,  margins_0 : u32)
{
    var ray_14 : OccludeLocalRay = occlude_local_ray(shear_8, axes_4, leaf_0);
    occlude_widen_slabs_1(&((*slabs_8)), shear_8, ray_14, fma(ray_14.gain_0, vec3<f32>((bitcast<f32>((((bitcast<u32>((occlude_gamma(u32(32)) * ray_14.distance_0))) ^ ((shear_8.zero_7))))))), fma(abs((bitcast<vec3<f32>>(((vec3<u32>(margins_0) << (vec3<u32>(u32(1), u32(11), u32(21)))))))), vec3<f32>(abs(shear_8.scale_0)), vec3<f32>(occlude_pow2(i32(-110))))));
    return;
}

fn occlude_instanced_bvh_enter_instance( stack : ptr<function, array<u32, i32(48)>>,  traversal_14 : ptr<function, OccludeTraversal>)
{
    var leaves_5 : OccludeLeaves = occlude_instanced_bvh_next_leaves((*traversal_14));
    var slot_2 : u32 = occlude_firstbithigh(leaves_5.waiting_0);
    occlude_instanced_bvh_toggle_leaves(&((*traversal_14)), (u32(1) << (slot_2)));
    var leaf_1 : u32 = (*traversal_14).scene_2 + (((leaves_5.link_0) >> (u32(4)))) - u32(4) * (u32(4) - slot_2);
    var last_2 : vec4<u32> = occlude_load(leaf_1 + u32(3));
    (*traversal_14).top_level_0.siblings_0 = (*traversal_14).siblings_1;
    (*traversal_14).top_level_0.nearest_0 = (*traversal_14).nearest_1;
    (*traversal_14).top_level_0.earlier_0 = (((((*traversal_14).earlier_1.link_0) & (u32(4294967280)))) | (((*traversal_14).earlier_1.waiting_0)));
    (*traversal_14).top_level_0.later_0 = (((((*traversal_14).later_1.link_0) & (u32(4294967280)))) | (((*traversal_14).later_1.waiting_0)));
    (*traversal_14).earlier_1.waiting_0 = u32(0);
    (*traversal_14).later_1.waiting_0 = u32(0);
    (*traversal_14).instance_2 = last_2.z;
    var _S77 : u32 = last_2.w;
    var _S78 : OccludeSlabs = (*traversal_14).slabs_1;
    occlude_to_object_space(&(_S78), (*traversal_14).shear_2, (*traversal_14).axes_1, leaf_1, _S77);
    (*traversal_14).slabs_1 = _S78;
    occlude_instanced_bvh_push_root_1(stack, &((*traversal_14)), (*traversal_14).scene_2 + last_2.x, (*traversal_14).stack_top_0);
    if((((last_2.y) & (((*traversal_14).mask_0)))) == u32(0))
    {
        (*traversal_14).siblings_1 = u32(0);
        (*traversal_14).stack_top_0 = (*traversal_14).stack_top_0 - u32(1);
    }
    return;
}

fn occlude_oriented_bit( traversal_15 : OccludeTraversal) -> u32
{
    var _S79 : u32;
    if((traversal_15.compact_0) | (traversal_15.instanced_0))
    {
        _S79 = u32(0);
    }
    else
    {
        _S79 = ((traversal_15.siblings_1) & (u32(16)));
    }
    return _S79;
}

fn occlude_instanced_bvh_try_node( stack : ptr<function, array<u32, i32(48)>>,  traversal_16 : ptr<function, OccludeTraversal>,  policy_5 : u32,  earlier_2 : bool)
{
    var waiting_1 : u32;
    if(earlier_2)
    {
        waiting_1 = (*traversal_16).earlier_1.waiting_0;
    }
    else
    {
        waiting_1 = (*traversal_16).later_1.waiting_0;
    }
    if((occlude_any_slot((*traversal_16).siblings_1)) & ((((occlude_oriented_bit((*traversal_16))) | (waiting_1))) == u32(0)))
    {
        var leaves_6 : OccludeLeaves = occlude_instanced_bvh_visit_node_1(stack, &((*traversal_16)), policy_5, true, false);
        if(earlier_2)
        {
            (*traversal_16).earlier_1 = leaves_6;
        }
        else
        {
            (*traversal_16).later_1 = leaves_6;
        }
    }
    return;
}

struct OccludeRecord
{
     offset_1 : u32,
     half_index_0 : u32,
};

fn occlude_record( leaves_7 : OccludeLeaves,  bit_0 : u32,  compact_3 : bool) -> OccludeRecord
{
    var rank_0 : u32;
    if(compact_3)
    {
        rank_0 = countOneBits(((leaves_7.present_0) >> (bit_0))) - u32(1);
    }
    else
    {
        rank_0 = u32(3) - bit_0;
    }
    var record_0 : OccludeRecord;
    var _S80 : u32 = ((leaves_7.link_0) & (u32(4294967280)));
    var _S81 : u32;
    if(compact_3)
    {
        _S81 = (rank_0 >> (u32(1)));
    }
    else
    {
        _S81 = rank_0;
    }
    record_0.offset_1 = _S80 - u32(48) * (_S81 + u32(1));
    if(compact_3)
    {
        rank_0 = (rank_0 & (u32(1)));
    }
    else
    {
        rank_0 = u32(0);
    }
    record_0.half_index_0 = rank_0;
    return record_0;
}

fn occlude_coordinates( base_6 : u32,  compact_4 : bool,  record_1 : OccludeRecord,  axis_3 : u32,  zero_11 : u32) -> vec4<f32>
{
    var words_0 : vec4<u32> = occlude_load(base_6 + (((record_1.offset_1 + ((axis_3 << (u32(4))))) >> (u32(4)))));
    if(!compact_4)
    {
        return (bitcast<vec4<f32>>((words_0)));
    }
    var grid_0 : vec4<f32> = (bitcast<vec4<f32>>((occlude_load(base_6 + u32(1) + axis_3))));
    return (bitcast<vec4<f32>>((((bitcast<vec4<u32>>((fma(vec4<f32>((((words_0 >> (vec4<u32>((u32(16) * record_1.half_index_0))))) & (vec4<u32>(u32(65535))))), grid_0.yyyy, grid_0.xxxx)))) ^ (vec4<u32>(zero_11))))));
}

fn occlude_vertices( base_7 : u32,  compact_5 : bool,  record_2 : OccludeRecord,  axes_5 : vec3<u32>,  zero_12 : u32) -> OccludeVertices
{
    var vertices_1 : OccludeVertices;
    vertices_1.x_0 = occlude_coordinates(base_7, compact_5, record_2, axes_5.x, zero_12);
    vertices_1.y_0 = occlude_coordinates(base_7, compact_5, record_2, axes_5.y, zero_12);
    vertices_1.z_0 = occlude_coordinates(base_7, compact_5, record_2, axes_5.z, zero_12);
    return vertices_1;
}

fn occlude_project_permuted( shear_9 : OccludeShear,  vertex_1 : vec3<f32>) -> vec3<f32>
{
    var relative_1 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((fma(vertex_1, vec3<f32>(shear_9.scale_0), shear_9.offset_0)))) ^ (vec3<u32>(shear_9.zero_7))))));
    var _S82 : f32 = relative_1.z;
    var _S83 : vec2<u32> = vec2<u32>(shear_9.zero_7);
    return vec3<f32>((bitcast<vec2<f32>>((((bitcast<vec2<u32>>((relative_1.xy - (bitcast<vec2<f32>>((((bitcast<vec2<u32>>((shear_9.slope_0 * vec2<f32>(_S82)))) ^ (_S83)))))))) ^ (_S83))))), _S82);
}

struct OccludeQuad
{
     first_0 : vec3<f32>,
     b_2 : vec3<f32>,
     c_1 : vec3<f32>,
     second_0 : vec3<f32>,
     record_3 : OccludeRecord,
};

fn occlude_project_quad( shear_10 : OccludeShear,  vertices_2 : OccludeVertices,  record_4 : OccludeRecord) -> OccludeQuad
{
    var quad_0 : OccludeQuad;
    quad_0.first_0 = occlude_project_permuted(shear_10, occlude_vertex_of(vertices_2, u32(0)));
    quad_0.b_2 = occlude_project_permuted(shear_10, occlude_vertex_of(vertices_2, u32(1)));
    quad_0.c_1 = occlude_project_permuted(shear_10, occlude_vertex_of(vertices_2, u32(2)));
    quad_0.second_0 = occlude_project_permuted(shear_10, occlude_vertex_of(vertices_2, u32(3)));
    quad_0.record_3 = record_4;
    return quad_0;
}

fn occlude_edge( from_1 : vec2<f32>,  to_1 : vec2<f32>,  zero_13 : u32) -> f32
{
    return (bitcast<f32>((((bitcast<u32>((from_1.x * to_1.y))) ^ (zero_13))))) - (bitcast<f32>((((bitcast<u32>((from_1.y * to_1.x))) ^ (zero_13)))));
}

fn occlude_areas( shear_11 : OccludeShear,  a_2 : vec3<f32>,  b_3 : vec3<f32>,  c_2 : vec3<f32>) -> vec3<f32>
{
    var _S84 : vec2<f32> = b_3.xy;
    var _S85 : vec2<f32> = c_2.xy;
    var _S86 : vec2<f32> = a_2.xy;
    return vec3<f32>(occlude_edge(_S84, _S85, shear_11.zero_7), occlude_edge(_S85, _S86, shear_11.zero_7), occlude_edge(_S86, _S84, shear_11.zero_7));
}

fn occlude_outside( areas_0 : vec3<f32>) -> bool
{
    var with_sign_0 : vec3<i32> = (bitcast<vec3<i32>>((areas_0)));
    var bits_2 : vec3<u32> = (bitcast<vec3<u32>>((areas_0)));
    return ((max(max(with_sign_0.x, with_sign_0.y), with_sign_0.z)) > i32(0)) & ((max(max(bits_2.x, bits_2.y), bits_2.z)) > u32(2147483648));
}

fn occlude_id_entry( record_5 : OccludeRecord,  compact_6 : bool) -> u32
{
    var _S87 : u32 = record_5.offset_1 / u32(48);
    var _S88 : u32;
    if(compact_6)
    {
        _S88 = u32(2);
    }
    else
    {
        _S88 = u32(1);
    }
    return u32(2) * (_S87 * _S88 + record_5.half_index_0);
}

fn occlude_cutouts( mesh_0 : u32) -> u32
{
    return occlude_load(mesh_0 + u32(1)).w;
}

fn occlude_has_cutouts( traversal_17 : OccludeTraversal) -> bool
{
    var has_cutouts_0 : bool;
    if(traversal_17.instanced_0)
    {
        has_cutouts_0 = (occlude_cutouts(traversal_17.base_2)) != u32(0);
    }
    else
    {
        has_cutouts_0 = false;
    }
    return has_cutouts_0;
}

fn occlude_word( address_0 : u32,  index_1 : u32) -> u32
{
    return occlude_load(address_0 + index_1 / u32(4))[index_1 % u32(4)];
}

struct OccludePrimitive
{
     entry_0 : u32,
     cell_0 : u32,
};

fn OccludePrimitive_new( entry_1 : u32,  cell_1 : u32) -> OccludePrimitive
{
    var _S89 : OccludePrimitive;
    _S89.entry_0 = entry_1;
    _S89.cell_0 = cell_1;
    return _S89;
}

fn occlude_primitive( mesh_1 : u32,  id_entry_1 : u32) -> OccludePrimitive
{
    var primitive_0 : OccludePrimitive = OccludePrimitive_new(occlude_word(mesh_1 + occlude_load(mesh_1).w, id_entry_1), u32(0));
    if((((primitive_0.entry_0) & (u32(805306368)))) == u32(805306368))
    {
        var _S90 : u32 = mesh_1 + (((primitive_0.entry_0) & (u32(268435455))));
        primitive_0.cell_0 = _S90;
        primitive_0.entry_0 = occlude_load(_S90 + id_entry_1 % u32(2)).w;
    }
    return primitive_0;
}

fn occlude_fast_test( shear_12 : OccludeShear,  a_3 : vec3<f32>,  b_4 : vec3<f32>,  c_3 : vec3<f32>,  areas_1 : vec3<f32>,  hit_1 : ptr<function, bool>) -> bool
{
    var extent_1 : vec3<f32> = max(max(abs(a_3), abs(b_4)), abs(c_3));
    var unnormalized_0 : vec3<f32> = abs(areas_1);
    var _S91 : f32 = unnormalized_0.x;
    var _S92 : f32 = unnormalized_0.y;
    var _S93 : f32 = unnormalized_0.z;
    var error_3 : f32 = fma(occlude_gamma(u32(128)) * extent_1.x, extent_1.y, occlude_pow2(i32(-100)));
    var inverse_0 : f32 = 1.0f / max(_S91 + _S92 + _S93, error_3);
    var relative_error_0 : f32 = (bitcast<f32>((((bitcast<u32>((error_3 * inverse_0))) ^ ((shear_12.zero_7))))));
    var depth_1 : f32 = dot((bitcast<vec3<f32>>((((bitcast<vec3<u32>>((unnormalized_0 * vec3<f32>(inverse_0)))) ^ (vec3<u32>(shear_12.zero_7)))))), vec3<f32>(a_3.z, b_4.z, c_3.z));
    var _S94 : f32 = min(depth_1 - shear_12.near_0, shear_12.far_0 - depth_1);
    (*hit_1) = _S94 > 0.0f;
    return ((min(min(_S91, _S92), _S93)) > error_3) & ((abs(_S94)) > (relative_error_0 * extent_1.z));
}

fn occlude_mad_is_fused( zero_14 : u32) -> bool
{
    return false;
}

fn occlude_after( earlier_3 : f32,  v_5 : vec2<f32>,  zero_15 : u32) -> vec2<f32>
{
    return v_5;
}

fn occlude_exact_areas( p_0 : vec2<f32>,  q_0 : vec2<f32>,  r_0 : vec2<f32>,  zero_16 : u32) -> vec3<f32>
{
    var areas_2 : vec3<f32>;
    if(occlude_mad_is_fused(zero_16))
    {
        areas_2 = vec3<f32>(occlude_exact_edge(q_0, r_0, true, zero_16), occlude_exact_edge(r_0, p_0, true, zero_16), occlude_exact_edge(p_0, q_0, true, zero_16));
    }
    else
    {
        areas_2[i32(0)] = occlude_exact_edge(q_0, r_0, false, zero_16);
        var _S95 : vec2<f32> = occlude_after(areas_2.x, p_0, zero_16);
        areas_2[i32(1)] = occlude_exact_edge(occlude_after(areas_2.x, r_0, zero_16), _S95, false, zero_16);
        areas_2[i32(2)] = occlude_exact_edge(occlude_after(areas_2.y, _S95, zero_16), occlude_after(areas_2.y, q_0, zero_16), false, zero_16);
    }
    return areas_2;
}

fn occlude_perturbed_sign( area_1 : f32,  from_2 : vec2<f32>,  to_2 : vec2<f32>) -> i32
{
    var _S96 : f32 = from_2.x;
    var _S97 : f32 = to_2.x;
    var by_x_0 : i32;
    if(_S96 == _S97)
    {
        by_x_0 = i32(0);
    }
    else
    {
        if(_S96 < _S97)
        {
            by_x_0 = i32(1);
        }
        else
        {
            by_x_0 = i32(-1);
        }
    }
    var _S98 : f32 = from_2.y;
    var _S99 : f32 = to_2.y;
    var by_y_0 : i32;
    if(_S98 == _S99)
    {
        by_y_0 = by_x_0;
    }
    else
    {
        if(_S98 > _S99)
        {
            by_x_0 = i32(1);
        }
        else
        {
            by_x_0 = i32(-1);
        }
        by_y_0 = by_x_0;
    }
    if(area_1 == 0.0f)
    {
        by_x_0 = by_y_0;
    }
    else
    {
        if(area_1 > 0.0f)
        {
            by_x_0 = i32(1);
        }
        else
        {
            by_x_0 = i32(-1);
        }
    }
    return by_x_0;
}

struct OccludeIntersection
{
     depth_2 : f32,
     weights_1 : vec3<f32>,
};

fn occlude_exact_test( shear_13 : OccludeShear,  a_4 : vec3<f32>,  b_5 : vec3<f32>,  c_4 : vec3<f32>,  break_ties_0 : bool,  intersection_0 : ptr<function, OccludeIntersection>) -> bool
{
    var size_0 : vec3<u32> = (bitcast<vec3<u32>>((max(abs(vec3<f32>(a_4.x, b_5.x, c_4.x)), abs(vec3<f32>(a_4.y, b_5.y, c_4.y))))));
    var _S100 : f32 = occlude_normalizer(size_0.x);
    var _S101 : f32 = occlude_normalizer(size_0.y);
    var _S102 : f32 = occlude_normalizer(size_0.z);
    var scale_3 : vec3<f32> = vec3<f32>(_S100, _S101, _S102);
    var _S103 : vec2<f32> = a_4.xy;
    var _S104 : vec2<u32> = vec2<u32>(shear_13.zero_7);
    var _S105 : vec2<f32> = b_5.xy;
    var _S106 : vec2<f32> = c_4.xy;
    var areas_3 : vec3<f32> = occlude_exact_areas((bitcast<vec2<f32>>((((bitcast<vec2<u32>>((_S103 * vec2<f32>(_S100)))) ^ (_S104))))), (bitcast<vec2<f32>>((((bitcast<vec2<u32>>((_S105 * vec2<f32>(_S101)))) ^ (_S104))))), (bitcast<vec2<f32>>((((bitcast<vec2<u32>>((_S106 * vec2<f32>(_S102)))) ^ (_S104))))), shear_13.zero_7);
    var _S107 : vec3<u32> = vec3<u32>(shear_13.zero_7);
    var unnormalized_1 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((abs(areas_3) * (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((scale_3 * vec3<f32>(occlude_normalizer(occlude_largest_bits(scale_3)))))) ^ (_S107)))))))) ^ (_S107)))));
    var total_0 : f32 = (bitcast<f32>((((bitcast<u32>((unnormalized_1.x + unnormalized_1.y))) ^ ((shear_13.zero_7)))))) + unnormalized_1.z;
    var inside_0 : bool = (!occlude_outside(areas_3)) & (total_0 >= (occlude_pow2(i32(-126))));
    var inside_1 : bool;
    if(break_ties_0)
    {
        inside_1 = inside_0 & ((abs(occlude_perturbed_sign(areas_3.x, _S105, _S106) + occlude_perturbed_sign(areas_3.y, _S106, _S103) + occlude_perturbed_sign(areas_3.z, _S103, _S105))) == i32(3));
    }
    else
    {
        inside_1 = inside_0;
    }
    var _S108 : f32;
    if(inside_1)
    {
        _S108 = total_0;
    }
    else
    {
        _S108 = 1.0f;
    }
    var weights_2 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((unnormalized_1 / vec3<f32>(_S108)))) ^ (_S107)))));
    var _S109 : f32 = a_4.z;
    var _S110 : f32 = b_5.z;
    var _S111 : f32 = c_4.z;
    var terms_0 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((weights_2 * vec3<f32>(_S109, _S110, _S111)))) ^ (_S107)))));
    var depth_3 : f32 = (bitcast<f32>((((bitcast<u32>((terms_0.x + terms_0.y))) ^ ((shear_13.zero_7)))))) + terms_0.z;
    (*intersection_0).weights_1 = weights_2;
    var _S112 : f32 = clamp(depth_3, min(min(_S109, _S110), _S111), max(max(_S109, _S110), _S111));
    (*intersection_0).depth_2 = _S112;
    return (inside_1 & ((shear_13.near_0) < _S112)) & (_S112 < (shear_13.far_0));
}

fn occlude_owns( primitive_1 : OccludePrimitive,  position_1 : vec3<f32>) -> bool
{
    return (all(((bitcast<vec3<f32>>((occlude_load(primitive_1.cell_0).xyz))) <= position_1))) & (all((position_1 < (bitcast<vec3<f32>>((occlude_load(primitive_1.cell_0 + u32(1)).xyz))))));
}

fn occlude_counts_here( traversal_18 : OccludeTraversal,  primitive_2 : OccludePrimitive,  quad_1 : OccludeQuad,  first_1 : bool,  weights_3 : vec3<f32>) -> bool
{
    var stored_0 : OccludeVertices = occlude_vertices(traversal_18.base_2, traversal_18.compact_0, quad_1.record_3, vec3<u32>(u32(0), u32(1), u32(2)), traversal_18.shear_2.zero_7);
    var a_5 : vec3<f32>;
    if(first_1)
    {
        a_5 = occlude_vertex_of(stored_0, u32(0));
    }
    else
    {
        a_5 = occlude_vertex_of(stored_0, u32(3));
    }
    var _S113 : vec3<u32> = vec3<u32>(traversal_18.shear_2.zero_7);
    return occlude_owns(primitive_2, a_5 + (bitcast<vec3<f32>>((((bitcast<vec3<u32>>(((bitcast<vec3<f32>>((((bitcast<vec3<u32>>(((bitcast<vec3<f32>>((((bitcast<vec3<u32>>((occlude_vertex_of(stored_0, u32(1)) - a_5))) ^ (_S113))))) * vec3<f32>(weights_3.y)))) ^ (_S113))))) + (bitcast<vec3<f32>>((((bitcast<vec3<u32>>(((bitcast<vec3<f32>>((((bitcast<vec3<u32>>((occlude_vertex_of(stored_0, u32(2)) - a_5))) ^ (_S113))))) * vec3<f32>(weights_3.z)))) ^ (_S113)))))))) ^ (_S113))))));
}

fn occlude_triangle_index( primitive_3 : OccludePrimitive) -> u32
{
    return ((primitive_3.entry_0) & (u32(268435455)));
}

fn occlude_barycentrics( primitive_4 : OccludePrimitive,  weights_4 : vec3<f32>) -> vec2<f32>
{
    var second_1 : u32 = ((((primitive_4.entry_0) >> (u32(28)))) & (u32(3)));
    var from_second_0 : vec3<f32>;
    if(second_1 == u32(0))
    {
        from_second_0 = weights_4;
    }
    else
    {
        if(second_1 == u32(1))
        {
            from_second_0 = weights_4.yzx;
        }
        else
        {
            from_second_0 = weights_4.zxy;
        }
    }
    var _S114 : vec2<f32>;
    if((((primitive_4.entry_0) & (u32(1073741824)))) != u32(0))
    {
        _S114 = from_second_0.xz;
    }
    else
    {
        _S114 = from_second_0.xy;
    }
    return _S114;
}

fn occlude_texel( coordinate_0 : f32,  side_0 : u32) -> u32
{
    var wrap_0 : u32 = (side_0 >> (u32(30)));
    var size_1 : u32 = (side_0 & (u32(1073741823)));
    var mirrored_0 : f32 = 1.0f - abs(2.0f * fract(0.5f * coordinate_0) - 1.0f);
    var wrapped_0 : f32;
    if(wrap_0 == u32(0))
    {
        wrapped_0 = fract(coordinate_0);
    }
    else
    {
        if(wrap_0 == u32(2))
        {
            wrapped_0 = mirrored_0;
        }
        else
        {
            wrapped_0 = coordinate_0;
        }
    }
    return min(u32(saturate(wrapped_0) * f32(size_1)), size_1 - u32(1));
}

fn occlude_alpha_test( scene_3 : u32,  mesh_2 : u32,  triangle_index_0 : u32,  barycentrics_0 : vec2<f32>) -> bool
{
    var record_6 : u32 = scene_3 + occlude_cutouts(mesh_2) + u32(2) * triangle_index_0;
    var last_3 : vec4<u32> = occlude_load(record_6 + u32(1));
    var _S115 : u32 = last_3.z;
    var solid_0 : bool;
    if(_S115 != u32(0))
    {
        var mask_2 : vec4<u32> = occlude_load(scene_3 + _S115);
        var uvs_0 : vec4<f32> = (bitcast<vec4<f32>>((occlude_load(record_6))));
        var _S116 : vec2<f32> = uvs_0.xy;
        var uv_0 : vec2<f32> = _S116 + vec2<f32>(barycentrics_0.x) * (uvs_0.zw - _S116) + vec2<f32>(barycentrics_0.y) * ((bitcast<vec2<f32>>((last_3.xy))) - _S116);
        var _S117 : u32 = mask_2.x;
        var texel_0 : u32 = occlude_texel(uv_0.y, mask_2.y) * ((_S117 & (u32(1073741823)))) + occlude_texel(uv_0.x, _S117);
        var _S118 : vec3<i32> = vec3<i32>(((((last_3.www) >> (vec3<u32>(u32(0), u32(8), u32(16))))) & (vec3<u32>(u32(255)))));
        solid_0 = (f32(((((occlude_word(scene_3 + mask_2.z, texel_0 / u32(4))) >> ((u32(8) * (texel_0 % u32(4)))))) & (u32(255)))) * (f32(_S118.x) + dot(barycentrics_0, vec2<f32>(_S118.yz - _S118.xx)))) >= (bitcast<f32>((mask_2.w)));
    }
    else
    {
        solid_0 = true;
    }
    return solid_0;
}

fn occlude_passes_filters( traversal_19 : OccludeTraversal,  id_entry_2 : u32,  weights_5 : vec3<f32>) -> bool
{
    var primitive_5 : OccludePrimitive = occlude_primitive(traversal_19.base_2, id_entry_2);
    var index_2 : u32 = occlude_triangle_index(primitive_5);
    var barycentrics_1 : vec2<f32> = occlude_barycentrics(primitive_5, weights_5);
    var passes_0 : bool;
    if(occlude_has_cutouts(traversal_19))
    {
        passes_0 = occlude_alpha_test(traversal_19.scene_2, traversal_19.base_2, index_2, barycentrics_1);
    }
    else
    {
        passes_0 = true;
    }
    return passes_0;
}

fn occlude_edge_near_zero( from_3 : vec3<f32>,  along_0 : vec3<f32>,  tolerance_1 : f32) -> bool
{
    var nearest_4 : vec3<f32> = from_3 + along_0 * vec3<f32>(saturate(- dot(from_3, along_0) / max(dot(along_0, along_0), occlude_pow2(i32(-100)))));
    return (dot(nearest_4, nearest_4)) <= (tolerance_1 * tolerance_1);
}

fn occlude_triangle_near_zero( a_6 : vec3<f32>,  b_6 : vec3<f32>,  c_5 : vec3<f32>,  tolerance_2 : f32,  zero_17 : u32) -> bool
{
    var _S119 : vec3<u32> = vec3<u32>(zero_17);
    var ab_0 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((b_6 - a_6))) ^ (_S119)))));
    var bc_0 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((c_5 - b_6))) ^ (_S119)))));
    var ca_0 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((a_6 - c_5))) ^ (_S119)))));
    var normal_4 : vec3<f32> = occlude_exact_cross(ab_0, bc_0, zero_17);
    var area_2 : u32 = occlude_largest_bits(normal_4);
    var normal_5 : vec3<f32> = (bitcast<vec3<f32>>((((bitcast<vec3<u32>>((normal_4 * vec3<f32>(occlude_normalizer(area_2))))) ^ (_S119)))));
    return (((((area_2 >= u32(8388608)) & (all((vec3<f32>(dot(cross(a_6, ab_0), normal_5), dot(cross(b_6, bc_0), normal_5), dot(cross(c_5, ca_0), normal_5)) > vec3<f32>(0.0f))))) & ((abs(dot(normal_5, a_6))) <= (tolerance_2 * length(normal_5)))) | (occlude_edge_near_zero(a_6, ab_0, tolerance_2))) | (occlude_edge_near_zero(b_6, bc_0, tolerance_2))) | (occlude_edge_near_zero(c_5, ca_0, tolerance_2));
}

fn occlude_touches_end( shear_14 : OccludeShear,  a_7 : vec3<f32>,  b_7 : vec3<f32>,  c_6 : vec3<f32>,  displacement_2 : f32) -> bool
{
    var reach_2 : f32 = (bitcast<f32>((max(max(occlude_largest_bits(a_7), occlude_largest_bits(b_7)), occlude_largest_bits(c_6)))));
    var tolerance_3 : f32 = 3.0f * (occlude_gamma(u32(16)) * reach_2 + occlude_gamma(u32(4)) * ((bitcast<f32>((occlude_largest_bits(shear_14.offset_0)))) + reach_2) + displacement_2 * abs(shear_14.scale_0));
    var _S120 : f32 = occlude_normalizer((bitcast<u32>((reach_2 + tolerance_3))));
    var _S121 : f32 = a_7.z;
    var _S122 : f32 = b_7.z;
    var _S123 : f32 = c_6.z;
    var ends_0 : u32;
    if((min(min(_S121, _S122), _S123) - tolerance_3) <= (shear_14.near_0))
    {
        ends_0 = u32(1);
    }
    else
    {
        ends_0 = u32(0);
    }
    var _S124 : u32;
    if((max(max(_S121, _S122), _S123) + tolerance_3) >= (shear_14.far_0))
    {
        _S124 = u32(2);
    }
    else
    {
        _S124 = u32(0);
    }
    var _S125 : u32 = (ends_0 | (_S124));
    var touches_0 : bool = false;
    ends_0 = _S125;
    for(;;)
    {
        if((ends_0 != u32(0)) & (!touches_0))
        {
        }
        else
        {
            break;
        }
        var _S126 : f32;
        if(((ends_0 & (u32(1)))) != u32(0))
        {
            _S126 = shear_14.near_0;
        }
        else
        {
            _S126 = shear_14.far_0;
        }
        var end_0 : vec3<f32> = vec3<f32>(0.0f, 0.0f, _S126);
        var _S127 : vec3<f32> = vec3<f32>(_S120);
        var _S128 : vec3<u32> = vec3<u32>(shear_14.zero_7);
        var ends_1 : u32 = (ends_0 & ((ends_0 - u32(1))));
        touches_0 = occlude_triangle_near_zero((bitcast<vec3<f32>>((((bitcast<vec3<u32>>(((a_7 - end_0) * _S127))) ^ (_S128))))), (bitcast<vec3<f32>>((((bitcast<vec3<u32>>(((b_7 - end_0) * _S127))) ^ (_S128))))), (bitcast<vec3<f32>>((((bitcast<vec3<u32>>(((c_6 - end_0) * _S127))) ^ (_S128))))), (bitcast<f32>((((bitcast<u32>((tolerance_3 * _S120))) ^ ((shear_14.zero_7)))))), shear_14.zero_7);
        ends_0 = ends_1;
    }
    return touches_0;
}

fn occlude_time_after( slabs_9 : OccludeSlabs,  depth_4 : f32) -> f32
{
    return depth_4 / slabs_9.span_0 * (1.0f + slabs_9.lead_0) * (1.0f + occlude_gamma(u32(128))) - slabs_9.lead_0;
}

fn occlude_visit_triangle( traversal_20 : ptr<function, OccludeTraversal>,  quad_2 : OccludeQuad,  first_2 : bool,  areas_4 : vec3<f32>,  policy_6 : u32)
{
    var action_0 : u32 = (policy_6 & (u32(3)));
    var counts_0 : bool = action_0 == u32(2);
    var as_solid_0 : bool = ((policy_6 & (u32(8)))) != u32(0);
    var a_8 : vec3<f32>;
    if(first_2)
    {
        a_8 = quad_2.first_0;
    }
    else
    {
        a_8 = quad_2.second_0;
    }
    var _S129 : u32 = occlude_id_entry(quad_2.record_3, (*traversal_20).compact_0);
    var _S130 : u32;
    if(first_2)
    {
        _S130 = u32(0);
    }
    else
    {
        _S130 = u32(1);
    }
    var id_entry_3 : u32 = _S129 + _S130;
    var filters_0 : bool = (!as_solid_0) & (occlude_has_cutouts((*traversal_20)));
    var primitive_6 : OccludePrimitive;
    if(counts_0)
    {
        primitive_6 = occlude_primitive((*traversal_20).base_2, id_entry_3);
    }
    else
    {
        primitive_6.entry_0 = u32(0);
        primitive_6.cell_0 = u32(0);
    }
    var _S131 : bool = action_0 == u32(1);
    var _S132 : bool = (primitive_6.cell_0) != u32(0);
    var needs_weights_0 : bool = (_S131 | filters_0) | _S132;
    var hit_2 : bool;
    var _S133 : bool = occlude_fast_test((*traversal_20).shear_2, a_8, quad_2.b_2, quad_2.c_1, areas_4, &(hit_2));
    var certain_0 : bool = _S133 & (action_0 != u32(1));
    var _S134 : vec3<f32> = vec3<f32>(0.0f);
    var intersection_1 : OccludeIntersection;
    intersection_1.depth_2 = 0.0f;
    intersection_1.weights_1 = _S134;
    if((!certain_0) | (hit_2 & needs_weights_0))
    {
        var _S135 : bool = occlude_exact_test((*traversal_20).shear_2, a_8, quad_2.b_2, quad_2.c_1, counts_0, &(intersection_1));
        hit_2 = _S135;
        if(_S135 & _S132)
        {
            hit_2 = occlude_counts_here((*traversal_20), primitive_6, quad_2, first_2, intersection_1.weights_1);
        }
        if(hit_2 & filters_0)
        {
            hit_2 = occlude_passes_filters((*traversal_20), id_entry_3, intersection_1.weights_1);
        }
    }
    if(hit_2 & (((policy_6 & (u32(4)))) != u32(0)))
    {
        hit_2 = !occlude_touches_end((*traversal_20).shear_2, a_8, quad_2.b_2, quad_2.c_1, occlude_displacement((*traversal_20).scene_2));
    }
    if(hit_2 & counts_0)
    {
        if(as_solid_0 & ((((primitive_6.entry_0) & (u32(2147483648)))) != u32(0)))
        {
            _S130 = u32(0);
        }
        else
        {
            _S130 = u32(1);
        }
        (*traversal_20).crossings_0 = (*traversal_20).crossings_0 + _S130;
    }
    else
    {
        if(hit_2 & _S131)
        {
            (*traversal_20).has_closest_0 = true;
            (*traversal_20).shear_2.far_0 = intersection_1.depth_2;
            (*traversal_20).latest_0 = occlude_time_after((*traversal_20).slabs_1, intersection_1.depth_2);
            (*traversal_20).hit_instance_0 = (*traversal_20).instance_2;
            (*traversal_20).hit_mesh_0 = (*traversal_20).base_2;
            (*traversal_20).hit_record_0 = quad_2.record_3.offset_1;
            (*traversal_20).id_entry_0 = id_entry_3;
            (*traversal_20).weights_0 = intersection_1.weights_1;
        }
        else
        {
            if(hit_2)
            {
                occlude_stop_1(&((*traversal_20)), true);
            }
        }
    }
    return;
}

fn occlude_instanced_bvh_visit_quad( traversal_21 : ptr<function, OccludeTraversal>,  policy_7 : u32)
{
    var leaves_8 : OccludeLeaves = occlude_instanced_bvh_next_leaves((*traversal_21));
    var bit_1 : u32 = occlude_firstbithigh(leaves_8.waiting_0);
    var zero_18 : u32 = (*traversal_21).shear_2.zero_7;
    var record_7 : OccludeRecord = occlude_record(leaves_8, bit_1 % u32(16), (*traversal_21).compact_0);
    var axes_6 : vec3<u32>;
    if((*traversal_21).instanced_0)
    {
        axes_6 = vec3<u32>(u32(0), u32(1), u32(2));
    }
    else
    {
        axes_6 = (*traversal_21).axes_1;
    }
    var vertices_3 : OccludeVertices = occlude_vertices((*traversal_21).base_2, (*traversal_21).compact_0, record_7, axes_6, zero_18);
    var vertices_4 : OccludeVertices;
    if((*traversal_21).instanced_0)
    {
        vertices_4 = occlude_to_world(vertices_3, occlude_transform_address((*traversal_21).scene_2, (*traversal_21).instance_2), (*traversal_21).axes_1, zero_18);
    }
    else
    {
        vertices_4 = vertices_3;
    }
    var quad_3 : OccludeQuad = occlude_project_quad((*traversal_21).shear_2, vertices_4, record_7);
    (*traversal_21).quad_count_0 = (*traversal_21).quad_count_0 + u32(1);
    var first_areas_0 : vec3<f32> = occlude_areas((*traversal_21).shear_2, quad_3.first_0, quad_3.b_2, quad_3.c_1);
    var second_areas_0 : vec3<f32> = occlude_areas((*traversal_21).shear_2, quad_3.second_0, quad_3.b_2, quad_3.c_1);
    var first_3 : bool = (bit_1 < u32(16)) & (!occlude_outside(first_areas_0));
    var second_2 : bool = !occlude_outside(second_areas_0);
    var _S136 : u32;
    if(first_3 & second_2)
    {
        _S136 = u32(65537);
    }
    else
    {
        _S136 = u32(1);
    }
    occlude_instanced_bvh_toggle_leaves(&((*traversal_21)), (_S136 << (bit_1)));
    if(first_3 | second_2)
    {
        var _S137 : vec3<f32>;
        if(first_3)
        {
            _S137 = first_areas_0;
        }
        else
        {
            _S137 = second_areas_0;
        }
        occlude_visit_triangle(&((*traversal_21)), quad_3, first_3, _S137, policy_7);
    }
    return;
}

fn occlude_instanced_bvh_leave_instance( traversal_22 : ptr<function, OccludeTraversal>)
{
    (*traversal_22).siblings_1 = (*traversal_22).top_level_0.siblings_0;
    (*traversal_22).nearest_1 = (*traversal_22).top_level_0.nearest_0;
    (*traversal_22).earlier_1.link_0 = (*traversal_22).top_level_0.earlier_0;
    (*traversal_22).earlier_1.waiting_0 = (((*traversal_22).top_level_0.earlier_0) & (u32(15)));
    (*traversal_22).later_1.link_0 = (*traversal_22).top_level_0.later_0;
    (*traversal_22).later_1.waiting_0 = (((*traversal_22).top_level_0.later_0) & (u32(15)));
    (*traversal_22).slabs_1.rate_0 = (*traversal_22).top_level_0.rate_1;
    (*traversal_22).slabs_1.start_0 = (*traversal_22).top_level_0.start_1;
    (*traversal_22).slabs_1.margin_0 = vec3<f32>(0.0f);
    (*traversal_22).base_2 = (*traversal_22).scene_2;
    (*traversal_22).instance_2 = u32(4294967295);
    return;
}

fn occlude_instanced_bvh_iterate( stack : ptr<function, array<u32, i32(48)>>,  traversal_23 : ptr<function, OccludeTraversal>,  policy_8 : u32,  incoherent_0 : bool)
{
    if((occlude_in_top_level((*traversal_23))) & (occlude_any_leaf((*traversal_23))))
    {
        occlude_instanced_bvh_enter_instance(stack, &((*traversal_23)));
    }
    occlude_instanced_bvh_try_node(stack, &((*traversal_23)), policy_8, true);
    occlude_instanced_bvh_try_node(stack, &((*traversal_23)), policy_8, false);
    occlude_instanced_bvh_try_node(stack, &((*traversal_23)), policy_8, true);
    if(((occlude_oriented_bit((*traversal_23))) != u32(0)) & (((*traversal_23).earlier_1.waiting_0) == u32(0)))
    {
        var leaves_9 : OccludeLeaves = occlude_instanced_bvh_visit_node_1(stack, &((*traversal_23)), policy_8, true, true);
        (*traversal_23).earlier_1 = leaves_9;
    }
    if((!occlude_in_top_level((*traversal_23))) & (occlude_any_leaf((*traversal_23))))
    {
        occlude_instanced_bvh_visit_quad(&((*traversal_23)), policy_8);
    }
    if((((*traversal_23).instanced_0) & (!occlude_in_top_level((*traversal_23)))) & (!occlude_has_work((*traversal_23))))
    {
        occlude_instanced_bvh_leave_instance(&((*traversal_23)));
    }
    (*traversal_23).iterations_left_0 = (*traversal_23).iterations_left_0 - u32(1);
    return;
}

fn occlude_instanced_bvh_finish( stack : ptr<function, array<u32, i32(48)>>,  traversal_24 : ptr<function, OccludeTraversal>,  policy_9 : u32)
{
    for(;;)
    {
        if((((*traversal_24).iterations_left_0) != u32(0)) & (occlude_has_work((*traversal_24))))
        {
        }
        else
        {
            break;
        }
        occlude_instanced_bvh_iterate(stack, &((*traversal_24)), policy_9, false);
    }
    return;
}

fn occlude_instanced_bvh_traverse( base_8 : u32,  ray_15 : OccludeRay,  mask_3 : u32,  policy_10 : u32) -> OccludeTraversal
{
    var entries : array<u32, i32(48)>;
    let stack = &entries;
    var _S138 : OccludeTraversal = occlude_instanced_bvh_begin(stack, base_8, ray_15, mask_3, policy_10, u32(0));
    var traversal_25 : OccludeTraversal = _S138;
    occlude_instanced_bvh_finish(stack, &(traversal_25), policy_10);
    return traversal_25;
}

fn occlude_compact_bvh_set_ray( traversal_26 : ptr<function, OccludeTraversal>,  ray_16 : OccludeRay,  far_origin_4 : bool,  has_tmin_2 : bool,  largest_3 : f32,  zero_19 : u32)
{
    var shear_15 : OccludeShear = occlude_shear(ray_16, far_origin_4, zero_19);
    var _S139 : f32;
    if(has_tmin_2)
    {
        _S139 = shear_15.near_0;
    }
    else
    {
        _S139 = 0.0f;
    }
    shear_15.near_0 = _S139;
    (*traversal_26).shear_2 = shear_15;
    (*traversal_26).slabs_1 = occlude_slabs(ray_16, shear_15, far_origin_4, has_tmin_2, largest_3);
    return;
}

fn occlude_compact_bvh_push_root( stack : ptr<function, array<u32, i32(24)>>,  traversal_27 : ptr<function, OccludeTraversal>,  base_9 : u32,  stack_base_3 : u32)
{
    (*stack)[stack_base_3] = u32(0);
    (*traversal_27).stack_top_0 = stack_base_3 + u32(1);
    (*traversal_27).base_2 = base_9;
    (*traversal_27).siblings_1 = u32(65);
    (*traversal_27).nearest_1 = u32(0);
    return;
}

fn occlude_compact_bvh_push_root_1( stack : ptr<function, array<u32, i32(24)>>,  traversal_28 : ptr<function, OccludeTraversal>,  base_10 : u32,  stack_base_4 : u32)
{
    (*stack)[stack_base_4] = u32(0);
    (*traversal_28).stack_top_0 = stack_base_4 + u32(1);
    (*traversal_28).base_2 = base_10;
    (*traversal_28).siblings_1 = u32(65);
    (*traversal_28).nearest_1 = u32(0);
    return;
}

fn occlude_compact_bvh_first_slot( siblings_4 : u32) -> u32
{
    return occlude_firstbithigh((siblings_4 & (u32(15))));
}

fn occlude_compact_bvh_nearest_slot( children_3 : u32,  leave_5 : vec4<f32>) -> u32
{
    var keys_1 : vec4<u32> = (bitcast<vec4<u32>>((leave_5))) * vec4<u32>(u32(4)) + vec4<u32>(u32(0), u32(1), u32(2), u32(3));
    var x_7 : u32;
    if(((children_3 & (u32(1)))) != u32(0))
    {
        x_7 = keys_1.x;
    }
    else
    {
        x_7 = u32(4294967295);
    }
    var y_6 : u32;
    if(((children_3 & (u32(2)))) != u32(0))
    {
        y_6 = keys_1.y;
    }
    else
    {
        y_6 = u32(4294967295);
    }
    var z_6 : u32;
    if(((children_3 & (u32(4)))) != u32(0))
    {
        z_6 = keys_1.z;
    }
    else
    {
        z_6 = u32(4294967295);
    }
    var w_1 : u32;
    if(((children_3 & (u32(8)))) != u32(0))
    {
        w_1 = keys_1.w;
    }
    else
    {
        w_1 = u32(4294967295);
    }
    return ((min(min(min(x_7, y_6), z_6), w_1)) & (u32(3)));
}

fn occlude_compact_bvh_visit_node( stack : ptr<function, array<u32, i32(24)>>,  traversal_29 : ptr<function, OccludeTraversal>,  policy_11 : u32,  widened_4 : bool,  oriented_2 : bool) -> OccludeLeaves
{
    var shortens_2 : bool = ((policy_11 & (u32(3)))) == u32(1);
    var compact_7 : bool = (*traversal_29).compact_0;
    var slot_3 : u32;
    if(shortens_2)
    {
        slot_3 = (*traversal_29).nearest_1;
    }
    else
    {
        slot_3 = occlude_compact_bvh_first_slot((*traversal_29).siblings_1);
    }
    var rest_2 : u32 = (((*traversal_29).siblings_1) ^ (((u32(1) << (slot_3)))));
    var _S140 : u32;
    if(oriented_2)
    {
        _S140 = u32(7);
    }
    else
    {
        _S140 = u32(4);
    }
    var node_3 : u32 = (*traversal_29).base_2 + (((((((*traversal_29).siblings_1) & (u32(4294967280)))) + ((_S140 << (u32(4)))) * slot_3) >> (u32(4))));
    var last_4 : vec4<u32> = occlude_load(node_3 + u32(3));
    var _S141 : OccludeSlabs = (*traversal_29).slabs_1;
    var slabs_10 : OccludeSlabs;
    if(oriented_2)
    {
        slabs_10 = occlude_oriented_slabs((*traversal_29).shear_2, (*traversal_29).axes_1, node_3, (bitcast<f32>((last_4.y))));
    }
    else
    {
        slabs_10 = _S141;
    }
    var leave_6 : vec4<f32>;
    var _S142 : vec4<u32> = occlude_load(node_3);
    var _S143 : vec4<u32> = occlude_load(node_3 + u32(1));
    var _S144 : vec4<u32> = occlude_load(node_3 + u32(2));
    var _S145 : vec3<f32>;
    if(oriented_2)
    {
        _S145 = slabs_10.start_0;
    }
    else
    {
        _S145 = fma((bitcast<vec3<f32>>((last_4.xyz))), slabs_10.rate_0, slabs_10.start_0);
    }
    var hits_2 : u32 = occlude_intersect_boxes(slabs_10, _S142, _S143, _S144, _S145, widened_4, shortens_2 & (!oriented_2), (*traversal_29).latest_0, &(leave_6));
    (*traversal_29).node_count_0 = (*traversal_29).node_count_0 + u32(1);
    var leaves_10 : OccludeLeaves;
    var _S146 : u32 = last_4.w;
    leaves_10.link_0 = _S146;
    if(compact_7)
    {
        slot_3 = ((last_4.x) & (u32(4095)));
    }
    else
    {
        slot_3 = last_4.x;
    }
    leaves_10.present_0 = slot_3;
    if(compact_7)
    {
        slot_3 = hits_2 * u32(273);
    }
    else
    {
        slot_3 = hits_2;
    }
    leaves_10.waiting_0 = (slot_3 & ((leaves_10.present_0)));
    var children_4 : u32 = (_S146 & (((hits_2 | (u32(4294967280))))));
    var descend_2 : bool = occlude_any_slot(children_4);
    if(occlude_any_slot(rest_2))
    {
        var _S147 : u32 = (*traversal_29).stack_top_0;
        (*traversal_29).stack_top_0 = (*traversal_29).stack_top_0 + u32(1);
        (*stack)[_S147] = rest_2;
    }
    (*traversal_29).siblings_1 = children_4;
    if(!descend_2)
    {
        var _S148 : u32 = (*traversal_29).stack_top_0 - u32(1);
        (*traversal_29).stack_top_0 = _S148;
        (*traversal_29).siblings_1 = (*stack)[_S148];
    }
    if(shortens_2)
    {
        var nearest_5 : u32 = occlude_compact_bvh_nearest_slot(children_4, leave_6);
        if(descend_2)
        {
            slot_3 = nearest_5;
        }
        else
        {
            slot_3 = occlude_compact_bvh_first_slot((*traversal_29).siblings_1);
        }
        (*traversal_29).nearest_1 = slot_3;
    }
    return leaves_10;
}

fn occlude_compact_bvh_visit_node_1( stack : ptr<function, array<u32, i32(24)>>,  traversal_30 : ptr<function, OccludeTraversal>,  policy_12 : u32,  widened_5 : bool,  oriented_3 : bool) -> OccludeLeaves
{
    var shortens_3 : bool = ((policy_12 & (u32(3)))) == u32(1);
    var compact_8 : bool = (*traversal_30).compact_0;
    var slot_4 : u32;
    if(shortens_3)
    {
        slot_4 = (*traversal_30).nearest_1;
    }
    else
    {
        slot_4 = occlude_compact_bvh_first_slot((*traversal_30).siblings_1);
    }
    var rest_3 : u32 = (((*traversal_30).siblings_1) ^ (((u32(1) << (slot_4)))));
    var _S149 : u32;
    if(oriented_3)
    {
        _S149 = u32(7);
    }
    else
    {
        _S149 = u32(4);
    }
    var node_4 : u32 = (*traversal_30).base_2 + (((((((*traversal_30).siblings_1) & (u32(4294967280)))) + ((_S149 << (u32(4)))) * slot_4) >> (u32(4))));
    var last_5 : vec4<u32> = occlude_load(node_4 + u32(3));
    var _S150 : OccludeSlabs = (*traversal_30).slabs_1;
    var slabs_11 : OccludeSlabs;
    if(oriented_3)
    {
        slabs_11 = occlude_oriented_slabs((*traversal_30).shear_2, (*traversal_30).axes_1, node_4, (bitcast<f32>((last_5.y))));
    }
    else
    {
        slabs_11 = _S150;
    }
    var leave_7 : vec4<f32>;
    var _S151 : vec4<u32> = occlude_load(node_4);
    var _S152 : vec4<u32> = occlude_load(node_4 + u32(1));
    var _S153 : vec4<u32> = occlude_load(node_4 + u32(2));
    var _S154 : vec3<f32>;
    if(oriented_3)
    {
        _S154 = slabs_11.start_0;
    }
    else
    {
        _S154 = fma((bitcast<vec3<f32>>((last_5.xyz))), slabs_11.rate_0, slabs_11.start_0);
    }
    var hits_3 : u32 = occlude_intersect_boxes(slabs_11, _S151, _S152, _S153, _S154, widened_5, shortens_3 & (!oriented_3), (*traversal_30).latest_0, &(leave_7));
    (*traversal_30).node_count_0 = (*traversal_30).node_count_0 + u32(1);
    var leaves_11 : OccludeLeaves;
    var _S155 : u32 = last_5.w;
    leaves_11.link_0 = _S155;
    if(compact_8)
    {
        slot_4 = ((last_5.x) & (u32(4095)));
    }
    else
    {
        slot_4 = last_5.x;
    }
    leaves_11.present_0 = slot_4;
    if(compact_8)
    {
        slot_4 = hits_3 * u32(273);
    }
    else
    {
        slot_4 = hits_3;
    }
    leaves_11.waiting_0 = (slot_4 & ((leaves_11.present_0)));
    var children_5 : u32 = (_S155 & (((hits_3 | (u32(4294967280))))));
    var descend_3 : bool = occlude_any_slot(children_5);
    if(occlude_any_slot(rest_3))
    {
        var _S156 : u32 = (*traversal_30).stack_top_0;
        (*traversal_30).stack_top_0 = (*traversal_30).stack_top_0 + u32(1);
        (*stack)[_S156] = rest_3;
    }
    (*traversal_30).siblings_1 = children_5;
    if(!descend_3)
    {
        var _S157 : u32 = (*traversal_30).stack_top_0 - u32(1);
        (*traversal_30).stack_top_0 = _S157;
        (*traversal_30).siblings_1 = (*stack)[_S157];
    }
    if(shortens_3)
    {
        var nearest_6 : u32 = occlude_compact_bvh_nearest_slot(children_5, leave_7);
        if(descend_3)
        {
            slot_4 = nearest_6;
        }
        else
        {
            slot_4 = occlude_compact_bvh_first_slot((*traversal_30).siblings_1);
        }
        (*traversal_30).nearest_1 = slot_4;
    }
    return leaves_11;
}

fn occlude_compact_bvh_descend_top_level( stack : ptr<function, array<u32, i32(24)>>,  traversal_31 : ptr<function, OccludeTraversal>,  policy_13 : u32)
{
    var nodes_1 : u32 = u32(0);
    for(;;)
    {
        if(((nodes_1 < u32(12)) & (occlude_any_slot((*traversal_31).siblings_1))) & (((*traversal_31).later_1.waiting_0) == u32(0)))
        {
        }
        else
        {
            break;
        }
        var leaves_12 : OccludeLeaves = occlude_compact_bvh_visit_node_1(stack, &((*traversal_31)), policy_13, false, false);
        (*traversal_31).later_1 = leaves_12;
        nodes_1 = nodes_1 + u32(1);
    }
    return;
}

fn occlude_compact_bvh_begin( stack : ptr<function, array<u32, i32(24)>>,  base_11 : u32,  ray_17 : OccludeRay,  mask_4 : u32,  policy_14 : u32,  stack_base_5 : u32) -> OccludeTraversal
{
    var header_2 : vec4<u32> = occlude_load(base_11);
    var _S158 : vec3<f32> = vec3<f32>(0.0f);
    var _S159 : OccludeShear = OccludeShear( u32(0), 0.0f, _S158, vec2<f32>(0.0f), 0.0f, 0.0f, u32(0) );
    var _S160 : vec3<u32> = vec3<u32>(u32(0));
    var _S161 : OccludeSlabs = OccludeSlabs( _S158, _S158, _S158, 0.0f, 0.0f, 0.0f );
    var _S162 : OccludeLeaves = OccludeLeaves( u32(0), u32(0), u32(0) );
    var _S163 : OccludeSuspended = OccludeSuspended( _S158, _S158, u32(0), u32(0), u32(0), u32(0) );
    var traversal_32 : OccludeTraversal;
    traversal_32.scene_2 = u32(0);
    traversal_32.base_2 = u32(0);
    traversal_32.compact_0 = false;
    traversal_32.instanced_0 = false;
    traversal_32.iterations_left_0 = u32(0);
    traversal_32.shear_2 = _S159;
    traversal_32.axes_1 = _S160;
    traversal_32.slabs_1 = _S161;
    traversal_32.mask_0 = u32(0);
    traversal_32.siblings_1 = u32(0);
    traversal_32.stack_top_0 = u32(0);
    traversal_32.earlier_1 = _S162;
    traversal_32.later_1 = _S162;
    traversal_32.instance_2 = u32(0);
    traversal_32.top_level_0 = _S163;
    traversal_32.crossings_0 = u32(0);
    traversal_32.has_closest_0 = false;
    traversal_32.speed_4 = u32(0);
    traversal_32.nearest_1 = u32(0);
    traversal_32.latest_0 = 0.0f;
    traversal_32.hit_instance_0 = u32(0);
    traversal_32.hit_mesh_0 = u32(0);
    traversal_32.hit_record_0 = u32(0);
    traversal_32.id_entry_0 = u32(0);
    traversal_32.weights_0 = _S158;
    traversal_32.node_count_0 = u32(0);
    traversal_32.quad_count_0 = u32(0);
    traversal_32.scene_2 = base_11;
    traversal_32.compact_0 = true;
    traversal_32.instanced_0 = false;
    traversal_32.instance_2 = u32(0);
    traversal_32.mask_0 = mask_4;
    var _S164 : u32 = header_2.x;
    var _S165 : u32;
    if(false)
    {
        _S165 = u32(213975050);
    }
    else
    {
        if(traversal_32.compact_0)
        {
            _S165 = u32(213975049);
        }
        else
        {
            _S165 = u32(213975048);
        }
    }
    if((_S164 == _S165) & ((!occlude_needs_ids(policy_14)) | ((header_2.w) != u32(0))))
    {
        _S165 = header_2.y;
    }
    else
    {
        _S165 = u32(0);
    }
    traversal_32.iterations_left_0 = _S165;
    if((((policy_14 & (u32(8)))) != u32(0)) & ((occlude_load(base_11 + u32(1) + u32(1)).w) != u32(0)))
    {
        traversal_32.iterations_left_0 = u32(0);
    }
    var _S166 : u32 = header_2.z;
    var zero_20 : u32 = (_S166 >> (u32(31)));
    var _S167 : OccludeRay = occlude_pinned(ray_17, zero_20);
    var _S168 : bool = occlude_far_origin(_S167);
    if((_S168 | (occlude_needs_rescaling(_S167))) | ((bitcast<i32>((_S167.tmin))) > i32(0)))
    {
        occlude_compact_bvh_set_ray(&(traversal_32), occlude_rescaled(_S167), _S168, true, (bitcast<f32>((_S166))), zero_20);
    }
    else
    {
        occlude_compact_bvh_set_ray(&(traversal_32), _S167, false, false, (bitcast<f32>((_S166))), zero_20);
    }
    traversal_32.axes_1 = occlude_permutation(traversal_32.shear_2.axis_1);
    traversal_32.top_level_0.rate_1 = traversal_32.slabs_1.rate_0;
    traversal_32.top_level_0.start_1 = traversal_32.slabs_1.start_0;
    traversal_32.latest_0 = 1.0f;
    traversal_32.speed_4 = occlude_largest_bits(_S167.direction);
    occlude_compact_bvh_push_root(stack, &(traversal_32), base_11, stack_base_5);
    var leaves_13 : OccludeLeaves = occlude_compact_bvh_visit_node(stack, &(traversal_32), policy_14, false, false);
    traversal_32.later_1 = leaves_13;
    if((!occlude_traceable(_S167)) | (mask_4 == u32(0)))
    {
        occlude_stop(&(traversal_32), false);
    }
    if((traversal_32.instanced_0) & ((traversal_32.iterations_left_0) != u32(0)))
    {
        occlude_compact_bvh_descend_top_level(stack, &(traversal_32), policy_14);
    }
    return traversal_32;
}

fn occlude_compact_bvh_next_leaves( traversal_33 : OccludeTraversal) -> OccludeLeaves
{
    var leaves_14 : OccludeLeaves;
    if((traversal_33.earlier_1.waiting_0) != u32(0))
    {
        leaves_14 = traversal_33.earlier_1;
    }
    else
    {
        leaves_14 = traversal_33.later_1;
    }
    return leaves_14;
}

fn occlude_compact_bvh_toggle_leaves( traversal_34 : ptr<function, OccludeTraversal>,  bits_3 : u32)
{
    if(((*traversal_34).earlier_1.waiting_0) != u32(0))
    {
        (*traversal_34).earlier_1.waiting_0 = (((*traversal_34).earlier_1.waiting_0) ^ (bits_3));
    }
    else
    {
        (*traversal_34).later_1.waiting_0 = (((*traversal_34).later_1.waiting_0) ^ (bits_3));
    }
    return;
}

fn occlude_compact_bvh_enter_instance( stack : ptr<function, array<u32, i32(24)>>,  traversal_35 : ptr<function, OccludeTraversal>)
{
    var leaves_15 : OccludeLeaves = occlude_compact_bvh_next_leaves((*traversal_35));
    var slot_5 : u32 = occlude_firstbithigh(leaves_15.waiting_0);
    occlude_compact_bvh_toggle_leaves(&((*traversal_35)), (u32(1) << (slot_5)));
    var leaf_2 : u32 = (*traversal_35).scene_2 + (((leaves_15.link_0) >> (u32(4)))) - u32(4) * (u32(4) - slot_5);
    var last_6 : vec4<u32> = occlude_load(leaf_2 + u32(3));
    (*traversal_35).top_level_0.siblings_0 = (*traversal_35).siblings_1;
    (*traversal_35).top_level_0.nearest_0 = (*traversal_35).nearest_1;
    (*traversal_35).top_level_0.earlier_0 = (((((*traversal_35).earlier_1.link_0) & (u32(4294967280)))) | (((*traversal_35).earlier_1.waiting_0)));
    (*traversal_35).top_level_0.later_0 = (((((*traversal_35).later_1.link_0) & (u32(4294967280)))) | (((*traversal_35).later_1.waiting_0)));
    (*traversal_35).earlier_1.waiting_0 = u32(0);
    (*traversal_35).later_1.waiting_0 = u32(0);
    (*traversal_35).instance_2 = last_6.z;
    var _S169 : u32 = last_6.w;
    var _S170 : OccludeSlabs = (*traversal_35).slabs_1;
    occlude_to_object_space(&(_S170), (*traversal_35).shear_2, (*traversal_35).axes_1, leaf_2, _S169);
    (*traversal_35).slabs_1 = _S170;
    occlude_compact_bvh_push_root_1(stack, &((*traversal_35)), (*traversal_35).scene_2 + last_6.x, (*traversal_35).stack_top_0);
    if((((last_6.y) & (((*traversal_35).mask_0)))) == u32(0))
    {
        (*traversal_35).siblings_1 = u32(0);
        (*traversal_35).stack_top_0 = (*traversal_35).stack_top_0 - u32(1);
    }
    return;
}

fn occlude_compact_bvh_try_node( stack : ptr<function, array<u32, i32(24)>>,  traversal_36 : ptr<function, OccludeTraversal>,  policy_15 : u32,  earlier_4 : bool)
{
    var waiting_2 : u32;
    if(earlier_4)
    {
        waiting_2 = (*traversal_36).earlier_1.waiting_0;
    }
    else
    {
        waiting_2 = (*traversal_36).later_1.waiting_0;
    }
    if((occlude_any_slot((*traversal_36).siblings_1)) & ((((occlude_oriented_bit((*traversal_36))) | (waiting_2))) == u32(0)))
    {
        var leaves_16 : OccludeLeaves = occlude_compact_bvh_visit_node_1(stack, &((*traversal_36)), policy_15, false, false);
        if(earlier_4)
        {
            (*traversal_36).earlier_1 = leaves_16;
        }
        else
        {
            (*traversal_36).later_1 = leaves_16;
        }
    }
    return;
}

fn occlude_compact_bvh_visit_quad( traversal_37 : ptr<function, OccludeTraversal>,  policy_16 : u32)
{
    var leaves_17 : OccludeLeaves = occlude_compact_bvh_next_leaves((*traversal_37));
    var bit_2 : u32 = occlude_firstbithigh(leaves_17.waiting_0);
    var zero_21 : u32 = (*traversal_37).shear_2.zero_7;
    var record_8 : OccludeRecord = occlude_record(leaves_17, bit_2 % u32(16), (*traversal_37).compact_0);
    var axes_7 : vec3<u32>;
    if((*traversal_37).instanced_0)
    {
        axes_7 = vec3<u32>(u32(0), u32(1), u32(2));
    }
    else
    {
        axes_7 = (*traversal_37).axes_1;
    }
    var vertices_5 : OccludeVertices = occlude_vertices((*traversal_37).base_2, (*traversal_37).compact_0, record_8, axes_7, zero_21);
    var vertices_6 : OccludeVertices;
    if((*traversal_37).instanced_0)
    {
        vertices_6 = occlude_to_world(vertices_5, occlude_transform_address((*traversal_37).scene_2, (*traversal_37).instance_2), (*traversal_37).axes_1, zero_21);
    }
    else
    {
        vertices_6 = vertices_5;
    }
    var quad_4 : OccludeQuad = occlude_project_quad((*traversal_37).shear_2, vertices_6, record_8);
    (*traversal_37).quad_count_0 = (*traversal_37).quad_count_0 + u32(1);
    var first_areas_1 : vec3<f32> = occlude_areas((*traversal_37).shear_2, quad_4.first_0, quad_4.b_2, quad_4.c_1);
    var second_areas_1 : vec3<f32> = occlude_areas((*traversal_37).shear_2, quad_4.second_0, quad_4.b_2, quad_4.c_1);
    var first_4 : bool = (bit_2 < u32(16)) & (!occlude_outside(first_areas_1));
    var second_3 : bool = !occlude_outside(second_areas_1);
    var _S171 : u32;
    if(first_4 & second_3)
    {
        _S171 = u32(65537);
    }
    else
    {
        _S171 = u32(1);
    }
    occlude_compact_bvh_toggle_leaves(&((*traversal_37)), (_S171 << (bit_2)));
    if(first_4 | second_3)
    {
        var _S172 : vec3<f32>;
        if(first_4)
        {
            _S172 = first_areas_1;
        }
        else
        {
            _S172 = second_areas_1;
        }
        occlude_visit_triangle(&((*traversal_37)), quad_4, first_4, _S172, policy_16);
    }
    return;
}

fn occlude_compact_bvh_leave_instance( traversal_38 : ptr<function, OccludeTraversal>)
{
    (*traversal_38).siblings_1 = (*traversal_38).top_level_0.siblings_0;
    (*traversal_38).nearest_1 = (*traversal_38).top_level_0.nearest_0;
    (*traversal_38).earlier_1.link_0 = (*traversal_38).top_level_0.earlier_0;
    (*traversal_38).earlier_1.waiting_0 = (((*traversal_38).top_level_0.earlier_0) & (u32(15)));
    (*traversal_38).later_1.link_0 = (*traversal_38).top_level_0.later_0;
    (*traversal_38).later_1.waiting_0 = (((*traversal_38).top_level_0.later_0) & (u32(15)));
    (*traversal_38).slabs_1.rate_0 = (*traversal_38).top_level_0.rate_1;
    (*traversal_38).slabs_1.start_0 = (*traversal_38).top_level_0.start_1;
    (*traversal_38).slabs_1.margin_0 = vec3<f32>(0.0f);
    (*traversal_38).base_2 = (*traversal_38).scene_2;
    (*traversal_38).instance_2 = u32(4294967295);
    return;
}

fn occlude_compact_bvh_iterate( stack : ptr<function, array<u32, i32(24)>>,  traversal_39 : ptr<function, OccludeTraversal>,  policy_17 : u32,  incoherent_1 : bool)
{
    if((occlude_in_top_level((*traversal_39))) & (occlude_any_leaf((*traversal_39))))
    {
        occlude_compact_bvh_enter_instance(stack, &((*traversal_39)));
    }
    occlude_compact_bvh_try_node(stack, &((*traversal_39)), policy_17, true);
    occlude_compact_bvh_try_node(stack, &((*traversal_39)), policy_17, false);
    if(incoherent_1)
    {
        occlude_compact_bvh_try_node(stack, &((*traversal_39)), policy_17, true);
    }
    if(((occlude_oriented_bit((*traversal_39))) != u32(0)) & (((*traversal_39).earlier_1.waiting_0) == u32(0)))
    {
        var leaves_18 : OccludeLeaves = occlude_compact_bvh_visit_node_1(stack, &((*traversal_39)), policy_17, true, true);
        (*traversal_39).earlier_1 = leaves_18;
    }
    if((!occlude_in_top_level((*traversal_39))) & (occlude_any_leaf((*traversal_39))))
    {
        occlude_compact_bvh_visit_quad(&((*traversal_39)), policy_17);
    }
    if((((*traversal_39).instanced_0) & (!occlude_in_top_level((*traversal_39)))) & (!occlude_has_work((*traversal_39))))
    {
        occlude_compact_bvh_leave_instance(&((*traversal_39)));
    }
    (*traversal_39).iterations_left_0 = (*traversal_39).iterations_left_0 - u32(1);
    return;
}

fn occlude_compact_bvh_finish( stack : ptr<function, array<u32, i32(24)>>,  traversal_40 : ptr<function, OccludeTraversal>,  policy_18 : u32)
{
    for(;;)
    {
        if((((*traversal_40).iterations_left_0) != u32(0)) & (occlude_has_work((*traversal_40))))
        {
        }
        else
        {
            break;
        }
        occlude_compact_bvh_iterate(stack, &((*traversal_40)), policy_18, false);
    }
    return;
}

fn occlude_compact_bvh_traverse( base_12 : u32,  ray_18 : OccludeRay,  mask_5 : u32,  policy_19 : u32) -> OccludeTraversal
{
    var entries : array<u32, i32(24)>;
    let stack = &entries;
    var _S173 : OccludeTraversal = occlude_compact_bvh_begin(stack, base_12, ray_18, mask_5, policy_19, u32(0));
    var traversal_41 : OccludeTraversal = _S173;
    occlude_compact_bvh_finish(stack, &(traversal_41), policy_19);
    return traversal_41;
}

fn occlude_exact_bvh_set_ray( traversal_42 : ptr<function, OccludeTraversal>,  ray_19 : OccludeRay,  far_origin_5 : bool,  has_tmin_3 : bool,  largest_4 : f32,  zero_22 : u32)
{
    var shear_16 : OccludeShear = occlude_shear(ray_19, far_origin_5, zero_22);
    var _S174 : f32;
    if(has_tmin_3)
    {
        _S174 = shear_16.near_0;
    }
    else
    {
        _S174 = 0.0f;
    }
    shear_16.near_0 = _S174;
    (*traversal_42).shear_2 = shear_16;
    (*traversal_42).slabs_1 = occlude_slabs(ray_19, shear_16, far_origin_5, has_tmin_3, largest_4);
    return;
}

fn occlude_exact_bvh_push_root( stack : ptr<function, array<u32, i32(24)>>,  traversal_43 : ptr<function, OccludeTraversal>,  base_13 : u32,  stack_base_6 : u32)
{
    (*stack)[stack_base_6] = u32(0);
    (*traversal_43).stack_top_0 = stack_base_6 + u32(1);
    (*traversal_43).base_2 = base_13;
    (*traversal_43).siblings_1 = u32(65);
    (*traversal_43).nearest_1 = u32(0);
    return;
}

fn occlude_exact_bvh_push_root_1( stack : ptr<function, array<u32, i32(24)>>,  traversal_44 : ptr<function, OccludeTraversal>,  base_14 : u32,  stack_base_7 : u32)
{
    (*stack)[stack_base_7] = u32(0);
    (*traversal_44).stack_top_0 = stack_base_7 + u32(1);
    (*traversal_44).base_2 = base_14;
    (*traversal_44).siblings_1 = u32(65);
    (*traversal_44).nearest_1 = u32(0);
    return;
}

fn occlude_exact_bvh_first_slot( siblings_5 : u32) -> u32
{
    return occlude_firstbithigh((siblings_5 & (u32(15))));
}

fn occlude_exact_bvh_nearest_slot( children_6 : u32,  leave_8 : vec4<f32>) -> u32
{
    var keys_2 : vec4<u32> = (bitcast<vec4<u32>>((leave_8))) * vec4<u32>(u32(4)) + vec4<u32>(u32(0), u32(1), u32(2), u32(3));
    var x_8 : u32;
    if(((children_6 & (u32(1)))) != u32(0))
    {
        x_8 = keys_2.x;
    }
    else
    {
        x_8 = u32(4294967295);
    }
    var y_7 : u32;
    if(((children_6 & (u32(2)))) != u32(0))
    {
        y_7 = keys_2.y;
    }
    else
    {
        y_7 = u32(4294967295);
    }
    var z_7 : u32;
    if(((children_6 & (u32(4)))) != u32(0))
    {
        z_7 = keys_2.z;
    }
    else
    {
        z_7 = u32(4294967295);
    }
    var w_2 : u32;
    if(((children_6 & (u32(8)))) != u32(0))
    {
        w_2 = keys_2.w;
    }
    else
    {
        w_2 = u32(4294967295);
    }
    return ((min(min(min(x_8, y_7), z_7), w_2)) & (u32(3)));
}

fn occlude_exact_bvh_visit_node( stack : ptr<function, array<u32, i32(24)>>,  traversal_45 : ptr<function, OccludeTraversal>,  policy_20 : u32,  widened_6 : bool,  oriented_4 : bool) -> OccludeLeaves
{
    var shortens_4 : bool = ((policy_20 & (u32(3)))) == u32(1);
    var compact_9 : bool = (*traversal_45).compact_0;
    var slot_6 : u32;
    if(shortens_4)
    {
        slot_6 = (*traversal_45).nearest_1;
    }
    else
    {
        slot_6 = occlude_exact_bvh_first_slot((*traversal_45).siblings_1);
    }
    var rest_4 : u32 = (((*traversal_45).siblings_1) ^ (((u32(1) << (slot_6)))));
    var _S175 : u32;
    if(oriented_4)
    {
        _S175 = u32(7);
    }
    else
    {
        _S175 = u32(4);
    }
    var node_5 : u32 = (*traversal_45).base_2 + (((((((*traversal_45).siblings_1) & (u32(4294967280)))) + ((_S175 << (u32(4)))) * slot_6) >> (u32(4))));
    var last_7 : vec4<u32> = occlude_load(node_5 + u32(3));
    var _S176 : OccludeSlabs = (*traversal_45).slabs_1;
    var slabs_12 : OccludeSlabs;
    if(oriented_4)
    {
        slabs_12 = occlude_oriented_slabs((*traversal_45).shear_2, (*traversal_45).axes_1, node_5, (bitcast<f32>((last_7.y))));
    }
    else
    {
        slabs_12 = _S176;
    }
    var leave_9 : vec4<f32>;
    var _S177 : vec4<u32> = occlude_load(node_5);
    var _S178 : vec4<u32> = occlude_load(node_5 + u32(1));
    var _S179 : vec4<u32> = occlude_load(node_5 + u32(2));
    var _S180 : vec3<f32>;
    if(oriented_4)
    {
        _S180 = slabs_12.start_0;
    }
    else
    {
        _S180 = fma((bitcast<vec3<f32>>((last_7.xyz))), slabs_12.rate_0, slabs_12.start_0);
    }
    var hits_4 : u32 = occlude_intersect_boxes(slabs_12, _S177, _S178, _S179, _S180, widened_6, shortens_4 & (!oriented_4), (*traversal_45).latest_0, &(leave_9));
    (*traversal_45).node_count_0 = (*traversal_45).node_count_0 + u32(1);
    var leaves_19 : OccludeLeaves;
    var _S181 : u32 = last_7.w;
    leaves_19.link_0 = _S181;
    if(compact_9)
    {
        slot_6 = ((last_7.x) & (u32(4095)));
    }
    else
    {
        slot_6 = last_7.x;
    }
    leaves_19.present_0 = slot_6;
    if(compact_9)
    {
        slot_6 = hits_4 * u32(273);
    }
    else
    {
        slot_6 = hits_4;
    }
    leaves_19.waiting_0 = (slot_6 & ((leaves_19.present_0)));
    var children_7 : u32 = (_S181 & (((hits_4 | (u32(4294967280))))));
    var descend_4 : bool = occlude_any_slot(children_7);
    if(occlude_any_slot(rest_4))
    {
        var _S182 : u32 = (*traversal_45).stack_top_0;
        (*traversal_45).stack_top_0 = (*traversal_45).stack_top_0 + u32(1);
        (*stack)[_S182] = rest_4;
    }
    (*traversal_45).siblings_1 = children_7;
    if(!descend_4)
    {
        var _S183 : u32 = (*traversal_45).stack_top_0 - u32(1);
        (*traversal_45).stack_top_0 = _S183;
        (*traversal_45).siblings_1 = (*stack)[_S183];
    }
    if(shortens_4)
    {
        var nearest_7 : u32 = occlude_exact_bvh_nearest_slot(children_7, leave_9);
        if(descend_4)
        {
            slot_6 = nearest_7;
        }
        else
        {
            slot_6 = occlude_exact_bvh_first_slot((*traversal_45).siblings_1);
        }
        (*traversal_45).nearest_1 = slot_6;
    }
    return leaves_19;
}

fn occlude_exact_bvh_visit_node_1( stack : ptr<function, array<u32, i32(24)>>,  traversal_46 : ptr<function, OccludeTraversal>,  policy_21 : u32,  widened_7 : bool,  oriented_5 : bool) -> OccludeLeaves
{
    var shortens_5 : bool = ((policy_21 & (u32(3)))) == u32(1);
    var compact_10 : bool = (*traversal_46).compact_0;
    var slot_7 : u32;
    if(shortens_5)
    {
        slot_7 = (*traversal_46).nearest_1;
    }
    else
    {
        slot_7 = occlude_exact_bvh_first_slot((*traversal_46).siblings_1);
    }
    var rest_5 : u32 = (((*traversal_46).siblings_1) ^ (((u32(1) << (slot_7)))));
    var _S184 : u32;
    if(oriented_5)
    {
        _S184 = u32(7);
    }
    else
    {
        _S184 = u32(4);
    }
    var node_6 : u32 = (*traversal_46).base_2 + (((((((*traversal_46).siblings_1) & (u32(4294967280)))) + ((_S184 << (u32(4)))) * slot_7) >> (u32(4))));
    var last_8 : vec4<u32> = occlude_load(node_6 + u32(3));
    var _S185 : OccludeSlabs = (*traversal_46).slabs_1;
    var slabs_13 : OccludeSlabs;
    if(oriented_5)
    {
        slabs_13 = occlude_oriented_slabs((*traversal_46).shear_2, (*traversal_46).axes_1, node_6, (bitcast<f32>((last_8.y))));
    }
    else
    {
        slabs_13 = _S185;
    }
    var leave_10 : vec4<f32>;
    var _S186 : vec4<u32> = occlude_load(node_6);
    var _S187 : vec4<u32> = occlude_load(node_6 + u32(1));
    var _S188 : vec4<u32> = occlude_load(node_6 + u32(2));
    var _S189 : vec3<f32>;
    if(oriented_5)
    {
        _S189 = slabs_13.start_0;
    }
    else
    {
        _S189 = fma((bitcast<vec3<f32>>((last_8.xyz))), slabs_13.rate_0, slabs_13.start_0);
    }
    var hits_5 : u32 = occlude_intersect_boxes(slabs_13, _S186, _S187, _S188, _S189, widened_7, shortens_5 & (!oriented_5), (*traversal_46).latest_0, &(leave_10));
    (*traversal_46).node_count_0 = (*traversal_46).node_count_0 + u32(1);
    var leaves_20 : OccludeLeaves;
    var _S190 : u32 = last_8.w;
    leaves_20.link_0 = _S190;
    if(compact_10)
    {
        slot_7 = ((last_8.x) & (u32(4095)));
    }
    else
    {
        slot_7 = last_8.x;
    }
    leaves_20.present_0 = slot_7;
    if(compact_10)
    {
        slot_7 = hits_5 * u32(273);
    }
    else
    {
        slot_7 = hits_5;
    }
    leaves_20.waiting_0 = (slot_7 & ((leaves_20.present_0)));
    var children_8 : u32 = (_S190 & (((hits_5 | (u32(4294967280))))));
    var descend_5 : bool = occlude_any_slot(children_8);
    if(occlude_any_slot(rest_5))
    {
        var _S191 : u32 = (*traversal_46).stack_top_0;
        (*traversal_46).stack_top_0 = (*traversal_46).stack_top_0 + u32(1);
        (*stack)[_S191] = rest_5;
    }
    (*traversal_46).siblings_1 = children_8;
    if(!descend_5)
    {
        var _S192 : u32 = (*traversal_46).stack_top_0 - u32(1);
        (*traversal_46).stack_top_0 = _S192;
        (*traversal_46).siblings_1 = (*stack)[_S192];
    }
    if(shortens_5)
    {
        var nearest_8 : u32 = occlude_exact_bvh_nearest_slot(children_8, leave_10);
        if(descend_5)
        {
            slot_7 = nearest_8;
        }
        else
        {
            slot_7 = occlude_exact_bvh_first_slot((*traversal_46).siblings_1);
        }
        (*traversal_46).nearest_1 = slot_7;
    }
    return leaves_20;
}

fn occlude_exact_bvh_descend_top_level( stack : ptr<function, array<u32, i32(24)>>,  traversal_47 : ptr<function, OccludeTraversal>,  policy_22 : u32)
{
    var nodes_2 : u32 = u32(0);
    for(;;)
    {
        if(((nodes_2 < u32(12)) & (occlude_any_slot((*traversal_47).siblings_1))) & (((*traversal_47).later_1.waiting_0) == u32(0)))
        {
        }
        else
        {
            break;
        }
        var leaves_21 : OccludeLeaves = occlude_exact_bvh_visit_node_1(stack, &((*traversal_47)), policy_22, false, false);
        (*traversal_47).later_1 = leaves_21;
        nodes_2 = nodes_2 + u32(1);
    }
    return;
}

fn occlude_exact_bvh_begin( stack : ptr<function, array<u32, i32(24)>>,  base_15 : u32,  ray_20 : OccludeRay,  mask_6 : u32,  policy_23 : u32,  stack_base_8 : u32) -> OccludeTraversal
{
    var header_3 : vec4<u32> = occlude_load(base_15);
    var _S193 : vec3<f32> = vec3<f32>(0.0f);
    var _S194 : OccludeShear = OccludeShear( u32(0), 0.0f, _S193, vec2<f32>(0.0f), 0.0f, 0.0f, u32(0) );
    var _S195 : vec3<u32> = vec3<u32>(u32(0));
    var _S196 : OccludeSlabs = OccludeSlabs( _S193, _S193, _S193, 0.0f, 0.0f, 0.0f );
    var _S197 : OccludeLeaves = OccludeLeaves( u32(0), u32(0), u32(0) );
    var _S198 : OccludeSuspended = OccludeSuspended( _S193, _S193, u32(0), u32(0), u32(0), u32(0) );
    var traversal_48 : OccludeTraversal;
    traversal_48.scene_2 = u32(0);
    traversal_48.base_2 = u32(0);
    traversal_48.compact_0 = false;
    traversal_48.instanced_0 = false;
    traversal_48.iterations_left_0 = u32(0);
    traversal_48.shear_2 = _S194;
    traversal_48.axes_1 = _S195;
    traversal_48.slabs_1 = _S196;
    traversal_48.mask_0 = u32(0);
    traversal_48.siblings_1 = u32(0);
    traversal_48.stack_top_0 = u32(0);
    traversal_48.earlier_1 = _S197;
    traversal_48.later_1 = _S197;
    traversal_48.instance_2 = u32(0);
    traversal_48.top_level_0 = _S198;
    traversal_48.crossings_0 = u32(0);
    traversal_48.has_closest_0 = false;
    traversal_48.speed_4 = u32(0);
    traversal_48.nearest_1 = u32(0);
    traversal_48.latest_0 = 0.0f;
    traversal_48.hit_instance_0 = u32(0);
    traversal_48.hit_mesh_0 = u32(0);
    traversal_48.hit_record_0 = u32(0);
    traversal_48.id_entry_0 = u32(0);
    traversal_48.weights_0 = _S193;
    traversal_48.node_count_0 = u32(0);
    traversal_48.quad_count_0 = u32(0);
    traversal_48.scene_2 = base_15;
    traversal_48.compact_0 = false;
    traversal_48.instanced_0 = false;
    traversal_48.instance_2 = u32(0);
    traversal_48.mask_0 = mask_6;
    var _S199 : u32 = header_3.x;
    var _S200 : u32;
    if(false)
    {
        _S200 = u32(213975050);
    }
    else
    {
        if(traversal_48.compact_0)
        {
            _S200 = u32(213975049);
        }
        else
        {
            _S200 = u32(213975048);
        }
    }
    if((_S199 == _S200) & ((!occlude_needs_ids(policy_23)) | ((header_3.w) != u32(0))))
    {
        _S200 = header_3.y;
    }
    else
    {
        _S200 = u32(0);
    }
    traversal_48.iterations_left_0 = _S200;
    if((((policy_23 & (u32(8)))) != u32(0)) & ((occlude_load(base_15 + u32(1) + u32(1)).w) != u32(0)))
    {
        traversal_48.iterations_left_0 = u32(0);
    }
    var _S201 : u32 = header_3.z;
    var zero_23 : u32 = (_S201 >> (u32(31)));
    var _S202 : OccludeRay = occlude_pinned(ray_20, zero_23);
    var _S203 : bool = occlude_far_origin(_S202);
    if((_S203 | (occlude_needs_rescaling(_S202))) | ((bitcast<i32>((_S202.tmin))) > i32(0)))
    {
        occlude_exact_bvh_set_ray(&(traversal_48), occlude_rescaled(_S202), _S203, true, (bitcast<f32>((_S201))), zero_23);
    }
    else
    {
        occlude_exact_bvh_set_ray(&(traversal_48), _S202, false, false, (bitcast<f32>((_S201))), zero_23);
    }
    traversal_48.axes_1 = occlude_permutation(traversal_48.shear_2.axis_1);
    traversal_48.top_level_0.rate_1 = traversal_48.slabs_1.rate_0;
    traversal_48.top_level_0.start_1 = traversal_48.slabs_1.start_0;
    traversal_48.latest_0 = 1.0f;
    traversal_48.speed_4 = occlude_largest_bits(_S202.direction);
    occlude_exact_bvh_push_root(stack, &(traversal_48), base_15, stack_base_8);
    var leaves_22 : OccludeLeaves = occlude_exact_bvh_visit_node(stack, &(traversal_48), policy_23, false, false);
    traversal_48.later_1 = leaves_22;
    if((!occlude_traceable(_S202)) | (mask_6 == u32(0)))
    {
        occlude_stop(&(traversal_48), false);
    }
    if((traversal_48.instanced_0) & ((traversal_48.iterations_left_0) != u32(0)))
    {
        occlude_exact_bvh_descend_top_level(stack, &(traversal_48), policy_23);
    }
    return traversal_48;
}

fn occlude_exact_bvh_next_leaves( traversal_49 : OccludeTraversal) -> OccludeLeaves
{
    var leaves_23 : OccludeLeaves;
    if((traversal_49.earlier_1.waiting_0) != u32(0))
    {
        leaves_23 = traversal_49.earlier_1;
    }
    else
    {
        leaves_23 = traversal_49.later_1;
    }
    return leaves_23;
}

fn occlude_exact_bvh_toggle_leaves( traversal_50 : ptr<function, OccludeTraversal>,  bits_4 : u32)
{
    if(((*traversal_50).earlier_1.waiting_0) != u32(0))
    {
        (*traversal_50).earlier_1.waiting_0 = (((*traversal_50).earlier_1.waiting_0) ^ (bits_4));
    }
    else
    {
        (*traversal_50).later_1.waiting_0 = (((*traversal_50).later_1.waiting_0) ^ (bits_4));
    }
    return;
}

fn occlude_exact_bvh_enter_instance( stack : ptr<function, array<u32, i32(24)>>,  traversal_51 : ptr<function, OccludeTraversal>)
{
    var leaves_24 : OccludeLeaves = occlude_exact_bvh_next_leaves((*traversal_51));
    var slot_8 : u32 = occlude_firstbithigh(leaves_24.waiting_0);
    occlude_exact_bvh_toggle_leaves(&((*traversal_51)), (u32(1) << (slot_8)));
    var leaf_3 : u32 = (*traversal_51).scene_2 + (((leaves_24.link_0) >> (u32(4)))) - u32(4) * (u32(4) - slot_8);
    var last_9 : vec4<u32> = occlude_load(leaf_3 + u32(3));
    (*traversal_51).top_level_0.siblings_0 = (*traversal_51).siblings_1;
    (*traversal_51).top_level_0.nearest_0 = (*traversal_51).nearest_1;
    (*traversal_51).top_level_0.earlier_0 = (((((*traversal_51).earlier_1.link_0) & (u32(4294967280)))) | (((*traversal_51).earlier_1.waiting_0)));
    (*traversal_51).top_level_0.later_0 = (((((*traversal_51).later_1.link_0) & (u32(4294967280)))) | (((*traversal_51).later_1.waiting_0)));
    (*traversal_51).earlier_1.waiting_0 = u32(0);
    (*traversal_51).later_1.waiting_0 = u32(0);
    (*traversal_51).instance_2 = last_9.z;
    var _S204 : u32 = last_9.w;
    var _S205 : OccludeSlabs = (*traversal_51).slabs_1;
    occlude_to_object_space(&(_S205), (*traversal_51).shear_2, (*traversal_51).axes_1, leaf_3, _S204);
    (*traversal_51).slabs_1 = _S205;
    occlude_exact_bvh_push_root_1(stack, &((*traversal_51)), (*traversal_51).scene_2 + last_9.x, (*traversal_51).stack_top_0);
    if((((last_9.y) & (((*traversal_51).mask_0)))) == u32(0))
    {
        (*traversal_51).siblings_1 = u32(0);
        (*traversal_51).stack_top_0 = (*traversal_51).stack_top_0 - u32(1);
    }
    return;
}

fn occlude_exact_bvh_try_node( stack : ptr<function, array<u32, i32(24)>>,  traversal_52 : ptr<function, OccludeTraversal>,  policy_24 : u32,  earlier_5 : bool)
{
    var waiting_3 : u32;
    if(earlier_5)
    {
        waiting_3 = (*traversal_52).earlier_1.waiting_0;
    }
    else
    {
        waiting_3 = (*traversal_52).later_1.waiting_0;
    }
    if((occlude_any_slot((*traversal_52).siblings_1)) & ((((occlude_oriented_bit((*traversal_52))) | (waiting_3))) == u32(0)))
    {
        var leaves_25 : OccludeLeaves = occlude_exact_bvh_visit_node_1(stack, &((*traversal_52)), policy_24, false, false);
        if(earlier_5)
        {
            (*traversal_52).earlier_1 = leaves_25;
        }
        else
        {
            (*traversal_52).later_1 = leaves_25;
        }
    }
    return;
}

fn occlude_exact_bvh_visit_quad( traversal_53 : ptr<function, OccludeTraversal>,  policy_25 : u32)
{
    var leaves_26 : OccludeLeaves = occlude_exact_bvh_next_leaves((*traversal_53));
    var bit_3 : u32 = occlude_firstbithigh(leaves_26.waiting_0);
    var zero_24 : u32 = (*traversal_53).shear_2.zero_7;
    var record_9 : OccludeRecord = occlude_record(leaves_26, bit_3 % u32(16), (*traversal_53).compact_0);
    var axes_8 : vec3<u32>;
    if((*traversal_53).instanced_0)
    {
        axes_8 = vec3<u32>(u32(0), u32(1), u32(2));
    }
    else
    {
        axes_8 = (*traversal_53).axes_1;
    }
    var vertices_7 : OccludeVertices = occlude_vertices((*traversal_53).base_2, (*traversal_53).compact_0, record_9, axes_8, zero_24);
    var vertices_8 : OccludeVertices;
    if((*traversal_53).instanced_0)
    {
        vertices_8 = occlude_to_world(vertices_7, occlude_transform_address((*traversal_53).scene_2, (*traversal_53).instance_2), (*traversal_53).axes_1, zero_24);
    }
    else
    {
        vertices_8 = vertices_7;
    }
    var quad_5 : OccludeQuad = occlude_project_quad((*traversal_53).shear_2, vertices_8, record_9);
    (*traversal_53).quad_count_0 = (*traversal_53).quad_count_0 + u32(1);
    var first_areas_2 : vec3<f32> = occlude_areas((*traversal_53).shear_2, quad_5.first_0, quad_5.b_2, quad_5.c_1);
    var second_areas_2 : vec3<f32> = occlude_areas((*traversal_53).shear_2, quad_5.second_0, quad_5.b_2, quad_5.c_1);
    var first_5 : bool = (bit_3 < u32(16)) & (!occlude_outside(first_areas_2));
    var second_4 : bool = !occlude_outside(second_areas_2);
    var _S206 : u32;
    if(first_5 & second_4)
    {
        _S206 = u32(65537);
    }
    else
    {
        _S206 = u32(1);
    }
    occlude_exact_bvh_toggle_leaves(&((*traversal_53)), (_S206 << (bit_3)));
    if(first_5 | second_4)
    {
        var _S207 : vec3<f32>;
        if(first_5)
        {
            _S207 = first_areas_2;
        }
        else
        {
            _S207 = second_areas_2;
        }
        occlude_visit_triangle(&((*traversal_53)), quad_5, first_5, _S207, policy_25);
    }
    return;
}

fn occlude_exact_bvh_leave_instance( traversal_54 : ptr<function, OccludeTraversal>)
{
    (*traversal_54).siblings_1 = (*traversal_54).top_level_0.siblings_0;
    (*traversal_54).nearest_1 = (*traversal_54).top_level_0.nearest_0;
    (*traversal_54).earlier_1.link_0 = (*traversal_54).top_level_0.earlier_0;
    (*traversal_54).earlier_1.waiting_0 = (((*traversal_54).top_level_0.earlier_0) & (u32(15)));
    (*traversal_54).later_1.link_0 = (*traversal_54).top_level_0.later_0;
    (*traversal_54).later_1.waiting_0 = (((*traversal_54).top_level_0.later_0) & (u32(15)));
    (*traversal_54).slabs_1.rate_0 = (*traversal_54).top_level_0.rate_1;
    (*traversal_54).slabs_1.start_0 = (*traversal_54).top_level_0.start_1;
    (*traversal_54).slabs_1.margin_0 = vec3<f32>(0.0f);
    (*traversal_54).base_2 = (*traversal_54).scene_2;
    (*traversal_54).instance_2 = u32(4294967295);
    return;
}

fn occlude_exact_bvh_iterate( stack : ptr<function, array<u32, i32(24)>>,  traversal_55 : ptr<function, OccludeTraversal>,  policy_26 : u32,  incoherent_2 : bool)
{
    if((occlude_in_top_level((*traversal_55))) & (occlude_any_leaf((*traversal_55))))
    {
        occlude_exact_bvh_enter_instance(stack, &((*traversal_55)));
    }
    occlude_exact_bvh_try_node(stack, &((*traversal_55)), policy_26, true);
    occlude_exact_bvh_try_node(stack, &((*traversal_55)), policy_26, false);
    if(incoherent_2)
    {
        occlude_exact_bvh_try_node(stack, &((*traversal_55)), policy_26, true);
    }
    if(((occlude_oriented_bit((*traversal_55))) != u32(0)) & (((*traversal_55).earlier_1.waiting_0) == u32(0)))
    {
        var leaves_27 : OccludeLeaves = occlude_exact_bvh_visit_node_1(stack, &((*traversal_55)), policy_26, true, true);
        (*traversal_55).earlier_1 = leaves_27;
    }
    if((!occlude_in_top_level((*traversal_55))) & (occlude_any_leaf((*traversal_55))))
    {
        occlude_exact_bvh_visit_quad(&((*traversal_55)), policy_26);
    }
    if((((*traversal_55).instanced_0) & (!occlude_in_top_level((*traversal_55)))) & (!occlude_has_work((*traversal_55))))
    {
        occlude_exact_bvh_leave_instance(&((*traversal_55)));
    }
    (*traversal_55).iterations_left_0 = (*traversal_55).iterations_left_0 - u32(1);
    return;
}

fn occlude_exact_bvh_finish( stack : ptr<function, array<u32, i32(24)>>,  traversal_56 : ptr<function, OccludeTraversal>,  policy_27 : u32)
{
    for(;;)
    {
        if((((*traversal_56).iterations_left_0) != u32(0)) & (occlude_has_work((*traversal_56))))
        {
        }
        else
        {
            break;
        }
        occlude_exact_bvh_iterate(stack, &((*traversal_56)), policy_27, false);
    }
    return;
}

fn occlude_exact_bvh_traverse( base_16 : u32,  ray_21 : OccludeRay,  mask_7 : u32,  policy_28 : u32) -> OccludeTraversal
{
    var entries : array<u32, i32(24)>;
    let stack = &entries;
    var _S208 : OccludeTraversal = occlude_exact_bvh_begin(stack, base_16, ray_21, mask_7, policy_28, u32(0));
    var traversal_57 : OccludeTraversal = _S208;
    occlude_exact_bvh_finish(stack, &(traversal_57), policy_28);
    return traversal_57;
}

fn occlude_traverse( base_17 : u32,  ray_22 : OccludeRay,  mask_8 : u32,  policy_29 : u32) -> OccludeTraversal
{
    var tag_0 : u32;
    if(OCCLUDE_TAG == u32(0))
    {
        tag_0 = occlude_load(base_17).x;
    }
    else
    {
        tag_0 = OCCLUDE_TAG;
    }
    if(tag_0 == u32(213975050))
    {
        var _S209 : OccludeTraversal = occlude_instanced_bvh_traverse(base_17, ray_22, mask_8, policy_29);
        return _S209;
    }
    if(tag_0 == u32(213975049))
    {
        var _S210 : OccludeTraversal = occlude_compact_bvh_traverse(base_17, ray_22, mask_8, policy_29);
        return _S210;
    }
    var _S211 : OccludeTraversal = occlude_exact_bvh_traverse(base_17, ray_22, mask_8, policy_29);
    return _S211;
}

fn occlude_has_hit( traversal_58 : OccludeTraversal) -> bool
{
    return (traversal_58.has_closest_0) | ((traversal_58.siblings_1) == u32(32));
}

fn occlude_exact_bvh_answer( traversal_59 : OccludeTraversal) -> u32
{
    var _S212 : u32;
    if(((traversal_59.iterations_left_0) != u32(0)) & (!occlude_has_work(traversal_59)))
    {
        if(occlude_has_hit(traversal_59))
        {
            _S212 = u32(1);
        }
        else
        {
            _S212 = u32(0);
        }
    }
    else
    {
        _S212 = u32(4294967294);
    }
    return _S212;
}

fn occlude_answer( traversal_60 : OccludeTraversal) -> u32
{
    return occlude_exact_bvh_answer(traversal_60);
}

fn occlude_query_masked( base_18 : u32,  ray_23 : OccludeRay,  mask_9 : u32) -> u32
{
    var _S213 : OccludeTraversal = occlude_traverse(base_18, ray_23, mask_9, u32(0));
    return occlude_answer(_S213);
}

fn occlude_occluded_masked( base_19 : u32,  ray_24 : OccludeRay,  mask_10 : u32) -> bool
{
    var _S214 : u32 = occlude_query_masked(base_19, ray_24, mask_10);
    return _S214 != u32(0);
}

fn occlude_query_between_masked( base_20 : u32,  ray_25 : OccludeRay,  mask_11 : u32) -> u32
{
    var _S215 : OccludeTraversal = occlude_traverse(base_20, ray_25, mask_11, u32(4));
    return occlude_answer(_S215);
}

fn occlude_visible_masked( base_21 : u32,  a_9 : vec3<f32>,  b_8 : vec3<f32>,  mask_12 : u32) -> bool
{
    var _S216 : u32 = occlude_query_between_masked(base_21, OccludeRay_new(a_9, 0.0f, b_8 - a_9, 1.0f), mask_12);
    return _S216 == u32(0);
}

fn occlude_crossings( traversal_61 : OccludeTraversal) -> u32
{
    var _S217 : u32;
    if((occlude_answer(traversal_61)) == u32(4294967294))
    {
        _S217 = u32(4294967294);
    }
    else
    {
        _S217 = traversal_61.crossings_0;
    }
    return _S217;
}

fn occlude_count_masked( base_22 : u32,  ray_26 : OccludeRay,  mask_13 : u32) -> u32
{
    var _S218 : OccludeTraversal = occlude_traverse(base_22, ray_26, mask_13, u32(2));
    return occlude_crossings(_S218);
}

fn occlude_ray_above( position_2 : vec3<f32>) -> OccludeRay
{
    return OccludeRay_new(position_2, 0.0f, vec3<f32>(0.0f, 0.0f, 1.0f), occlude_pow2(i32(127)));
}

fn occlude_parity( traversal_62 : OccludeTraversal) -> u32
{
    var crossings_1 : u32 = occlude_crossings(traversal_62);
    var _S219 : u32;
    if(crossings_1 == u32(4294967294))
    {
        _S219 = crossings_1;
    }
    else
    {
        _S219 = (crossings_1 & (u32(1)));
    }
    return _S219;
}

fn occlude_contains_masked( base_23 : u32,  position_3 : vec3<f32>,  mask_14 : u32) -> u32
{
    var _S220 : OccludeTraversal = occlude_traverse(base_23, occlude_ray_above(position_3), mask_14, u32(10));
    return occlude_parity(_S220);
}

fn occlude_hit_t( traversal_63 : OccludeTraversal) -> f32
{
    var normalizer_0 : f32 = occlude_normalizer(traversal_63.speed_4);
    var scale_4 : f32 = abs(traversal_63.shear_2.scale_0);
    var steps_0 : f32 = (bitcast<f32>((((bitcast<u32>((traversal_63.shear_2.far_0 / (bitcast<f32>((((bitcast<u32>(((bitcast<f32>((traversal_63.speed_4))) * normalizer_0))) ^ ((traversal_63.shear_2.zero_7))))))))) ^ ((traversal_63.shear_2.zero_7))))));
    var t_0 : f32;
    if(normalizer_0 < 1.0f)
    {
        t_0 = steps_0 * (bitcast<f32>((((bitcast<u32>((normalizer_0 / scale_4))) ^ ((traversal_63.shear_2.zero_7))))));
    }
    else
    {
        t_0 = (bitcast<f32>((((bitcast<u32>((steps_0 * normalizer_0))) ^ ((traversal_63.shear_2.zero_7)))))) / scale_4;
    }
    return t_0;
}

struct OccludeHit
{
     t : f32,
     index : u32,
     barycentrics : vec2<f32>,
     instance : u32,
};

fn occlude_closest_hit( traversal_64 : OccludeTraversal) -> OccludeHit
{
    var answer_0 : u32 = occlude_answer(traversal_64);
    var _S221 : vec2<f32> = vec2<f32>(0.0f);
    var hit_3 : OccludeHit;
    hit_3.t = 0.0f;
    hit_3.index = u32(0);
    hit_3.barycentrics = _S221;
    hit_3.instance = u32(0);
    var _S222 : u32;
    if(answer_0 == u32(0))
    {
        _S222 = u32(4294967295);
    }
    else
    {
        _S222 = u32(4294967294);
    }
    hit_3.index = _S222;
    if(answer_0 == u32(1))
    {
        if(traversal_64.instanced_0)
        {
            _S222 = traversal_64.hit_mesh_0;
        }
        else
        {
            _S222 = traversal_64.scene_2;
        }
        var primitive_7 : OccludePrimitive = occlude_primitive(_S222, traversal_64.id_entry_0);
        hit_3.t = occlude_hit_t(traversal_64);
        hit_3.index = occlude_triangle_index(primitive_7);
        hit_3.barycentrics = occlude_barycentrics(primitive_7, traversal_64.weights_0);
        hit_3.instance = traversal_64.hit_instance_0;
    }
    return hit_3;
}

fn occlude_closest_masked( base_24 : u32,  ray_27 : OccludeRay,  mask_15 : u32) -> OccludeHit
{
    var _S223 : OccludeTraversal = occlude_traverse(base_24, ray_27, mask_15, u32(1));
    return occlude_closest_hit(_S223);
}

fn occlude_query( base_18 : u32,  ray_23 : OccludeRay) -> u32
{
    return occlude_query_masked(base_18, ray_23, OCCLUDE_ALL_INSTANCES);
}

fn occlude_occluded( base_19 : u32,  ray_24 : OccludeRay) -> bool
{
    return occlude_occluded_masked(base_19, ray_24, OCCLUDE_ALL_INSTANCES);
}

fn occlude_query_between( base_20 : u32,  ray_25 : OccludeRay) -> u32
{
    return occlude_query_between_masked(base_20, ray_25, OCCLUDE_ALL_INSTANCES);
}

fn occlude_visible( base_21 : u32,  a_9 : vec3<f32>,  b_8 : vec3<f32>) -> bool
{
    return occlude_visible_masked(base_21, a_9, b_8, OCCLUDE_ALL_INSTANCES);
}

fn occlude_count( base_22 : u32,  ray_26 : OccludeRay) -> u32
{
    return occlude_count_masked(base_22, ray_26, OCCLUDE_ALL_INSTANCES);
}

fn occlude_contains( base_23 : u32,  position_3 : vec3<f32>) -> u32
{
    return occlude_contains_masked(base_23, position_3, OCCLUDE_ALL_INSTANCES);
}

fn occlude_closest( base_24 : u32,  ray_27 : OccludeRay) -> OccludeHit
{
    return occlude_closest_masked(base_24, ray_27, OCCLUDE_ALL_INSTANCES);
}
