#include "team.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <map>

// Record locks on two bytes of one file, which the system releases when a worker dies.
enum { GATE, DEVICE };

void Seat::lock(short type, int byte) {
    struct flock range = {};
    range.l_type = type;
    range.l_start = byte;
    range.l_len = 1;
    while (fcntl(lock_file, F_SETLKW, &range) != 0)
        if (errno != EINTR) throw std::runtime_error(format("cannot lock: %s", strerror(errno)));
}

void Seat::begin_preparing() {
    lock(F_WRLCK, GATE);
    lock(F_RDLCK, DEVICE);
    lock(F_UNLCK, GATE);
}

void Seat::begin_timing() {
    lock(F_UNLCK, DEVICE);
    lock(F_RDLCK, GATE);
    lock(F_WRLCK, DEVICE);
}

void Seat::end_turn() {
    lock(F_UNLCK, DEVICE);
    lock(F_UNLCK, GATE);
}

size_t Seat::take_case() {
    if (progress.case_index == Progress::NONE) progress.case_index = next_case++;
    return progress.case_index;
}

void Seat::guard(int library, const std::function<void()> &step) {
    progress.library = library;
    alarm(timeout);
    try {
        step();
    } catch (const std::exception &error) {
        snprintf(progress.cause, sizeof progress.cause, "%s", error.what());
        _exit(1);
    }
    alarm(0);
    progress.library = Progress::NONE;
}

static std::string cause_of_death(const Progress &progress, int status) {
    if (*progress.cause) return progress.cause;
    if (!WIFSIGNALED(status)) return format("exit status %d", WEXITSTATUS(status));
    return WTERMSIG(status) == SIGALRM ? "timed out" : strsignal(WTERMSIG(status));
}

bool run_team(size_t jobs, unsigned timeout, const std::function<void(Seat &)> &work) {
    auto *next_case = shared_array<std::atomic<long>>(1);
    Progress *progresses = shared_array<Progress>(jobs);
    FILE *lock_file = tmpfile();
    if (!lock_file) throw std::runtime_error("cannot create a temporary file");

    std::map<pid_t, Progress *> workers;
    auto start = [&](Progress *progress) {
        fflush(nullptr);
        pid_t id = fork();
        if (id < 0) throw std::runtime_error("cannot start a worker");
        workers[id] = progress;
        if (id > 0) return;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        try {
            Seat seat(*progress, *next_case, fileno(lock_file), timeout);
            work(seat);
        } catch (const std::exception &error) {
            snprintf(progress->cause, sizeof progress->cause, "%s", error.what());
            _exit(1);
        }
        fflush(nullptr);
        _exit(0);
    };
    for (size_t job = 0; job < jobs; job++) start(progresses + job);

    bool is_complete = true;
    for (int status; !workers.empty();) {
        auto ended = workers.extract(wait(&status));
        if (ended.empty() || status == 0) continue;
        if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE) return false; // nobody reads the results
        Progress *progress = ended.mapped();
        std::string cause = cause_of_death(*progress, status);
        if (progress->library != Progress::NONE) {
            snprintf(progress->failures[progress->library], sizeof progress->failures[0], "%s", cause.c_str());
            progress->library = Progress::NONE;
            *progress->cause = 0;
        } else {
            is_complete = false;
            fprintf(stderr, "a worker stopped: %s\n", cause.c_str());
            if (progress->case_index == Progress::NONE) continue;
            fprintf(stderr, "case %ld is left out\n", progress->case_index);
            *progress = Progress{};
        }
        start(progress);
    }
    return is_complete;
}
