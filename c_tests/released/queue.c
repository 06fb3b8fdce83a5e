/* All that the frozen programs take from today's tests. */
#include "device.h"

cl_command_queue open_queue(void) { return open_test_device().queue; }
