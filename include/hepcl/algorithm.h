/* The interface that algorithms are written against, ours and yours; see docs/processors.md. */
#ifndef HEPCL_ALGORITHM_H
#define HEPCL_ALGORITHM_H

#include <hepcl/job.h>

#define HEPCL_MAX_TABLES 4        /* inputs, and outputs */
#define HEPCL_MAX_SPEC_COLUMNS 32 /* of each of them, and of a record */
#define HEPCL_MAX_COUNTERS 16
#define HEPCL_MAX_CAPACITIES 7
#define HEPCL_MAX_SHORTCUTS 16

/* A setup configures a processor, and a pass enqueues one attempt at a job. Each is valid only in
   the function that gets it, on that thread. Their functions return no status: a setup or pass
   keeps its first error, ignores later calls, and reports the error when your function returns. So
   "Errors" below names the errors that are kept. */
typedef struct hepcl_setup hepcl_setup;
typedef struct hepcl_pass hepcl_pass;

typedef struct hepcl_program hepcl_program;
typedef struct hepcl_kernel hepcl_kernel;
typedef struct hepcl_buffer hepcl_buffer;

typedef struct hepcl_preset_value {
    const char *key;
    const double *values;
    size_t count;
} hepcl_preset_value;

typedef struct hepcl_preset {
    const char *name;
    const hepcl_preset_value *values;
    size_t value_count;
} hepcl_preset;

typedef struct hepcl_log_code {
    hepcl_status status; /* HEPCL_OK for a warning */
    const char *text;
} hepcl_log_code;

/* A record is either data for the kernels or values for keys of the settings. A record of keys is
   always optional. Its payload has one row, with a column of HEPCL_F64 for any of the keys whose
   `record` names it. One that no key names may give any key, and is not in
   conditions.json. */
typedef enum hepcl_record_role {
    HEPCL_RECORD_REQUIRED = 0,
    HEPCL_RECORD_OPTIONAL = 1,       /* conditions may lack it, but not leave a gap in it */
    HEPCL_RECORD_SUGGESTED_KEYS = 2, /* they replace defaults and presets, but not set keys */
    HEPCL_RECORD_MEASURED_KEYS = 3,  /* they replace any value */
    /* They stand in for a preset: they replace only defaults, and none if there is a preset. A
       folder has them in RECORD.json, which has the form of a file of settings. */
    HEPCL_RECORD_STARTING_KEYS = 4
} hepcl_record_role;

typedef struct hepcl_record_spec {
    const char *name;
    hepcl_record_role role;
    const hepcl_column_spec *columns; /* a payload must have these very types */
    size_t column_count;
} hepcl_record_spec;

/* What a column of an output means to the tools that name and compare rows. */
typedef struct hepcl_column_role {
    const char *output, *column;
    bool identifies_row; /* results are matched by all such columns of the output, in this order */
    const char *rows_of; /* with names_input_row, the input that is meant; null for the first */
    /* A column of that input, which numbers its rows as an earlier table did. Where the settings
       use it, the values are taken from it. An output that has this very column is a selection of
       the input's rows, whose faults have been reported, so a step that takes it gives no warnings.
     */
    const char *through;
} hepcl_column_role;

/* An option of the command that stands for a flag among the keys, or names a record's file. */
typedef struct hepcl_shortcut {
    const char *option;       /* without its dashes */
    const char *key, *record; /* one of the two */
    const char *meaning;
} hepcl_shortcut;

/* A number that changes an algorithm's speed and never its results, such as the size of a group. */
typedef struct hepcl_launch_size {
    const char *name;
    bool is_compiled;     /* another value needs another program */
    uint32_t built_in[5]; /* for the CPU shape, and for NVIDIA's, AMD's, Intel's and other GPUs */
    uint32_t gpu_candidates[8],
        cpu_candidates[8]; /* what tuning may choose in each shape, to a 0 */
} hepcl_launch_size;

