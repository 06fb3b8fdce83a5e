/* A program linked to several of the library's names: a plan of its own runs through each file's functions. */
#include "api.h"

int main(int argc, char **argv) {
    TestDevice device = open_test_device();
    Api linked = {.CreateDefaultPlan = clfftCreateDefaultPlan};
    CHECK(argc > 1);
    for (int a = 1; a < argc; a++) {
        void *library = dlopen(argv[a], RTLD_NOW | RTLD_NOLOAD);
        if (!library) FAIL("%s is not linked", argv[a]);
        Api file = find_api(library, "clAmdFft");
        check_transform(&linked, &file, &device);
    }
    close_test_device(&device);
    return 0;
}
