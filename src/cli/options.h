/* The options of a command. Each is one row, from which both the parsing and the help are made:

       command_line line = {.introduction = "usage: hepcl count FILE...\nCounts events.\n"};
       ADD_OPTIONS(&line, {"json", NULL, "print JSON", TO_FLAG(&wants_json)},
                   {"output", "FILE", "the report", TO_TEXT(&path), .letter = 'o'},
                   event_column_option(&event_column));
       HEPCL_TRY(parse_options(&line, argc, argv, err));
       if (line.wants_help) return print_help(&line);
*/
#ifndef HEPCL_CLI_OPTIONS_H
#define HEPCL_CLI_OPTIONS_H

#include <hepcl/algorithm.h>

typedef struct option_row option_row;

/* Stores the option's value, each time that it is given. `text` is null for an option without a
   value. It is part of argv, so it may be kept, and cut at its separators. */
typedef hepcl_status option_parser(const option_row *row, char *text, hepcl_error *err);

struct option_row {
    const char *name;  /* without the dashes; null if the option has only a letter */
    const char *value; /* what the help calls the value, such as FILE; null if it takes none */
    const char *help;  /* is wrapped to the page; null leaves the row out of the help */
    option_parser *parse;
    union {
        bool *flag;
        const char **text;
        uint64_t *count;
        double *real;
        void *data;
    } to;
    uint64_t least_count, most_count;
    double least_real, most_real;
    const void *detail;  /* tells apart the rows that share a function and its data */
    bool *given;         /* if not null, is set when the option is given */
    const char *heading; /* starts a paragraph of the help above this row */
    char letter;
};

option_parser store_flag, store_text, store_count, store_size, store_real;

/* One of these follows a row's help. A count is a whole number such as 200 or 1e9, and a size is a
   number of bytes such as 500M or 2GiB. */
#define TO_FLAG(target) .parse = store_flag, .to.flag = (target)
#define TO_TEXT(target) .parse = store_text, .to.text = (target)
#define TO_COUNT(target, least, most) \
    .parse = store_count, .to.count = (target), .least_count = (least), .most_count = (most)
#define TO_SIZE(target) .parse = store_size, .to.count = (target)
#define TO_REAL(target, least, most) \
    .parse = store_real, .to.real = (target), .least_real = (least), .most_real = (most)
#define TO_FUNCTION(function, target) .parse = (function), .to.data = (target)

enum { MAX_OPTIONS = 128 };

/* It starts as zeros but for its texts, and holds nothing that needs to be freed. */
typedef struct command_line {
    const char *introduction; /* the line of usage and the description, which end in a newline */
    const char *closing;      /* a paragraph below the options, or null */
    option_row rows[MAX_OPTIONS];
    size_t row_count;
    /* parse_options sets the rest. */
    char **operands; /* the arguments that are no options, in their order */
    size_t operand_count;
    bool wants_help;
} command_line;

/* Copies the rows, but not their texts. Too many rows, or two of one name, fail parse_options. */
void add_options(command_line *line, const option_row *rows, size_t count);
#define ADD_OPTIONS(line, ...)                           \
    add_options(line, (const option_row[]){__VA_ARGS__}, \
                sizeof((const option_row[]){__VA_ARGS__}) / sizeof(option_row))

/* Calls the rows' parsers in the order of the arguments, from argv[1] on. Every command has -h and
   --help, and a long name may be cut short as long as it fits only one option. */
hepcl_status parse_options(command_line *line, int argc, char **argv, hepcl_error *err);

/* For a command that takes nothing but options. */
hepcl_status refuse_operands(const command_line *line, hepcl_error *err);

/* Returns HEPCL_OK, so that a command can end with it. */
hepcl_status print_help(const command_line *line);

/* option_values.c: the parsers of values, for a row's function. `option` is named in the error. */

hepcl_status parse_count(const char *option, const char *text, uint64_t least, uint64_t most,
                         uint64_t *out, hepcl_error *err);
hepcl_status parse_size(const char *option, const char *text, uint64_t *out, hepcl_error *err);
hepcl_status parse_real(const char *option, const char *text, double least, double most,
                        double *out, hepcl_error *err);

enum { MAX_VOLUMES = 256 };

typedef struct volume_list {
    uint32_t at[MAX_VOLUMES];
    size_t count;
} volume_list;

/* Appends a list such as 7,8,9. */
hepcl_status parse_volumes(const char *text, volume_list *out, hepcl_error *err);

/* shared_options.c: the rows that several commands have. */

option_row event_column_option(const char **name);
option_row rename_option(const char **pairs);
option_row units_option(const char **unit);
option_row volumes_option(volume_list *volumes);
option_row device_option(const char **spec);
option_row max_rows_option(uint64_t *rows);
option_row max_work_option(uint64_t *steps);
option_row id_column_option(const char **name);
option_row threads_option(uint64_t *threads);
option_row json_option(bool *wants_json);
/* -o, for a command that fills a folder. */
option_row folder_option(const char **folder);

/* The same row as the first of a paragraph of the help. */
option_row under_heading(const char *heading, option_row row);

#endif