/* What a stream tells an algorithm about a run over many events, so that it can warn of what no
   single job would notice. All of it is valid only during the call. */
typedef struct hepcl_review {
    size_t size;
    const hepcl_settings *settings; /* those in force, with the keys that the conditions give */
    const hepcl_settings *preset;   /* as they were before the user's own keys */
    hepcl_payload *const *payloads; /* as check_records gets them */
    /* For review_results: the run's totals of the first input, of the first output and of the
       counters, and the first input's largest event, whose columns may have any types and strides.
       The event is null if another step makes that input. */
    uint64_t input_rows, output_rows;
    const uint64_t *counters;
    const hepcl_table *event;
    /* Takes a warning. A doubt about the input or the conditions is an error in a strict run. */
    void (*warn)(const struct hepcl_review *review, bool is_doubt, const char *text);
} hepcl_review;

/* The declaration of an algorithm. It must outlive all that is made from it and the contexts that
   run it, so make it static data. */
struct hepcl_algorithm {
    size_t size;
    const char *name;
    const hepcl_key *keys;
    size_t key_count;
    const hepcl_preset *presets;
    size_t preset_count;
    const hepcl_table_spec *inputs, *outputs; /* at least one of each */
    size_t input_count, output_count;
    const hepcl_record_spec *records; /* the conditions that a job looks up */
    size_t record_count;
    const char *const *counters; /* in the order of the kernels' indices */
    size_t counter_count;
    const hepcl_log_code *codes; /* in the order of the kernels' log codes */
    size_t code_count;

    /* Refuses impossible combinations of keys, and makes remarks. May be null. */
    hepcl_status (*check)(hepcl_settings *settings, hepcl_error *err);
    /* Refuses bad payloads, before a job uses them. They come in the order of the records, with
       null for an absent one, and have the declared columns. May be null. */
    hepcl_status (*check_records)(hepcl_payload *const *payloads, hepcl_error *err);
    /* Compiles the kernels and fills the state, which is state_size zeroed bytes. It runs for each
       processor, and for each variant of it (see hepcl_processor_at). If a kernel allows only
       smaller groups than it was built for, the state is released and this runs again. */
    size_t state_size;
    hepcl_status (*configure)(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err);
    /* Launches the kernels of a job. It runs once for each attempt, on any thread, so it must have
       no side effects. */
    hepcl_status (*enqueue)(hepcl_pass *pass, const void *state, hepcl_error *err);
    /* Frees what the state owns, even after configure failed. May be null. */
    void (*release)(void *state);

    /* The rest serves the command, Python and streams, and may all be left zero. */

    /* Other names that keys may be set by: an alias, its key, and so on until null. */
    const char *const *key_aliases;
    const char *summary; /* what it does, in a line such as "find track seeds" */
    const char *help;    /* whole lines on its input, beyond what the columns' meanings say */
    const hepcl_shortcut *shortcuts;
    size_t shortcut_count;
    const hepcl_column_role *roles;
    size_t role_count;
    /* Set if the first output has a row for each row of the first input, and both have this column,
       which names the rows. Rows can then neither be selected by volume nor be named otherwise. */
    const char *id_column;
    /* How a warning calls a row in the log and what became of it; "row" and "left out". */
    const char *row_noun, *bad_row_fate;
    /* The input rows that a batch should have for each work-item that a GPU holds at once; 1. */
    size_t rows_per_item;
    /* Warns before any event, for each interval of the conditions. Repeats are dropped. */
    void (*review_conditions)(const hepcl_review *review);
    /* Warns after the last event, with the conditions of the largest. Python calls it for every
       run, so it must return at once if the totals look sound. */
    void (*review_results)(const hepcl_review *review);
    /* Lists up to `room` volumes, outside which rows of the first input take no part, so that they
       need not go to the device. *count is 0 if that is not known, or there are more. It may refuse
       conditions that no job could run with. */
    hepcl_status (*list_volumes)(const hepcl_review *review, uint32_t *volumes, size_t room,
                                 size_t *count, hepcl_error *err);
    /* So many of the last inputs may be absent from a job. The first never may. */
    size_t optional_input_count;
    /* For each input, null or a flag among the keys. An optional input that has one is required
       while the flag is set, and else absent, even if an earlier step of a chain could give it. */
    const char *const *input_keys;
    /* They end with one that has no name. One named "batch" is a stream's batch, in per cent. */
    const hepcl_launch_size *launch_sizes;
};

