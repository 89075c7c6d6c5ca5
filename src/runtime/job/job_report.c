/* Reads the report, the block in which kernels give their counters, the capacities
   that they need, and the log. */
#include "base/array.h"
#include "runtime/job/job.h"

#include <stdlib.h>

_Static_assert(sizeof(hepcl_map) == HEPCL_MAP_WORDS * sizeof(uint32_t), "kernels get it by value");

hepcl_status job_read_report(hepcl_job *job, hepcl_error *err)
{
    return job_read(job, job->report_block, 0, report_bytes(job->report_entries),
                    job->report_staging->address, true, err);
}

static int compare_entries(const void *left, const void *right)
{
    const hepcl_log_entry *a = left, *b = right;
    if (a->event != b->event) return a->event < b->event ? -1 : 1;
    if (a->row != b->row) return a->row < b->row ? -1 : 1;
    if (a->code != b->code) return a->code < b->code ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

/* Copies the log out of the report and sorts it. Fails if an entry is an error. */
static hepcl_status take_log(hepcl_job *job, const hepcl_report *report, hepcl_error *err)
{
    static const hepcl_log_code unknown = {HEPCL_E_DEVICE, "a kernel logged an undeclared code"};
    const hepcl_algorithm *algorithm = job->algorithm;
    job->log_count = 0;
    if (!report->log_count) return HEPCL_OK;
    HEPCL_TRY(ARRAY_RESERVE(job->log, job->log_capacity, report->log_count, err));
    hepcl_log_entry *log = job->log;
    job->log_count = report->log_count;
    const hepcl_report_entry *entries = (const hepcl_report_entry *)(report + 1);
    for (size_t i = 0; i < job->log_count; i++) {
        const hepcl_report_entry *entry = &entries[i];
        const hepcl_log_code *code =
            entry->code < algorithm->code_count ? &algorithm->codes[entry->code] : &unknown;
        log[i] = (hepcl_log_entry){code->status, code->text, entry->code,
                                   entry->event, entry->row, entry->value};
    }
    qsort(log, job->log_count, sizeof *log, compare_entries);
    for (size_t i = 0; i < job->log_count; i++)
        if (log[i].status != HEPCL_OK)
            return HEPCL_FAIL(err, log[i].status, "event %u of the job: %s", log[i].event,
                              log[i].text);
    return HEPCL_OK;
}

static uint32_t with_headroom(uint32_t need)
{
    const uint64_t grown = (uint64_t)need + need / 4 + 1;
    return grown < UINT32_MAX ? (uint32_t)grown : UINT32_MAX - 1;
}

static hepcl_status take_rows(hepcl_job *job, const hepcl_report *report, hepcl_error *err)
{
    const char *algorithm = job->algorithm->name;
    if (report->invalid)
        return HEPCL_FAIL(
            err, HEPCL_E_DEVICE,
            "%s failed its attempt, but neither needed a capacity nor logged an error", algorithm);
    for (size_t i = 0; i < job->algorithm->output_count; i++) {
        job_output *output = &job->outputs[i];
        const char *name = job->algorithm->outputs[i].name;
        if (!output->is_wanted) continue;
        if (!report->published[i])
            return HEPCL_FAIL(err, HEPCL_E_DEVICE, "%s did not publish its output %s", algorithm,
                              name);
        const uint32_t rows = report->published[i] - 1;
        if (rows > output->bound.rows)
            return HEPCL_FAIL(err, HEPCL_E_DEVICE,
                              "%s published %u rows of %s, but made room for %u", algorithm, rows,
                              name, output->bound.rows);
        if (output->into && rows > output->into->rows)
            return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                              "output %s has %u rows, and its buffers have room for %zu", name,
                              rows, output->into->rows);
        output->rows = rows;
    }
    return HEPCL_OK;
}

hepcl_status job_judge_report(hepcl_job *job, bool *again, hepcl_error *err)
{
    const hepcl_report *report = job->report_staging->address;
    for (size_t i = 0; i < job->algorithm->input_count; i++)
        if (report->bad_ends[i])
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "the ends of input %s fall, or pass its room of %zu rows",
                              job->algorithm->inputs[i].name, job->inputs[i].table->rows);
    /* A log that overflowed needs another attempt too, since it was a matter of timing which
       entries found room. */
    *again = report->log_count > job->report_entries;
    if (*again) job->report_entries = with_headroom(report->log_count);
    else HEPCL_TRY(take_log(job, report, err));
    for (size_t i = 0; i < HEPCL_MAX_CAPACITIES; i++)
        if (report->needs[i]) {
            job->capacities[i] = with_headroom(report->needs[i]);
            *again = true;
        }
    if (*again) return HEPCL_OK;

    /* The processor remembers the capacities, so that later jobs need no second attempt. */
    for (size_t i = 0; i < HEPCL_MAX_CAPACITIES; i++)
        if (job->capacities[i] > job->processor->family->capacities[i])
            job->processor->family->capacities[i] = job->capacities[i];
    HEPCL_TRY(take_rows(job, report, err));
    for (size_t i = 0; i < HEPCL_MAX_COUNTERS; i++)
        job->counters[i] = (uint64_t)report->counters[i][1] << 32 | report->counters[i][0];
    return HEPCL_OK;
}

const char *hepcl_job_counter(const hepcl_job *job, size_t index, uint64_t *value)
{
    const hepcl_algorithm *algorithm = job->algorithm;
    if (index >= algorithm->counter_count) return NULL;
    if (value) *value = job->counters[index];
    return algorithm->counters[index];
}

const hepcl_log_entry *hepcl_job_log(const hepcl_job *job, size_t *count)
{
    *count = job->phase == JOB_ENDED ? job->log_count : 0;
    return job->log;
}
