// A host that loads the library as OpenCV does: it renames the header's functions, and exports
// _pfn variables of its own, each of which starts at a stub that looks up the plain name.
#define clAmdFftCreateDefaultPlan clAmdFftCreateDefaultPlan_
#define clAmdFftBakePlan clAmdFftBakePlan_
#define clAmdFftEnqueueTransform clAmdFftEnqueueTransform_
#define clAmdFftDestroyPlan clAmdFftDestroyPlan_
#include <clAmdFft.h>
#undef clAmdFftCreateDefaultPlan
#undef clAmdFftBakePlan
#undef clAmdFftEnqueueTransform
#undef clAmdFftDestroyPlan

#include <dlfcn.h>

#include <initializer_list>

#define LIBRARY_MESSAGE ""
#include "check.h"
#include "job.h"

static int lookups;

static void *look_up(const char *name) {
    void *library = dlopen("libclAmdFft.Runtime.so", RTLD_LAZY | RTLD_GLOBAL);
    if (!library) FAIL("%s", dlerror());
    lookups++;
    return dlsym(library, name);
}

#define DEFINE_PFN(name)                                                  \
    decltype(&name##_) name##_pfn = [](auto... arguments) -> clAmdFftStatus { \
        extern decltype(&name##_) name##_pfn;                             \
        name##_pfn = reinterpret_cast<decltype(&name##_)>(look_up(#name)); \
        return name##_pfn(arguments...);                                  \
    };

DEFINE_PFN(clAmdFftCreateDefaultPlan)
DEFINE_PFN(clAmdFftBakePlan)
DEFINE_PFN(clAmdFftEnqueueTransform)
DEFINE_PFN(clAmdFftDestroyPlan)

// A host's function of the same name must not capture the library's own calls either.
extern "C" clfftStatus clfftBakePlan(clfftPlanHandle, cl_uint, cl_command_queue *,
                                     void(CL_CALLBACK *)(clfftPlanHandle, void *), void *) {
    FAIL("the library called its host");
}

int main() {
    TestDevice device = open_test_device();
    clAmdFftSetupData setup;
    CHECK_FFT(clAmdFftInitSetupData(&setup));
    for (bool bake : {false, true}) {
        clAmdFftPlanHandle plan;
        Job job = job_new(&device, complex_shape(16, 0, 0), 1);
        CHECK_FFT(clAmdFftCreateDefaultPlan_pfn(&plan, device.context, CLFFT_1D, job.shape.lengths));
        if (bake) CHECK_FFT(clAmdFftBakePlan_pfn(plan, 1, &device.queue, nullptr, nullptr));
        CHECK_FFT(clAmdFftEnqueueTransform_pfn(plan, CLFFT_FORWARD, 1, &device.queue, 0, nullptr, nullptr, job.in,
                                               job.out, nullptr));
        job_check(&job, device.queue);
        CHECK_FFT(clAmdFftDestroyPlan_pfn(&plan));
        job_free(&job);
        CHECK_EQ(lookups, bake ? 4 : 3);
    }
    CHECK(dlsym(RTLD_DEFAULT, "clAmdFftBakePlan_pfn") == &clAmdFftBakePlan_pfn);
    close_test_device(&device);
}
