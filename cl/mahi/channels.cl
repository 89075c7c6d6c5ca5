/* Joins the records, which list the channels in any order, into one hcal_channel each. The host has
   checked that every row needed is there. */

INLINE global uint *channel_word(global hcal_channel *channel, uint word)
{
    return (global uint *)((global uchar *)channel + word * sizeof(uint));
}

/* Notes which row of a record belongs to each channel. The row, from 1, is kept in word `record` of
 * the channel, until mahi_join overwrites it. */
KERNEL mahi_match(global const uchar *table, uint id_column, uint record,
                  global const uchar *lookup, uint bits, global hcal_channel *channels)
{
    const uint row = (uint)get_global_id(0);
    if (row >= hepcl_table_rows(table)) return;
    const uint id = ((global const uint *)hepcl_column_at(table, id_column - 1))[row];
    global const id_slot *slots = hepcl_column_at(lookup, 0);
    const uint channel = slots[id_place(slots, bits, id)].row;
    if (channel) *channel_word(&channels[channel - 1], record) = row + 1;
}

typedef struct record_row {
    global const uchar *table;
    uint4 place;
    uint row;
} record_row;

INLINE uint word_of(record_row from, uint place, uint width, uint index)
{
    /* For a missing column the first is read instead, which has at least one word in each row, and
     * 0 is returned. */
    global const uint *words = hepcl_column_at(from.table, place ? place - 1 : 0);
    const uint word = words[(ulong)from.row * width + index];
    return place ? word : 0;
}

#define WHOLE(from, column) word_of(from, (from).place.s##column, 1, 0)
#define VALUES(from, column, width, index) \
    as_float(word_of(from, (from).place.s##column, width, index))
#define VALUE(from, column) VALUES(from, column, 1, 0)

INLINE record_row row_with_key(record_row from, uint key)
{
    const uint rows = hepcl_table_rows(from.table);
    for (from.row = 0; from.row + 1 < rows && WHOLE(from, 0) != key;) from.row++;
    return from;
}

/* A pedestal in fC. Column 2 of its record says whether it is given in ADC counts. */
INLINE float mean_in_fc(record_row from, global const hcal_channel *channel,
                        global const adc_bin *bins, bool sipm, uint capacitor)
{
    const float mean = VALUES(from, 1, CAPACITORS, capacitor);
    if (!WHOLE(from, 2)) return mean;
    const uint code = min((uint)mean, (uint)(sipm ? QIE11_CODES : QIE8_CODES) - 2);
    const float below = decode(channel, bins, sipm, capacitor, code).x;
    const float above = decode(channel, bins, sipm, capacitor, code + 1).x;
    return fma(mean - (float)code, above - below, below);
}

INLINE float width_in_fc(record_row from, global const hcal_channel *channel,
                         global const adc_bin *bins, bool sipm, uint capacitor)
{
    const float step =
        decode(channel, bins, sipm, capacitor, 1).x - decode(channel, bins, sipm, capacitor, 0).x;
    return VALUES(from, 1, CAPACITORS, capacitor) * (WHOLE(from, 2) ? step : 1.0f);
}

#define TABLE(record) global const uchar *table_##record
#define ROW_AT(record, row)                                                    \
    ((record_row){table_##record,                                              \
                  (uint4)(maps.of[record].place[0], maps.of[record].place[1],  \
                          maps.of[record].place[2], maps.of[record].place[3]), \
                  row})
#define ROW(record) ROW_AT(record, rows[record] - 1)

/* Fills each channel from the rows that mahi_match has noted. */
KERNEL mahi_join(TABLE(QIE_TYPES), TABLE(PEDESTALS), TABLE(PEDESTAL_WIDTHS),
                 TABLE(EFFECTIVE_PEDESTALS), TABLE(EFFECTIVE_WIDTHS), TABLE(GAINS),
                 TABLE(RESP_CORRS), TABLE(QIE_DATA), TABLE(RECO_PARAMS), TABLE(SIPM_PARAMETERS),
                 TABLE(CHANNEL_QUALITY), TABLE(PULSE_SHAPES), TABLE(SIPM_CHARACTERISTICS),
                 record_maps maps, global const uchar *bin_table, global hcal_channel *channels)
{
    if (get_global_id(0) >= hepcl_table_rows(table_QIE_TYPES)) return;
    global hcal_channel *channel = channels + get_global_id(0);
    global const adc_bin *bins = hepcl_column_at(bin_table, 0);
    uint rows[CHANNEL_RECORDS];
    for (uint record = 0; record < CHANNEL_RECORDS; record++)
        rows[record] = *channel_word(channel, record);
    if (rows[CHANNEL_QUALITY] && WHOLE(ROW(CHANNEL_QUALITY), 1)) {
        channel->flags = CHANNEL_MASKED;
        return;
    }

    const bool sipm = WHOLE(ROW(QIE_TYPES), 1) != 0;
    channel->flags = sipm ? CHANNEL_SIPM : 0;
    channel->first_template =
        row_with_key(ROW_AT(PULSE_SHAPES, 0), WHOLE(ROW(RECO_PARAMS), 1)).row * TEMPLATE_ROWS;
    channel->samples_to_add = WHOLE(ROW(RECO_PARAMS), 2);
    channel->fc_by_pe = VALUE(ROW(SIPM_PARAMETERS), 2);
    channel->correlation = VALUE(ROW(SIPM_PARAMETERS), 3);
    if (sipm) {
        const record_row type =
            row_with_key(ROW_AT(SIPM_CHARACTERISTICS, 0), WHOLE(ROW(SIPM_PARAMETERS), 1));
        channel->nonlinearity[0] = VALUE(type, 1);
        channel->nonlinearity[1] = VALUE(type, 2);
        channel->nonlinearity[2] = VALUE(type, 3);
    }
    const uint constants = CAPACITORS * ADC_RANGES;
    for (uint i = 0; i < constants; i++)
        channel->adc[i % ADC_RANGES][i / ADC_RANGES] = (adc_calibration){
            VALUES(ROW(QIE_DATA), 1, constants, i), 1.0f / VALUES(ROW(QIE_DATA), 2, constants, i)};

    record_row effective = ROW(PEDESTALS), widths = ROW(PEDESTAL_WIDTHS);
    if (sipm) widths = ROW(EFFECTIVE_WIDTHS);
    if (rows[EFFECTIVE_PEDESTALS] && (sipm || WHOLE(ROW(EFFECTIVE_PEDESTALS), 3)))
        effective = ROW(EFFECTIVE_PEDESTALS);
    for (uint capacitor = 0; capacitor < CAPACITORS; capacitor++)
        channel->levels[capacitor] = (capacitor_levels){
            mean_in_fc(ROW(PEDESTALS), channel, bins, sipm, capacitor),
            mean_in_fc(effective, channel, bins, sipm, capacitor),
            width_in_fc(widths, channel, bins, sipm, capacitor),
            VALUES(ROW(GAINS), 1, CAPACITORS, capacitor) * VALUE(ROW(RESP_CORRS), 1)};
}