/* For `check`: adds a text for hepcl_settings_remark. Threads: settings. */
HEPCL_API hepcl_status hepcl_settings_add_remark(hepcl_settings *settings, hepcl_error *err,
                                                 hepcl_remark kind, const char *format, ...)
    HEPCL_PRINTF(4, 5);

/* For `check_records`: puts the place of a payload's row before err's message. Threads: any.
   Errors: always HEPCL_E_CONDITIONS. */
HEPCL_API hepcl_status hepcl_payload_blame(const hepcl_payload *payload, const char *record,
                                           size_t row, hepcl_error *err);

/* Configuring */

typedef struct hepcl_source {
    const char *name, *text; /* the name is for the compiler's messages */
} hepcl_source;

/* Returns the context that the processor is being made for. Threads: setup. */
HEPCL_API const hepcl_context *hepcl_setup_context(const hepcl_setup *setup);

/* Returns the value of a launch size in this context: the tuned one, or else the built-in one. The
   size is known by its address, so pass the declared one. Threads: any. */
HEPCL_API uint32_t hepcl_context_launch_size(const hepcl_context *context,
                                             const hepcl_launch_size *size);

/* Returns the number of work-items to give a group: the largest power of two, up to `wanted` and
   256, that the device takes. It is 1 in the CPU shape. Threads: setup. */
HEPCL_API size_t hepcl_setup_group_size(const hepcl_setup *setup, size_t wanted);

/* Compiles the primitives of docs/kernels.md and then the sources, which end with null, for groups
   of that size. defines, such as "-DN=8", may be null. The context owns the program, and compiles
   it only once. Threads: setup. Errors: HEPCL_E_DEVICE, with the build log. */
HEPCL_API hepcl_program *hepcl_setup_program(hepcl_setup *setup, const hepcl_source *const *sources,
                                             size_t group_size, const char *defines);

/* Finds a kernel of the program by name. The context owns it, and it serves all the context's
   queues. Threads: setup. Errors: HEPCL_E_DEVICE. */
HEPCL_API const hepcl_kernel *hepcl_setup_kernel(hepcl_setup *setup, hepcl_program *program,
                                                 const char *name);

/* Lets the programs and kernels that follow wait for their first launch, which then also reports
   their errors. It is for kernels that many users never launch. Threads: setup. */
HEPCL_API void hepcl_setup_defer(hepcl_setup *setup);

/* Copies the columns into a payload that the processor owns.
   Threads: setup. Errors: HEPCL_E_LIMIT. */
HEPCL_API hepcl_payload *hepcl_setup_payload(hepcl_setup *setup, const hepcl_column *columns,
                                             size_t column_count, size_t rows);

/* Returns the processor's copy of the columns that an input declares, in which you may adjust width
   and presence to the settings. Threads: setup. */
HEPCL_API hepcl_column_spec *hepcl_setup_input_columns(hepcl_setup *setup, size_t index);

/* Does the same for an output. Threads: setup. */
HEPCL_API hepcl_column_spec *hepcl_setup_output_columns(hepcl_setup *setup, size_t index);

/* Enqueueing. The runtime owns what these calls return, and it is valid until `enqueue` returns.
   After an error, buffers and payloads are null. */

/* Tells a kernel where the declared columns are. Its contents are private. */
typedef struct hepcl_map {
    uint32_t words[34];
} hepcl_map;

