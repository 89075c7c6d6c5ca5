/* Turns an ADC code into a charge in fC. */

/* The charge at the centre of the code's bin, and the bin's width. */
INLINE float2 decode(global const hcal_channel *channel, global const adc_bin *bins, bool sipm,
                     uint capacitor, uint code)
{
    const float2 bin = ((global const float2 *)bins)[(sipm ? QIE11_CODES : 0) + code];
    const float2 calibration =
        *(global const float2 *)&channel->adc[code >> (sipm ? 6 : 5)][capacitor];
    return (float2)((bin.x - calibration.x) * calibration.y, bin.y * calibration.y);
}
