/* The parameters of a track, estimated from three of its points. */

/* Returns phi, theta and q/p at the bottom point, for the circle through the three points. The
   points are in mm, and the field is in GeV/(e mm). */
INLINE float3 hepcl_track_parameters(float field, float4 bottom, float4 middle, float4 top)
{
    const float4 a = middle - bottom, b = top - bottom, rest = top - middle;
    const float length_a = sqrt(a.x * a.x + a.y * a.y), length_b = sqrt(b.x * b.x + b.y * b.y);
    const float length_rest = sqrt(rest.x * rest.x + rest.y * rest.y);
    const float cross = a.x * b.y - a.y * b.x, along = rest.x * b.x + rest.y * b.y;
    const float cot_theta = b.z / length_b;
    /* The tangent at the bottom is the chord to the middle, turned back by the angle atan(cross /
       along). */
    const float turn_cos = fabs(along), turn_sin = along < 0.0f ? -cross : cross;
    const float phi = hepcl_atan2(a.y * turn_cos - a.x * turn_sin, a.x * turn_cos + a.y * turn_sin);
    const float qop =
        -2.0f * cross /
        (length_a * length_b * length_rest * field * sqrt(1.0f + cot_theta * cot_theta));
    return (float3)(phi, hepcl_atan2(1.0f, cot_theta), qop + 0.0f);
}
