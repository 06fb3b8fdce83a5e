// Small helpers of the kernel tests and the benchmark.
#pragma once

#include <chrono>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

constexpr size_t MIB = size_t(1) << 20;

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

inline std::string joined(const std::vector<size_t> &numbers, const char *separator) {
    std::string text;
    for (size_t number : numbers) text += (text.empty() ? "" : separator) + std::to_string(number);
    return text;
}

inline size_t parse_count(const std::string &text) {
    if (text.empty() || text.size() > 15 || text.find_first_not_of("0123456789") != std::string::npos)
        throw std::runtime_error("'" + text + "' is not a whole number");
    return std::stoull(text);
}

inline double seconds_now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// No prime factor above 13.
inline bool is_smooth(size_t length) {
    for (size_t prime : {2, 3, 5, 7, 11, 13})
        while (length % prime == 0) length /= prime;
    return length == 1;
}

inline size_t smooth_below(size_t length) {
    while (!is_smooth(length)) length--;
    return length;
}

using Bytes = std::vector<unsigned char>;

template <class T> T read_as(const unsigned char *at) {
    T value;
    memcpy(&value, at, sizeof value);
    return value;
}

// The lines of a list without blank ones and # comments. The path - is standard input.
inline std::vector<std::string> read_lines(const std::string &path) {
    std::ifstream file(path == "-" ? "/dev/stdin" : path);
    if (!file) throw std::runtime_error("cannot read " + path);
    std::vector<std::string> lines;
    for (std::string line; std::getline(file, line);) {
        line = line.substr(0, line.find('#'));
        line.erase(line.find_last_not_of(" \t\r") + 1);
        if (!line.empty()) lines.push_back(line);
    }
    return lines;
}

// Every `count`th case from `index` on.
struct Shard {
    size_t index = 0, count = 1;

    static Shard parse(const std::string &text) {
        std::vector<std::string> parts = split(text, '/');
        if (parts.size() != 2 || parse_count(parts[0]) >= parse_count(parts[1]))
            throw std::runtime_error("a shard is I/N, with I from 0 to N - 1");
        return {parse_count(parts[0]), parse_count(parts[1])};
    }

    size_t case_at(size_t position) const { return position * count + index; }
};
