/* Runs the chain of a JSON file from C, and prints the number of rows that each event gives.
   usage: run_chain PLUGIN CHAIN.json INPUT... */
#include <hepcl/hepcl.h>
#include <hepcl/stream.h>

#include <inttypes.h>
#include <stdio.h>

typedef struct objects {
    hepcl_context *context;
    hepcl_chain *chain;
    hepcl_stream *stream;
} objects;

static void print_warning(const char *text, void *unused)
{
    (void)unused;
    fprintf(stderr, "warning: %s\n", text);
}

static void print_events(const hepcl_results *results)
{
    size_t count = 0;
    const hepcl_event_id *events = hepcl_results_events(results, &count);
    const uint32_t *offsets = hepcl_table_offsets(hepcl_results_table(results, 0));
    for (size_t i = 0; i < count; i++)
        printf("event %" PRIu64 ": %u rows\n", events[i].number, offsets[i + 1] - offsets[i]);
}

static hepcl_status run(objects *made, int argc, const char *const *argv, hepcl_error *err)
{
    if (argc < 4)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "usage: run_chain PLUGIN CHAIN.json INPUT...");
    HEPCL_TRY(hepcl_catalog_load(argv[1], NULL, NULL, err));
    HEPCL_TRY(hepcl_chain_read(argv[2], print_warning, NULL, &made->chain, err));
    HEPCL_TRY(hepcl_context_create(NULL, &made->context, err));
    HEPCL_TRY(hepcl_chain_compile(made->chain, made->context, err));

    const hepcl_stream_options options = {.size = sizeof options, .handler = print_warning};
    const hepcl_stream_input input = {.files = argv + 3, .file_count = (size_t)argc - 3};
    HEPCL_TRY(hepcl_stream_create(made->chain, &options, &made->stream, err));
    HEPCL_TRY(hepcl_stream_start(made->stream, &input, 1, err));
    for (;;) {
        hepcl_results *results = NULL;
        HEPCL_TRY(hepcl_stream_next(made->stream, &results, err));
        if (!results) return HEPCL_OK;
        print_events(results);
        hepcl_results_release(results);
    }
}

int main(int argc, char **argv)
{
    objects made = {0};
    hepcl_error err;
    const hepcl_status status = run(&made, argc, (const char *const *)argv, &err);
    if (status != HEPCL_OK) fprintf(stderr, "%s\n", err.message);
    hepcl_stream_release(made.stream);
    hepcl_chain_release(made.chain);
    hepcl_context_release(made.context);
    return status != HEPCL_OK;
}