/* A table for kernels, which get it through HEPCL_TABLE. */
typedef struct hepcl_bound_table {
    const hepcl_buffer *buffer; /* null for an unwanted output, and an absent input or record */
    hepcl_map map;
    uint32_t widths[HEPCL_MAX_SPEC_COLUMNS]; /* 0 for a column that is absent or unwanted */
    uint32_t events;
    uint32_t rows; /* an upper bound: only the device knows the rows of a job's output */
} hepcl_bound_table;

/* Returns an input, by its place among those declared. Threads: pass. */
HEPCL_API const hepcl_bound_table *hepcl_pass_input(hepcl_pass *pass, size_t index);

/* Whether the job asks for an output. Threads: pass. */
HEPCL_API bool hepcl_pass_wants(hepcl_pass *pass, size_t index);

/* Returns an output with room for `capacity` rows. If the output is wanted, a kernel must call
   hepcl_output_publish in every attempt. Threads: pass. Errors: HEPCL_E_LIMIT. */
HEPCL_API const hepcl_bound_table *hepcl_pass_output(hepcl_pass *pass, size_t index,
                                                     uint32_t capacity);

/* Does the same for kernels that write each value once, with adjacent work-items writing adjacent
   values, and that read none back. The table may then lie in host memory, which saves the download.
   Threads: pass. Errors: HEPCL_E_LIMIT. */
HEPCL_API const hepcl_bound_table *hepcl_pass_streamed_output(hepcl_pass *pass, size_t index,
                                                              uint32_t capacity);

/* Returns the job's payload of a record, and uploads it if the context lacks it. Threads: pass.
   Errors: HEPCL_E_DEVICE. */
HEPCL_API const hepcl_bound_table *hepcl_pass_record(hepcl_pass *pass, size_t index);

/* Returns the job's payloads on the host, as check_records gets them. Threads: pass. */
HEPCL_API hepcl_payload *const *hepcl_pass_payloads(const hepcl_pass *pass);

/* Returns the device copy of any payload, whose columns kernels read with hepcl_column_at. Threads:
   pass. Errors: HEPCL_E_DEVICE. */
HEPCL_API const hepcl_buffer *hepcl_pass_upload(hepcl_pass *pass, hepcl_payload *payload);

/* Returns the attempt's hepcl_report, to which kernels give counters, needs and log entries.
   Threads: pass. */
HEPCL_API const hepcl_buffer *hepcl_pass_report(hepcl_pass *pass);

/* Returns the size to give a buffer whose need only kernels can know: the larger of first_guess and
   what earlier attempts and jobs needed, in a unit that you choose. A kernel that finds it too
   small calls hepcl_need with the same index, and the job runs again. Threads: pass. */
HEPCL_API uint32_t hepcl_pass_capacity(hepcl_pass *pass, size_t index, uint64_t first_guess);

/* Returns the job's max_work, the number of steps that the algorithm may spend on each event.
   Threads: pass. */
HEPCL_API uint64_t hepcl_pass_max_work(const hepcl_pass *pass);

/* Counts the context's jobs that the device has not finished, including this one. It is a hint for
   launch sizes: among many, a job on a CPU does best with few groups. Threads: pass. */
HEPCL_API size_t hepcl_pass_busy_jobs(const hepcl_pass *pass);

/* Returns pooled device memory for this attempt, with undefined contents. Threads: pass. Errors:
   HEPCL_E_DEVICE. */
HEPCL_API const hepcl_buffer *hepcl_pass_scratch(hepcl_pass *pass, uint64_t bytes);

/* Returns such memory filled with zeros. Threads: pass. Errors: HEPCL_E_DEVICE. */
HEPCL_API const hepcl_buffer *hepcl_pass_zeroed(hepcl_pass *pass, uint64_t bytes);

