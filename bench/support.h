#pragma once

#include <dlfcn.h>

#include <chrono>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

constexpr size_t MIB = size_t(1) << 20;

// A library will not take a case. After any other exception the device's state is in doubt.
struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

__attribute__((format(printf, 1, 2))) inline std::string format(const char *pattern, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(text, sizeof text, pattern, arguments);
    va_end(arguments);
    return text;
}

inline std::vector<std::string> split(const std::string &text, char separator) {
    std::vector<std::string> parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
    return parts;
}

inline size_t parse_count(const std::string &text) {
    if (text.empty() || text.size() > 15 || text.find_first_not_of("0123456789") != std::string::npos)
        throw std::runtime_error("'" + text + "' is not a whole number");
    return std::stoull(text);
}

inline double seconds_now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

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
