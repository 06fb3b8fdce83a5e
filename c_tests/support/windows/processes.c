/* With no fork, a program starts itself again, and a variable gives the place of the function to run. */
#include "processes.h"

#include <stdint.h>
#include <string.h>
#include <windows.h>

#include <shellapi.h>

#define LIBRARY_MESSAGE ""
#include "check.h"

static const char VARIABLE[] = "CLFFTX_TEST_FUNCTION";

static intptr_t program_base(void) { return (intptr_t)GetModuleHandleA(NULL); }

__attribute__((constructor)) static void run_if_started_again(void) {
    const char *offset = getenv(VARIABLE);
    if (!offset) return;
    ((void (*)(void))(program_base() + atoi(offset)))();
    exit(0);
}

static int start_in(const char *folder, void (*run)(void)) {
    char program[MAX_PATH], offset[16];
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION process;
    fflush(NULL);
    CHECK(GetModuleFileNameA(NULL, program, sizeof program));
    snprintf(offset, sizeof offset, "%d", (int)((intptr_t)run - program_base()));
    setenv(VARIABLE, offset, 1);
    CHECK(CreateProcessA(program, NULL, NULL, NULL, TRUE, 0, NULL, folder, &startup, &process));
    CloseHandle(process.hThread);
    return HandleToLong(process.hProcess);
}

int start_process(void (*run)(void)) { return start_in(NULL, run); }

int process_succeeded(int process) {
    HANDLE handle = LongToHandle(process);
    DWORD status = WaitForSingleObject(handle, PATIENCE_SECONDS * 1000);
    if (status == WAIT_OBJECT_0) CHECK(GetExitCodeProcess(handle, &status));
    else TerminateProcess(handle, status);
    CloseHandle(handle);
    if (status > 1) printf("ended with %#lx%s\n", status, status == WAIT_TIMEOUT ? ", a timeout" : "");
    return status == 0;
}

int succeeds_in_new_folder(void (*run)(void)) {
    char folder[MAX_PATH + 32] = ""; /* SHFileOperation needs two NULs */
    DWORD length = GetTempPathA(MAX_PATH, folder);
    sprintf(folder + length, "clfftx-test-%lu", GetCurrentProcessId());
    CHECK(length && CreateDirectoryA(folder, NULL));
    int succeeded = process_succeeded(start_in(folder, run));
    CHECK_EQ(SHFileOperationA(&(SHFILEOPSTRUCTA){.wFunc = FO_DELETE, .pFrom = folder, .fFlags = FOF_NO_UI}), 0);
    return succeeded;
}

const char *beside_this_program(const char *file) {
    static char path[2 * MAX_PATH];
    CHECK(GetModuleFileNameA(NULL, path, MAX_PATH));
    strcpy(strrchr(path, '\\') + 1, file);
    return path;
}
