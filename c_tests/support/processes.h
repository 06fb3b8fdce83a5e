/* Processes for test cases. windows/processes.c has them for Windows. */
#ifndef PROCESSES_H
#define PROCESSES_H

/* Turns a hang into a failure. */
#ifndef PATIENCE_SECONDS
#define PATIENCE_SECONDS 300
#endif

/* For a case that needs new processes. It must not have used OpenCL itself. On Windows they inherit its
 * environment, but not its variables. */
int start_process(void (*run)(void));
int process_succeeded(int process);

/* Runs a process in an empty folder, which is removed afterwards. */
int succeeds_in_new_folder(void (*run)(void));

/* Valid until the next call. */
const char *beside_this_program(const char *file);

#endif
