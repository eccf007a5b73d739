// Finding an element of a strided array with three axes.
#ifndef OCCLUDE_ARRAYS_STRIDES_HLSLI
#define OCCLUDE_ARRAYS_STRIDES_HLSLI

// The place on each axis of the element that comes `index`th in row-major order.
uint3 unravel(uint index, uint middle_size, uint inner_size) {
    uint3 place = uint3(0u, 0u, index);
    // Most arrays have one axis, and need no division.
    [branch] if (index >= inner_size) {
        uint row = index / inner_size;
        place = uint3(row / middle_size, row % middle_size, index % inner_size);
    }
    return place;
}

// `strides` is the step along each axis, and then the first element. A negative step wraps around.
uint element_at(uint4 strides, uint3 place) {
    return strides.w + strides.x * place.x + strides.y * place.y + strides.z * place.z;
}

#endif
