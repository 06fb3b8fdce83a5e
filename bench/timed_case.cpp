#include "timed_case.h"

#include <algorithm>

static bool is_for_tests_only(const Case &c) {
    for (const Side *side : {&c.input, &c.output})
        if (side->has_callback || side->capacity || !side->reversed.empty()) return true;
    if (Storage{c.output.storage}.is_integer() || c.sums()) return true;
    return c.fill != Fill::random || c.next_batch || c.repeats > 1 || c.same_buffer || c.restricted || c.exact ||
           c.in_host_memory || c.has("magnitude") || !c.refusal.empty();
}

TimedCase::TimedCase(const std::string &text) : Case(parse(text)) {
    if (is_for_tests_only(*this)) throw std::runtime_error("case '" + text + "': a word is for the kernel tests only");
    if (points() > INT32_MAX || batch > INT32_MAX)
        throw std::runtime_error("case '" + text + "': more than 2^31 - 1 points or transforms");
    std::istringstream words(text);
    for (std::string word; words >> word;)
        if (word.rfind("profile=", 0) != 0) name += (name.empty() ? "" : " ") + word;
    line = profile.empty() ? name : name + " profile=" + profile;
    // Through the setter that clFFT has too.
    if (!forward_scale && !backward_scale) float_scales = true;
    if (!backward_scale) backward_scale = 1;
}

double TimedCase::largest_right_error() const {
    if (output.storage == CLFFTX_BFLOAT16) return 2e-2;
    return output.storage == CLFFTX_HALF ? 2e-3 : storage_of(output) == CLFFTX_NATIVE ? 1e-11 : 2e-5;
}

bool TimedCase::is_common() const {
    std::set<std::string> common = {"f32", "f64", "batch", "profile", "forward", "kinds", "conv"};
    if (convolves) common.insert({"real-spectra", "energy"});
    else common.insert("inplace");
    if (!convolves && kinds.empty()) common.insert({"backward", "planar"});
    if (!convolves && domain == Domain::c2c) common.insert("strided");
    return rank() <= 3 && !contains(kinds, CLFFTX_DFT) &&
           std::includes(common.begin(), common.end(), keys.begin(), keys.end());
}

int TimedCase::cosine_type() const {
    for (int type : {2, 3, 4})
        if (!convolves && kinds == std::vector(rank(), clfftxKind(CLFFTX_DCT1 + type - 1))) return type;
    return 0;
}
