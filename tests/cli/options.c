/* What all commands get from the one parser of options. */
#include "support/fixture.h"

Test(options, a_name_may_be_cut_short_while_it_fits_only_one_option)
{
    cr_assert(strstr(succeed("hepcl simulate tracker --ev=2 --p 0 --out e").messages, "2 events"));
    expect_failure("hepcl score a b --min 3", 2, "unknown option --min");
}

Test(options, errors_name_the_option_and_what_it_takes)
{
    expect_failure("hepcl simulate tracker --seed", 2, "--seed needs a value");
    expect_failure("hepcl simulate tracker -x", 2, "unknown option -x");
    expect_failure("hepcl devices --json=1", 2, "unknown option --json=1");
    expect_failure("hepcl devices all", 2, "unexpected argument 'all'");
    expect_failure("hepcl simulate tracker --pileup 1.5", 2, "whole number from 0 to 100000");
    expect_failure("hepcl compare a b --min-overlap 2", 2, "a number from 0 to 1, not '2'");
}

Test(options, help_is_wrapped_and_keeps_its_columns)
{
    const char *help = succeed("hepcl train-gbts -h").output;
    cr_assert(strstr(help, "\n\n  -o, --output DIR     the folder,"), "%s", help);
    cr_assert(strstr(help, "else the file\n                       beside them"), "%s", help);
    cr_assert(strstr(succeed("hepcl compare --help").output,
                     "  --max-outliers SHARE\n                       of the common rows"));
}
