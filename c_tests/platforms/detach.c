/* Calls from a DLL's detach, which runs under the loader's lock and, at exit, after the other threads were ended. */
#include <dlfcn.h>
#include <windows.h>

#include "fixture.h"
#include "spy.h"

static Job job;
static clfftPlanHandle *owned_plan;

static void *load_plugin(void (*after_cleaning_up)(clfftStatus, clfftStatus)) {
    start_spy();
    open_device();
    void *plugin = dlopen(beside_this_program("plugin.dll"), RTLD_NOW);
    if (!plugin) FAIL("%s", dlerror());
    *(void **)dlsym(plugin, "after_cleaning_up") = after_cleaning_up;
    job = job_new(&device, shape_needing_scratch(), 1);
    owned_plan = dlsym(plugin, "owned_plan");
    run_job(*owned_plan = make_plan(device.context, job.shape), &job, device.queue);
    return plugin;
}

static void check_statuses(clfftStatus destroyed, clfftStatus torn_down) { CHECK(!destroyed && !torn_down); }

static void when_it_is_freed(void) {
    void *plugin = load_plugin(check_statuses);
    CHECK(references_held() > 0);
    CHECK_EQ(dlclose(plugin), 0);
    check_nothing_held();
    check_shape(job.shape);
}

static HANDLE stalled;
static atomic_int driver_calls;

static cl_int stall(const char *call) {
    if (strcmp(call, "clEnqueueNDRangeKernel") == 0) SignalObjectAndWait(stalled, GetCurrentThread(), INFINITE, FALSE);
    return CL_SUCCESS;
}

static cl_int count_call(const char *call) {
    (void)call;
    driver_calls++;
    return CL_SUCCESS;
}

static DWORD WINAPI hold_a_plan(void *plan) { return enqueue_job((clfftPlanHandle)plan, &job, device.queue, NULL, NULL); }

/* The exit status is settled by now. */
static void leave_verdict(clfftStatus destroyed, clfftStatus torn_down) {
    if (!destroyed && !torn_down && !*owned_plan && !driver_calls) CreateDirectoryA("ended-well", NULL);
}

static void exit_during_a_transform(void) {
    load_plugin(leave_verdict);
    spy->before = stall;
    stalled = CreateEventA(NULL, FALSE, FALSE, NULL);
    CHECK(CreateThread(NULL, 0, hold_a_plan, (void *)make_plan(device.context, job.shape), 0, NULL));
    CHECK_EQ(WaitForSingleObject(stalled, INFINITE), WAIT_OBJECT_0);
    spy->before = count_call;
}

static void at_exit_while_a_thread_holds_a_plan(void) {
    CHECK(process_succeeded(start_process(exit_during_a_transform)));
    CHECK(RemoveDirectoryA("ended-well"));
}

MAIN(CASE(when_it_is_freed), CASE(at_exit_while_a_thread_holds_a_plan))