/* A derived product is data that a producer computes from payloads, such as a lookup table. A
   context makes it once for each producer, name, set of parameters and set of inputs, so it is
   valid wherever all its inputs are. A producer may derive other products. */
typedef struct hepcl_recipe {
    const char *name;
    hepcl_payload *const *inputs; /* some may be null */
    size_t input_count;
    const void *parameters; /* hashed, so without padding or pointers */
    size_t parameter_bytes;
    const void *tools; /* such as kernels; they must not change the product */
} hepcl_recipe;

/* Makes the product on the host. The runtime takes over the reference in *out. */
typedef hepcl_status hepcl_host_producer(hepcl_pass *pass, const hepcl_recipe *recipe,
                                         hepcl_payload **out, hepcl_error *err);

/* Launches the kernels that fill the product, which starts zeroed. */
typedef hepcl_status hepcl_device_producer(hepcl_pass *pass, const hepcl_recipe *recipe,
                                           const hepcl_buffer *product, hepcl_error *err);

/* Returns the product of a recipe, and calls the producer if the context lacks it. Threads: pass.
   Errors: the producer's, and HEPCL_E_CONDITIONS for a cycle. */
HEPCL_API hepcl_payload *hepcl_pass_derive(hepcl_pass *pass, hepcl_host_producer *producer,
                                           const hepcl_recipe *recipe);

/* Does the same for a product of `bytes` that kernels make, and that stays on the device. Threads:
   pass. Errors: those of hepcl_pass_derive, HEPCL_E_DEVICE. */
HEPCL_API const hepcl_buffer *hepcl_pass_derive_on_device(hepcl_pass *pass,
                                                          hepcl_device_producer *producer,
                                                          const hepcl_recipe *recipe,
                                                          uint64_t bytes);

/* An argument of a kernel; the macros below fill it in. With a size, it is the value that `value`
   points to, or so many bytes of local memory if that is null. With size 0 it is `buffer`, which
   may be null. */
typedef struct hepcl_argument {
    const hepcl_buffer *buffer;
    const void *value;
    size_t size;
} hepcl_argument;

/* Launches a grid of work-groups, with `groups` in dimension 0 and `layers` in dimension 1. An
   empty grid does nothing. Launches run in order. Threads: pass. Errors: HEPCL_E_DEVICE. */
HEPCL_API void hepcl_pass_launch(hepcl_pass *pass, const hepcl_kernel *kernel, size_t groups,
                                 size_t layers, const hepcl_argument *arguments, size_t count);

/* Replaces count 32-bit words, from word `first` on, by their exclusive prefix sums.
   Threads: pass. Errors: HEPCL_E_DEVICE. */
HEPCL_API void hepcl_pass_scan(hepcl_pass *pass, const hepcl_buffer *words, uint32_t first,
                               uint32_t count);

#define HEPCL_LENGTH(array) (sizeof(array) / sizeof(*(array)))

/* clang-format off */
#define HEPCL_BUFFER(buffer) {(buffer), NULL, 0}
#define HEPCL_VALUE(variable) {NULL, &(variable), sizeof(variable)}
#define HEPCL_LOCAL(bytes) {NULL, NULL, (bytes)}
/* Passes a table as two arguments: global uchar *table, hepcl_map map. */
#define HEPCL_TABLE(bound) HEPCL_BUFFER((bound)->buffer), HEPCL_VALUE((bound)->map)
#ifndef __cplusplus
#define HEPCL_PRESET_VALUE(key, ...) \
    {(key), (const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)}
#endif
/* clang-format on */

/* Calls hepcl_pass_launch with the kernel's arguments listed in place. */
#define HEPCL_LAUNCH(pass, kernel, groups, layers, ...)                                            \
    do {                                                                                           \
        const hepcl_argument hepcl_listed[] = {__VA_ARGS__};                                       \
        hepcl_pass_launch(pass, kernel, groups, layers, hepcl_listed, HEPCL_LENGTH(hepcl_listed)); \
    } while (0)

#endif
