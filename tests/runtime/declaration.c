/* The checks on an algorithm's declaration, and declarations that were compiled against version
   0.1. */
#include "support/repeater.h"

#include <sys/mman.h>
#include <unistd.h>

static hepcl_status try_declaration(const hepcl_algorithm *algorithm)
{
    hepcl_settings *settings = NULL;
    const hepcl_status status = hepcl_settings_create(algorithm, &settings, &error);
    hepcl_settings_release(settings);
    return status;
}

/* Changes a copy of the repeater's declaration, and expects it to be refused with these words. */
#define REFUSED(words, ...)                                          \
    do {                                                             \
        hepcl_algorithm algorithm = *repeater();                     \
        __VA_ARGS__;                                                 \
        FAILS(try_declaration(&algorithm), HEPCL_E_ARGUMENT, words); \
    } while (0)

Test(declaration, a_fault_is_named)
{
    REFUSED("size is not", algorithm.size = 0);
    REFUSED("no name", algorithm.name = NULL);
    REFUSED("repeater: it needs both configure and enqueue", algorithm.enqueue = NULL);
    REFUSED("it has 0 outputs, and may have 1 to 4", algorithm.output_count = 0);
    REFUSED("it has 17 counters", algorithm.counter_count = 17);
    REFUSED("its records are counted, but null", algorithm.records = NULL);
    REFUSED("log code 0 has no text", algorithm.codes = NULL);
    const hepcl_column_spec columns[] = {{"a", HEPCL_U8}, {"a", HEPCL_U8}, {"b"}};
    const hepcl_table_spec tables[] = {{"doubled", columns, 2}, {"untyped", columns + 1, 2}};
    REFUSED("table doubled: two of its columns are named a", algorithm.inputs = &tables[0]);
    REFUSED("table untyped: column b has no type", algorithm.outputs = &tables[1]);
    const hepcl_key keys[] = {
        {"cut", .initial = 5}, {"loop", .fallback = "loop"}, {"moody", .mode = "absent"}};
    REFUSED("key cut: its default 5 is outside its range, 0 to 0", algorithm.keys = &keys[0],
            algorithm.key_count = 1);
    REFUSED("key loop: its fallback", algorithm.keys = &keys[1], algorithm.key_count = 1);
    REFUSED("key moody: its mode", algorithm.keys = &keys[2], algorithm.key_count = 1);
}

Test(declaration, aliases_are_read_only_from_a_declaration_that_has_room_for_them)
{
    hepcl_algorithm algorithm = *repeater();
    const hepcl_key key = {"cut", .maximum = 9};
    algorithm.keys = &key;
    algorithm.key_count = 1;
    algorithm.presets = NULL;
    algorithm.preset_count = 0;
    algorithm.check = NULL;
    algorithm.key_aliases = (const char *const[]){"threshold", "cut", NULL};
    hepcl_settings *settings = settings_from(&algorithm, "threshold=3");
    cr_assert(hepcl_settings_get(settings, "cut") == 3);
    hepcl_settings_release(settings);

    algorithm.size = offsetof(hepcl_algorithm, key_aliases);
    settings = settings_from(&algorithm, "cut=3");
    FAILS(hepcl_settings_assign(settings, "threshold=3", &error), HEPCL_E_SETTINGS, "unknown key");
    hepcl_settings_release(settings);
}

static hepcl_status try_shortcuts(const hepcl_shortcut *shortcuts, size_t count)
{
    hepcl_algorithm algorithm = *repeater();
    algorithm.key_aliases = (const char *const[]){"spill", "overrun", NULL};
    algorithm.shortcuts = shortcuts;
    algorithm.shortcut_count = count;
    return try_declaration(&algorithm);
}

Test(declaration, a_shortcut_names_either_a_flag_or_a_record)
{
    const hepcl_shortcut sound[] = {
        {"flag", .key = "overrun"}, {"alias", .key = "spill"}, {"file", .record = "shift"}};
    OK(try_shortcuts(sound, HEPCL_LENGTH(sound)));
    const hepcl_shortcut faulty[] = {{"neither"},
                                     {"both", .key = "overrun", .record = "shift"},
                                     {"number", .key = "capacity"},
                                     {"unknown-key", .key = "absent"},
                                     {"unknown-record", .record = "absent"},
                                     {"unknown-key-with-record", "absent", "shift"}};
    for (size_t i = 0; i < HEPCL_LENGTH(faulty); i++) {
        const hepcl_shortcut pair[] = {sound[0], faulty[i]};
        FAILS(try_shortcuts(pair, 2), HEPCL_E_ARGUMENT,
              text_of("repeater: the shortcut %s must name either", faulty[i].option));
    }
}

Test(declaration, shortcuts_have_distinct_options_and_a_limit)
{
    hepcl_shortcut shortcuts[HEPCL_MAX_SHORTCUTS + 1];
    for (size_t i = 0; i < HEPCL_LENGTH(shortcuts); i++)
        shortcuts[i] = (hepcl_shortcut){text_of("option%zu", i), .key = "overrun"};
    OK(try_shortcuts(shortcuts, HEPCL_MAX_SHORTCUTS));
    FAILS(try_shortcuts(shortcuts, HEPCL_MAX_SHORTCUTS + 1), HEPCL_E_ARGUMENT,
          "it has 17 shortcuts, and may have 0 to 16");
    FAILS(try_shortcuts(NULL, 1), HEPCL_E_ARGUMENT, "its shortcuts are counted, but null");
    shortcuts[1].option = "option0";
    FAILS(try_shortcuts(shortcuts, 2), HEPCL_E_ARGUMENT, "two of its shortcuts are named option0");
    shortcuts[1].option = NULL;
    FAILS(try_shortcuts(shortcuts, 2), HEPCL_E_ARGUMENT, "number 1 of its shortcuts has no name");
}

