/* Turns signals into errors, so that the command can remove its unfinished files before it ends. */
#include "cli/cli.h"

#include <signal.h>

static volatile sig_atomic_t caught;

static void note_signal(int number)
{
    caught = number;
}

void catch_interrupts(void)
{
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = (int)SA_RESETHAND};
    /* PoCL replaces the handlers when it starts, so remember what nohup asked for. */
    static bool ignored[HEPCL_LENGTH(numbers)];
    for (size_t i = 0; i < HEPCL_LENGTH(numbers); i++) {
        struct sigaction before;
        sigaction(numbers[i], &action, &before);
        ignored[i] |= before.sa_handler == SIG_IGN;
        if (ignored[i]) signal(numbers[i], SIG_IGN);
    }
    /* These become errors of the write. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

hepcl_status check_interrupt(hepcl_error *err)
{
    return caught ? HEPCL_FAIL(err, HEPCL_E_OUTPUT, "interrupted") : HEPCL_OK;
}

void pass_on_interrupt(void)
{
    if (!caught) return;
    signal(caught, SIG_DFL);
    raise(caught);
}
