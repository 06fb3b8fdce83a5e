#include "processes.h"

#include <ftw.h>
#include <limits.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY_MESSAGE ""
#include "check.h"

int start_process(void (*run)(void)) {
    fflush(NULL);
    pid_t process = fork();
    CHECK(process >= 0);
    if (process) return process;
    alarm(PATIENCE_SECONDS);
    run();
    exit(0);
}

int process_succeeded(int process) {
    int status;
    CHECK_EQ(waitpid(process, &status, 0), process);
    if (WIFSIGNALED(status)) printf("ended by a signal: %s\n", strsignal(WTERMSIG(status)));
    return status == 0;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts, (void)type, (void)place;
    return remove(path);
}

int succeeds_in_new_folder(void (*run)(void)) {
    char folder[] = "/tmp/clfftx-test-XXXXXX";
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    int succeeded = process_succeeded(start_process(run));
    CHECK_EQ(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    return succeeded;
}

const char *beside_this_program(const char *file) {
    static char path[PATH_MAX + NAME_MAX];
    CHECK(readlink("/proc/self/exe", memset(path, 0, sizeof path), PATH_MAX) > 0);
    strcpy(strrchr(path, '/') + 1, file);
    return path;
}
