/* Pairs the events of files with those of a leading input. */
#include "stream/event_matching.h"
#include "support/fixture.h"

static const hepcl_column_spec value_column = {.name = "x", .type = HEPCL_U32, .width = 1};
static const hepcl_table_spec values = {"values", &value_column, 1};

static event_matcher *open_files(const char *first, const char *second)
{
    static const char *paths[2];
    paths[0] = scratch_file("first.csv", first);
    paths[1] = second ? scratch_file("second.csv", second) : NULL;
    event_matcher *matcher = NULL;
    OK(event_matcher_open(&(matched_files){paths, second ? 2 : 1, &values, .leader_name = "hits"},
                          &matcher, &error));
    return matcher;
}

/* The first value of the matching event, or 0 if it has no rows. */
static uint32_t take(event_matcher *matcher, hepcl_event_id id, uint64_t place)
{
    hepcl_table *rows = NULL;
    OK(event_matcher_take(matcher, &id, place, &rows, &error));
    const hepcl_column *column = hepcl_table_find(rows, "x");
    cr_assert(column);
    const uint32_t value = hepcl_table_rows(rows) ? *(const uint32_t *)column->data : 0;
    hepcl_table_release(rows);
    return value;
}

#define NUMBER(value) ((hepcl_event_id){.number = (value)})

Test(event_matching, events_are_found_in_any_order_and_a_lacking_one_has_no_rows)
{
    event_matcher *matcher = open_files("event,x\n5,50\n3,30\n", "event,x\n9,90\n");
    cr_assert_eq(take(matcher, NUMBER(3), 0), 30);
    cr_assert_eq(take(matcher, NUMBER(4), 1), 0);
    cr_assert_eq(take(matcher, NUMBER(9), 2), 90);
    FAILS(event_matcher_finish(matcher, &error), HEPCL_E_INPUT, "event 5 is not among the hits");
    cr_assert_eq(take(matcher, NUMBER(5), 3), 50);
    OK(event_matcher_finish(matcher, &error));
    event_matcher_close(matcher);
}

Test(event_matching, repeats_of_a_number_are_paired_in_order_and_one_too_many_is_an_error)
{
    event_matcher *matcher = open_files("event,x\n1,10\n", "event,x\n1,11\n2,20\n");
    cr_assert_eq(take(matcher, NUMBER(2), 0), 20);
    cr_assert_eq(take(matcher, NUMBER(1), 1), 10);
    cr_assert_eq(take(matcher, NUMBER(1), 2), 11);
    hepcl_table *rows = NULL;
    FAILS(event_matcher_take(matcher, &NUMBER(1), 3, &rows, &error), HEPCL_E_INPUT,
          "cannot tell event 1 from an earlier one");
    event_matcher_close(matcher);
}

Test(event_matching, runs_count_only_if_both_sides_have_them)
{
    for (int has_run = 0; has_run < 2; has_run++) {
        event_matcher *matcher = open_files("run,event,x\n7,1,70\n8,1,80\n", NULL);
        const hepcl_event_id id = {.number = 1, .run = has_run ? 8 : 0, .has_run = has_run};
        cr_assert_eq(take(matcher, id, 0), has_run ? 80 : 70);
        event_matcher_close(matcher);
    }
}

Test(event_matching, files_without_numbers_go_by_place)
{
    event_matcher *matcher = open_files("x\n10\n", "x\n20\n");
    cr_assert_eq(take(matcher, NUMBER(41), 0), 10);
    cr_assert_eq(take(matcher, NUMBER(17), 1), 20);
    hepcl_table *rows = NULL;
    FAILS(event_matcher_take(matcher, &NUMBER(3), 2, &rows, &error), HEPCL_E_INPUT,
          "without a column event");
    event_matcher_close(matcher);
}

Test(event_matching, a_lacking_event_does_not_load_the_rest_of_the_file)
{
    enum { EVENTS = 20000 };
    event_matcher *matcher =
        open_files(succeed("echo event,x; seq 1 2 20000 | sed 's/.*/&,&/'").output, NULL);
    for (uint32_t number = 0; number < EVENTS; number++) {
        cr_assert_eq(take(matcher, NUMBER(number), number), number % 2 ? number : 0);
        cr_assert_lt(event_matcher_events(matcher), number / 2 + 1100);
    }
    OK(event_matcher_finish(matcher, &error));
    event_matcher_close(matcher);
}
