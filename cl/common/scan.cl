/* The exclusive prefix sum of hepcl_pass_scan, in place. A group takes a tile of `tile` quads. */

INLINE uint quad_sum(uint4 quad)
{
    return quad.x + quad.y + quad.z + quad.w;
}

KERNEL scan_sum_tiles(global const uint4 *restrict quads, uint first, uint count, uint tile,
                      global uint *restrict sums)
{
    local group_space space;
    const uint begin = (uint)get_group_id(0) * tile;
    uint4 own = 0;
    FOR_EACH_IN_GROUP (i, min(tile, count - begin)) own += quads[first + begin + i];
    const uint total = group_sum(quad_sum(own), &space);
    if (ITEM == 0) sums[get_group_id(0)] = total;
}

KERNEL scan_tiles(global uint4 *restrict quads, uint first, uint count, uint tile,
                  global const uint *restrict sums)
{
    local group_space space;
    const uint begin = (uint)get_group_id(0) * tile, length = min(tile, count - begin);
    uint earlier = 0;
    FOR_EACH_IN_GROUP (i, (uint)get_group_id(0)) earlier += sums[i];
    uint carried = group_sum(earlier, &space);
    for (uint base = 0; base < length; base += GROUP) {
        const uint i = base + ITEM;
        const uint4 quad = i < length ? quads[first + begin + i] : (uint4)0;
        uint total;
        const uint start = carried + group_scan(quad_sum(quad), &space, &total);
        if (i < length)
            quads[first + begin + i] =
                start + (uint4)(0, quad.x, quad.x + quad.y, quad.x + quad.y + quad.z);
        carried += total;
    }
}
