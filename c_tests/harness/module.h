#pragma once

#include <dlfcn.h>

#include "basics.h"

// A library was wrong. After any other exception the device's state is in doubt.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// A library is missing, or will not take a case.
struct Refusal : Failure {
    explicit Refusal(const std::string &cause, int status = 0) : Failure(cause), status(status) {}
    int status;
};

// A shared library whose names stay out of the global scope, so that two can export the same API.
class Module {
  public:
    explicit Module(const std::vector<std::string> &paths) {
        std::string causes;
        for (const std::string &path : paths) {
            if ((handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL))) return;
            causes += (causes.empty() ? "" : "; ") + std::string(dlerror());
        }
        throw Refusal(causes);
    }

    bool has(const char *name) const { return dlsym(handle, name) != nullptr; }

    template <class Function> Function *get(const char *name) const {
        if (!has(name)) throw Refusal(format("the library lacks %s", name));
        return reinterpret_cast<Function *>(dlsym(handle, name));
    }

  private:
    void *handle = nullptr;
};

// A module's function, typed by its declaration in a header.
#define IMPORT(module, name) (module).get<decltype(name)>(#name)
