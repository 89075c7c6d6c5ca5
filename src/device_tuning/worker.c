/* Starts and stops worker processes, and passes requests and replies as single messages. */
#include "device_tuning/worker.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 100 };

static _Noreturn void serve_requests(const worker_setup *setup, int socket)
{
    /* The parent takes an interrupt, and no worker outlives it. A driver's chatter stays out of the
       report. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    worker_request request;
    while (recv(socket, &request, sizeof request, 0) == sizeof request) {
        worker_reply reply = {0};
        reply.failure.status = setup->serve(setup, &request, &reply, &reply.failure);
        send(socket, &reply, sizeof reply, MSG_NOSIGNAL);
    }
    _exit(0);
}

static hepcl_status start(worker_process *worker, const worker_setup *setup, hepcl_error *err)
{
    int ends[2] = {-1, -1};
    fflush(NULL);
    const pid_t id = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) ? -1 : fork();
    const int cause = errno;
    if (id <= 0) close(ends[0]);
    if (!id) serve_requests(setup, ends[1]);
    close(ends[1]);
    if (id < 0)
        return HEPCL_FAIL(err, HEPCL_E_MEMORY, "cannot start a process: %s", strerror(cause));
    *worker = (worker_process){.id = id, .socket = ends[0]};
    return HEPCL_OK;
}

hepcl_status worker_send(worker_process *worker, const worker_setup *setup,
                         const worker_request *request, hepcl_error *err)
{
    if (!worker->id) HEPCL_TRY(start(worker, setup, err));
    /* If the worker has died, worker_receive will say so. */
    send(worker->socket, request, sizeof *request, MSG_NOSIGNAL);
    worker->is_busy = true;
    return HEPCL_OK;
}

/* Returns the process's status, as waitpid gives it. */
static int end_process(worker_process *worker)
{
    int status = 0;
    kill(worker->id, SIGKILL);
    while (waitpid(worker->id, &status, 0) < 0 && errno == EINTR) continue;
    close(worker->socket);
    *worker = (worker_process){0};
    return status;
}

void worker_stop(worker_process *worker)
{
    if (worker->id) end_process(worker);
}

static void take_reply(worker_process *worker, worker_reply *reply)
{
    worker->is_busy = false;
    if (recv(worker->socket, reply, sizeof *reply, 0) == sizeof *reply) {
        if (reply->failure.status != HEPCL_OK) worker_stop(worker);
        return;
    }
    const int status = end_process(worker);
    *reply = (worker_reply){0};
    hepcl_error_set(&reply->failure, HEPCL_E_DEVICE, "the driver ended the process: %s",
                    WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it called exit");
}

worker_process *worker_receive(worker_process *pool, size_t count, worker_reply *reply)
{
    struct pollfd sockets[MOST_WORKERS];
    for (size_t i = 0; i < count; i++)
        sockets[i] = (struct pollfd){.fd = pool[i].is_busy ? pool[i].socket : -1, .events = POLLIN};
    if (poll(sockets, count, PATIENCE_MS) <= 0) return NULL;
    for (size_t i = 0; i < count; i++)
        if (sockets[i].revents) {
            take_reply(&pool[i], reply);
            return &pool[i];
        }
    return NULL;
}
