/* Words what the tuning has found, and stores it. The report names no path, user or machine, so
   that it can be sent on as it is. */
#include "device_tuning/tuning_run.h"

#include "base/clock.h"
#include "base/folders.h"
#include "base/tuning_file.h"
#include "validation/selftest.h"

void tuning_print_device(const tuning_run *run, FILE *text)
{
    fprintf(text, "hepcl      %s, " TUNING_KERNELS_LINE "built-in   %s\nstart      %s\n",
            hepcl_version(), kind_name(run->kind),
            run->setup.start           ? run->setup.start
            : *run->device.tuning_file ? "the stored sizes"
                                       : "built-in");
    print_device_and_shape(text, &run->device, run->shape);
    fflush(text);
}

static void print_speed(FILE *text, const char *label, const verdict_on_speed *speed)
{
    if (speed->present.alone > 0)
        fprintf(text, "  %-12s %+.1f %% of time in batches, %+.1f %% alone\n", label,
                100 * (speed->candidate.in_batches / speed->present.in_batches - 1),
                100 * (speed->candidate.alone / speed->present.alone - 1));
}

static void print_sizes(FILE *text, const char *label, const algorithm_search *search,
                        const size_choice *choice)
{
    fprintf(text, "  %-12s", label);
    const hepcl_launch_size *size = NULL;
    for (size_t i = 0; (size = launch_size_at(search->work.algorithm, i)); i++) {
        fprintf(text, " %s=%" PRIu32, size->name, choice->values[i]);
        if (choice->values[i] != search->built_in.values[i])
            fprintf(text, " (for %" PRIu32 ")", search->built_in.values[i]);
    }
    fputc('\n', text);
}

static void print_search(const tuning_run *run, const algorithm_search *search, FILE *text)
{
    const char *name = search->work.algorithm->name;
    if (search->built_in_stage != TIMED) {
        fprintf(text, "%-14s not tuned%s\n%s", name,
                search->built_in_stage == PASSED_OVER ? "" : ", for lack of time",
                search->passed_over);
        return;
    }
    fprintf(text, "%-14s candidates: %zu timed, %zu left for lack of time\n%s", name,
            search->timed_count, count_untimed(run, search, false), search->passed_over);
    fprintf(text, "  built-in     %.1f us an event in batches, %.1f us alone\n",
            1e6 * search->built_in_times.in_batches, 1e6 * search->built_in_times.alone);
    print_speed(text, "start", &search->start_speed);
    print_speed(text, "found", &search->best_speed);
    if (!is_same_choice(&search->best, &search->chosen))
        print_sizes(text, "no sure gain", search, &search->best);
    print_sizes(text, "stored", search, &search->chosen);
}

void tuning_print_findings(const tuning_run *run, FILE *text)
{
    bool has_lacked_time = false;
    for (const algorithm_search *search = run->searches; search < run->searches + run->count;
         search++) {
        if (!search->is_wanted) continue;
        print_search(run, search, text);
        has_lacked_time |=
            search->built_in_stage != PASSED_OVER && count_untimed(run, search, false);
    }
    fprintf(text, "\nThis took %.0f s.%s\n", seconds_now() - run->began,
            has_lacked_time
                ? " Another run finds the programs built and gets further, as does a longer one."
                : "");
    fflush(text);
}

hepcl_status tuning_open_file(tuning_run *run, hepcl_error *err)
{
    char path[sizeof run->device.tuning_file];
    if (!tuning_file_path(&run->device, run->shape, path, sizeof path))
        return HEPCL_FAIL(
            err, HEPCL_E_OUTPUT,
            "there is no folder for the sizes; set HEPCL_CACHE_DIR to one with a short path");
    char *slash = strrchr(path, '/');
    *slash = '\0';
    HEPCL_TRY(make_folder(path, err));
    *slash = '/';
    return atomic_file_open(&run->file, path, err);
}

hepcl_status tuning_store(tuning_run *run, hepcl_error *err)
{
    bool has_run = false, has_failed = false;
    char text[MOST_TUNING_FILE_BYTES] = "";
    FILE *lines = fmemopen(text, sizeof text - 1, "w");
    if (!lines) return FAIL_HOST_MEMORY(err);
    fprintf(lines, "%s" TUNING_KERNELS_LINE, tuning_device_lines(&run->device, run->shape).text);
    for (const algorithm_search *search = run->searches; search < run->searches + run->count;
         search++) {
        print_choice(lines, search->work.algorithm, &search->chosen, '\n');
        has_run |= search->built_in_stage == TIMED;
        has_failed |= search->built_in_stage == PASSED_OVER;
    }
    fflush(lines);
    fputs(tuning_checksum_line(text, strlen(text)).text, lines);
    fclose(lines);
    if (!has_run)
        return HEPCL_FAIL(err, has_failed ? HEPCL_E_DEVICE : HEPCL_E_LIMIT,
                          "nothing is stored, since no algorithm ran%s",
                          has_failed ? "" : " in so few seconds");
    HEPCL_TRY(atomic_file_write(&run->file, text, strlen(text), err));
    return atomic_file_finish(&run->file, err);
}
