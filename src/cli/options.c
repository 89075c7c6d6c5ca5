/* Parses a command line by the rows of its options, and prints their help. */
#include "cli/options.h"

#include "cli/cli.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

/* getopt_long returns a short option's letter, and for a long one this plus the row's place. */
enum { FIRST_ROW_CODE = 256 };

enum { HELP_INDENT = 23, HELP_WIDTH = 100 };

void add_options(command_line *line, const option_row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++, line->row_count++)
        if (line->row_count < MAX_OPTIONS) line->rows[line->row_count] = rows[i];
}

/* The rows in the form that getopt_long takes. */
typedef struct getopt_tables {
    struct option names[MAX_OPTIONS + 2];
    char letters[2 * MAX_OPTIONS + 3];
} getopt_tables;

static hepcl_status make_getopt_tables(const command_line *line, getopt_tables *tables,
                                       hepcl_error *err)
{
    if (line->row_count > MAX_OPTIONS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "the command has more than %d options", MAX_OPTIONS);
    /* The colon makes getopt_long tell a missing value from an unknown option, and keep quiet. */
    *tables = (getopt_tables){{{"help", no_argument, NULL, 'h'}}, ":h"};
    struct option *next_name = tables->names + 1;
    char *next_letter = tables->letters + 2;
    for (size_t i = 0; i < line->row_count; i++) {
        const option_row *row = &line->rows[i];
        if (row->letter) *next_letter++ = row->letter;
        if (row->letter && row->value) *next_letter++ = ':';
        if (!row->name) continue;
        for (const struct option *earlier = tables->names; earlier < next_name; earlier++)
            if (!strcmp(earlier->name, row->name))
                return HEPCL_FAIL(err, HEPCL_E_INPUT, "the command has two options named --%s",
                                  row->name);
        *next_name++ = (struct option){row->name, row->value ? required_argument : no_argument,
                                       NULL, FIRST_ROW_CODE + (int)i};
    }
    return HEPCL_OK;
}

static const option_row *row_of_code(const command_line *line, int code)
{
    if (code >= FIRST_ROW_CODE) return &line->rows[code - FIRST_ROW_CODE];
    for (size_t i = 0; i < line->row_count; i++)
        if (line->rows[i].letter == code) return &line->rows[i];
    return NULL;
}

hepcl_status parse_options(command_line *line, int argc, char **argv, hepcl_error *err)
{
    getopt_tables tables;
    HEPCL_TRY(make_getopt_tables(line, &tables, err));
    optind = 0; /* makes getopt_long forget any earlier command line */
    for (int code = 0; (code = getopt_long(argc, argv, tables.letters, tables.names, NULL)) >= 0;) {
        const option_row *row = row_of_code(line, code);
        if (row) {
            if (row->given) *row->given = true;
            HEPCL_TRY(row->parse(row, row->value ? optarg : NULL, err));
        } else if (code == 'h') line->wants_help = true;
        else if (code == ':') return FAIL_USAGE("%s needs a value", argv[optind - 1]);
        else if (optopt > ' ' && optopt < 127) return FAIL_USAGE("unknown option -%c", optopt);
        else return FAIL_USAGE("unknown option %s", argv[optind - 1]);
    }
    line->operands = argv + optind;
    line->operand_count = (size_t)(argc - optind);
    return HEPCL_OK;
}

hepcl_status refuse_operands(const command_line *line, hepcl_error *err)
{
    return line->operand_count ? FAIL_USAGE("unexpected argument '%s'", *line->operands) : HEPCL_OK;
}

/* Returns the number of characters printed. */
static int print_spelling(const option_row *row)
{
    int width = printf("  ");
    if (row->letter) width += printf("-%c%s", row->letter, row->name ? ", " : "");
    if (row->name) width += printf("--%s", row->name);
    if (row->value) width += printf(" %s", row->value);
    return width;
}

/* tools/man_page.py finds the end of the spelling by the two blanks or the new line after it. */
static void print_row(const option_row *row)
{
    int column = print_spelling(row);
    bool starts_line = true;
    for (const char *word = row->help; *word; word += strspn(word, " ")) {
        const int length = (int)strcspn(word, " ");
        if (starts_line ? column + 2 > HELP_INDENT : column + 1 + length > HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column +=
            printf("%*s%.*s", column < HELP_INDENT ? HELP_INDENT - column : 1, "", length, word);
        starts_line = false;
        word += length;
    }
    putchar('\n');
}

hepcl_status print_help(const command_line *line)
{
    fputs(line->introduction, stdout);
    for (size_t i = 0; i < line->row_count; i++) {
        const option_row *row = &line->rows[i];
        if (row->heading) printf("\n%s\n", row->heading);
        else if (i == 0) putchar('\n');
        if (row->help) print_row(row);
    }
    if (line->closing) printf("\n%s", line->closing);
    return HEPCL_OK;
}
