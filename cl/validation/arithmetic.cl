/* The operations that equal bytes rest on, in the order of arithmetic.c. One group does them all,
   for rows that are a multiple of LANES. */
KERNEL arithmetic(global const uchar *input, hepcl_map input_map, global uchar *table,
                  hepcl_map map, global hepcl_report *report)
{
    const hepcl_output output = hepcl_output_of(table, &map, hepcl_table_rows(input));
    global float *results = hepcl_output_column(output, 0);
    FOR_EACH_IN_GROUP (block, output.rows / LANES) {
        const uint row = block * LANES;
#define OPERAND(column) \
    lanes_load((global const float *)hepcl_input_column(input, &input_map, column) + row)
        const real a = OPERAND(0), b = OPERAND(1), c = OPERAND(2), size = lanes_abs(a);
        const real all[] = {a + b,
                            a * b,
                            a * b + c,
                            lanes_fma(a, b, c),
                            a / b,
                            ordinary_reciprocal(size),
                            lanes_sqrt(size),
                            ordinary_sqrt(size),
                            to_real(real_as_bits(size))};
        const uint count = sizeof all / sizeof *all;
        for (uint i = 0; i < count; i++) {
            float values[LANES];
            lanes_store(all[i], values);
            for (uint lane = 0; lane < LANES; lane++)
                results[(row + lane) * count + i] = values[lane];
        }
    }
    if (ITEM) return;
    hepcl_output_end_event(output, 0, output.rows);
    hepcl_output_publish(output, report);
}
