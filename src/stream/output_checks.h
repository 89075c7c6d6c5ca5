/* Refuses, before any work, outputs that would destroy an input or each other. */
#ifndef HEPCL_STREAM_OUTPUT_CHECKS_H
#define HEPCL_STREAM_OUTPUT_CHECKS_H

#include <hepcl/algorithm.h>
#include <hepcl/stream.h>

/* Refuses an output that is one of the inputs, or is write-protected. Any of the paths may be "-".
 */
hepcl_status check_not_overwritten(const char *const *inputs, size_t count, const char *output,
                                   hepcl_error *err);

/* The same for the files of a stream's input, and for any that are read along with them. `reading`
 * may be null. */
hepcl_status check_input_not_overwritten(const hepcl_stream_input *input,
                                         const hepcl_table_spec *spec,
                                         const hepcl_reader_options *reading, const char *output,
                                         hepcl_error *err);

/* The same for the files of conditions in a folder. */
hepcl_status check_folder_not_overwritten(const hepcl_algorithm *algorithm, const char *folder,
                                          const char *output, hepcl_error *err);

/* `options` names each path for the message. A path may be null. */
hepcl_status check_outputs_apart(const char *const *options, const char *const *paths, size_t count,
                                 hepcl_error *err);

/* The same for tables. They are written side by side, so their rows would also mix in a pipe or an
   open file that they share. */
hepcl_status check_tables_apart(const char *const *options, const char *const *paths, size_t count,
                                hepcl_error *err);

#endif