/* Tries the role as the second of two, behind a sound one. */
static hepcl_status try_role(hepcl_column_role role)
{
    const hepcl_column_role roles[] = {{"repeats", "value", .identifies_row = true}, role};
    hepcl_algorithm algorithm = *repeater();
    algorithm.roles = roles;
    algorithm.role_count = HEPCL_LENGTH(roles);
    return try_declaration(&algorithm);
}

Test(declaration, a_role_names_a_column_of_an_output_and_rows_of_an_input)
{
    OK(try_role((hepcl_column_role){"repeats", "origin"}));
    OK(try_role((hepcl_column_role){"repeats", "origin", .rows_of = "values"}));
    const hepcl_column_role faulty[] = {{NULL, "origin"},
                                        {"absent", "origin"},
                                        {"values", "value"},
                                        {"repeats", NULL},
                                        {"repeats", "absent"}};
    for (size_t i = 0; i < HEPCL_LENGTH(faulty); i++)
        FAILS(try_role(faulty[i]), HEPCL_E_ARGUMENT, "role 1 names no column of an output");
    FAILS(try_role((hepcl_column_role){"repeats", "origin", .rows_of = "repeats"}),
          HEPCL_E_ARGUMENT, "column origin has rows of repeats, which is no input");
    REFUSED("its roles are counted, but null", algorithm.role_count = 1);
}

Test(declaration, the_id_column_is_in_the_first_input_and_the_first_output)
{
    hepcl_algorithm sound = *repeater();
    sound.id_column = "value";
    OK(try_declaration(&sound));
    REFUSED("must both have the id_column absent", algorithm.id_column = "absent");

    /* Only the table "repeats" has the column origin. */
    const hepcl_table_spec with_origin_second[] = {*sound.inputs, *sound.outputs};
    REFUSED("must both have the id_column origin", algorithm.id_column = "origin",
            algorithm.inputs = with_origin_second, algorithm.input_count = 2);
    REFUSED("must both have the id_column origin", algorithm.id_column = "origin",
            algorithm.inputs = sound.outputs, algorithm.outputs = with_origin_second,
            algorithm.output_count = 2);
}

enum { RELEASED_SIZE = offsetof(hepcl_algorithm, key_aliases) };

Test(declaration, only_the_released_size_and_the_present_one_are_accepted)
{
    const size_t sizes[] = {RELEASED_SIZE - sizeof(void *), RELEASED_SIZE + sizeof(void *),
                            sizeof(hepcl_algorithm) + sizeof(void *)};
    for (size_t i = 0; i < HEPCL_LENGTH(sizes); i++)
        REFUSED("size is not", algorithm.size = sizes[i]);
}

/* Puts the repeater's declaration into the bytes before `end`, as version 0.1 knew it, and takes it
   through settings, conditions, a job and a chain. */
static void use_released_declaration_ending_at(char *end)
{
    hepcl_algorithm *algorithm = memcpy(end - RELEASED_SIZE, repeater(), RELEASED_SIZE);
    algorithm->size = RELEASED_SIZE;
    hepcl_settings *settings = settings_from(algorithm, "capacity=1"), *copy = NULL;
    FAILS(hepcl_settings_set(settings, "capacty", 1, &error), HEPCL_E_SETTINGS, "'capacity'");
    FAILS(hepcl_settings_preset(settings, "absent", &error), HEPCL_E_SETTINGS, "unknown preset");

    repeater_rig jobs = {rig_open((hepcl_context_options){0}), {.size = sizeof jobs.options}};
    scratch_file("shift.csv", "value\n40\n");
    OK(hepcl_conditions_read(algorithm, &(hepcl_conditions_source){scratch_path("")}, 1, NULL, NULL,
                             &jobs.options.conditions, &error));
    hepcl_conditions *conditions = jobs.options.conditions;
    OK(hepcl_conditions_check(conditions, 0, algorithm, &error));
    OK(hepcl_conditions_settings(conditions, 0, settings, &copy, &error));
    rig_configure(&jobs.of, copy);
    hepcl_settings_release(copy);
    expect_values(repeater_submit(&jobs, NULL, equal_values(2, 2), 0), 4, 42);

    hepcl_chain *chain = NULL;
    hepcl_chain_job *job = NULL;
    hepcl_table *result = NULL;
    const hepcl_step step = {.size = sizeof step, .settings = settings, .conditions = conditions};
    OK(hepcl_chain_create(&chain, &error));
    OK(hepcl_chain_add_step(chain, &step, &error));
    OK(hepcl_chain_compile(chain, jobs.of.context, &error));
    OK(hepcl_chain_submit(jobs.of.queue, chain, equal_values(2, 2), NULL, &job, &error));
    OK(hepcl_chain_job_result(job, NULL, &result, &error));
    cr_assert_eq(hepcl_table_rows(result), 4);
    hepcl_table_release(result);
    hepcl_chain_job_release(job);
    hepcl_chain_release(chain);
    hepcl_settings_release(settings);
    repeater_close(&jobs);
}

/* AddressSanitizer notices a read past the end of the block. */
Test(declaration, one_of_the_released_size_is_not_read_past_its_malloc_block)
{
    char *block = malloc(RELEASED_SIZE);
    use_released_declaration_ending_at(block + RELEASED_SIZE);
    free(block);
}

/* Such a read crashes here in every build, since the page behind the declaration is unreadable. */
Test(declaration, one_of_the_released_size_is_not_read_past_its_page)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(pages != MAP_FAILED && !mprotect(pages + page, page, PROT_NONE));
    use_released_declaration_ending_at(pages + page);
}
