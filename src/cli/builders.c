/* The command lists the programs that the cache lacks, and sends the list to the launcher. That
   forks the builders, which each open the device and take tasks from the list. */
#include "cli/builders.h"

#include "base/cores.h"
#include "base/drivers.h"
#include "cli/cli.h"
#include "stream/building.h"
#include "stream/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each builder takes some hundred megabytes, on a GPU too. */
enum { MOST_BUILDERS = 6 };

/* A builder that hangs, as in a plugin that does not survive a fork, must not stop the command. */
enum { MOST_SECONDS_A_TASK = 120 };

/* Ends the process when its parent ends, so that no builder outlives the command. */
static void follow_parent(pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent) _exit(1);
}

static bool is_not_the_task(void *task, uint64_t program)
{
    return program != ((const missing_program *)task)->program;
}

/* On a GPU a task is one program. PoCL does most of its work at a kernel's first launch, so there a
   task is a whole step, with a job. */
static _Noreturn void build(const hepcl_chain *chain, hepcl_context_options options, bool is_gpu,
                            int socket)
{
    missing_program task;
    options.postpones_build = is_gpu ? is_not_the_task : NULL;
    options.postponing_data = &task;
    hepcl_context *context = NULL;
    alarm(MOST_SECONDS_A_TASK);
    if (hepcl_context_create(&options, &context, NULL) != HEPCL_OK) _exit(1);
    while (read(socket, &task, sizeof task) == sizeof task) {
        alarm(MOST_SECONDS_A_TASK);
        if (is_gpu) step_build(chain, task.step, context);
        else step_rehearse(chain, task.step, context);
    }
    hepcl_context_release(context);
    _exit(0);
}

/* The first message on the socket. The tasks follow, and whichever builder is free reads the next.
 */
typedef struct launch_request {
    uint32_t builders;
    bool is_gpu;
} launch_request;

static _Noreturn void launch(const hepcl_chain *chain, const hepcl_context_options *options,
                             int socket)
{
    launch_request request;
    if (read(socket, &request, sizeof request) != sizeof request) _exit(0);
    const int nowhere = open("/dev/null", O_RDWR);
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (stream != socket) dup2(nowhere, stream);
    const pid_t launcher = getpid();
    for (uint32_t i = 0; i < request.builders; i++)
        if (fork() == 0) {
            follow_parent(launcher);
            build(chain, *options, request.is_gpu, socket);
        }
    while (wait(NULL) > 0) continue;
    _exit(0);
}

static bool list_missing(void *data, uint64_t program)
{
    builders *team = data;
    if (!team->is_listing) return false;
    for (size_t i = 0; i < team->missing_count; i++)
        if (team->missing[i].program == program) return true;
    if (team->missing_count < MOST_MISSING_PROGRAMS)
        team->missing[team->missing_count++] = (missing_program){program, team->listed_step};
    return true;
}

void builders_prepare(const hepcl_chain *chain, hepcl_context_options *options, builders *out)
{
    const uint32_t cores = allowed_cores(options->threads);
    *out = (builders){.chain = chain, .most = cores < MOST_BUILDERS ? cores : MOST_BUILDERS};
    int ends[2];
    /* A user who limits the device's memory has none to spare for further contexts. */
    if (cores < 2 || options->memory_limit ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return;
    const pid_t command = getpid(), launcher = fork();
    if (launcher == 0) {
        close(ends[0]);
        follow_parent(command);
        launch(chain, options, ends[1]);
    }
    close(ends[1]);
    if (launcher < 0) {
        close(ends[0]);
        return;
    }
    out->launcher = launcher;
    out->socket = ends[0];
    options->postpones_build = list_missing;
    options->postponing_data = out;
}

static void send_tasks(builders *team, hepcl_context *context)
{
    team->is_listing = true;
    for (team->listed_step = 0; hepcl_chain_step(team->chain, team->listed_step);
         team->listed_step++)
        step_build(team->chain, team->listed_step, context);
    team->is_listing = false;

    const bool is_gpu = hepcl_context_device(context)->is_gpu;
    missing_program *tasks = team->missing;
    uint32_t count = 0;
    for (size_t i = 0; i < team->missing_count; i++)
        if (is_gpu || !count || tasks[i].step != tasks[count - 1].step) tasks[count++] = tasks[i];
    if (count < 2) return;
    const launch_request request = {count < team->most ? count : team->most, is_gpu};
    send(team->socket, &request, sizeof request, MSG_NOSIGNAL);
    for (uint32_t i = 0; i < count; i++) send(team->socket, &tasks[i], sizeof *tasks, MSG_NOSIGNAL);
}

void builders_run(builders *team, hepcl_context *context)
{
    if (!team->launcher) return;
    if (context && compiles_in_turn(hepcl_context_device(context))) send_tasks(team, context);
    close(team->socket);
    /* PoCL's compiler may have replaced the handlers. */
    catch_interrupts();
    do
        if (check_interrupt(NULL) != HEPCL_OK) kill(team->launcher, SIGKILL);
    while (waitpid(team->launcher, NULL, 0) < 0 && errno == EINTR);
}
