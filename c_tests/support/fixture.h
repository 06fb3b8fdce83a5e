/* Runs jobs on the linked library. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include <string.h>

#include "cases.h"
#include "check.h"
#include "job.h"

/* The device of the running case. */
extern TestDevice device;
void open_device(void);
/* PoCL, posing as two. It leaves no context open. */
void find_two_devices(cl_device_id ids[2]);
/* For cases that count programs: small work-groups, so that no driver refuses the first kernel, and no
 * PTX, which goes in as a binary. */
void avoid_retries(void);
cl_command_queue new_queue(cl_command_queue_properties properties);
cl_event new_gate(void);
/* Completes and releases the user event. */
void open_gate(cl_event gate);

/* An unbaked plan with the shape's settings. */
clfftPlanHandle make_plan(cl_context context, Shape shape);
void apply_shape(clfftPlanHandle plan, Shape shape);
clfftStatus bake(clfftPlanHandle plan);
size_t temporary_bytes(clfftPlanHandle plan);

/* On one queue, with the plan's own scratch. `after` and `done` may be NULL. */
clfftStatus enqueue_job(clfftPlanHandle plan, Job *job, cl_command_queue queue, cl_event after, cl_event *done);
/* Resets the job, transforms it and checks it. */
void run_job(clfftPlanHandle plan, Job *job, cl_command_queue queue);
/* The same with a job of its own, on the device's queue. */
void check_plan(clfftPlanHandle plan, Shape shape);
/* The same with a plan of its own too. */
void check_shape(Shape shape);

/* Fails unless the call gives this status and the message holds these words. */
#define CHECK_REFUSED(call, status, words)  \
    do {                                    \
        CHECK_STATUS(call, status);         \
        CHECK_MESSAGE(words);               \
    } while (0)

#define CHECK_MESSAGE(words)                                                        \
    do {                                                                            \
        if (!strcasestr(clfftxGetErrorMessage(), words))                            \
            FAIL("the message lacks \"%s\": %s", words, clfftxGetErrorMessage());   \
    } while (0)

#endif
