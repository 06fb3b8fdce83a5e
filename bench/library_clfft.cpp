// clfftx and clFFT, through the API that they share.
#include <cstdlib>

#include "library.h"

namespace {

void set_variable(const char *name, const std::string &value) {
    if (value.empty()) unsetenv(name);
    else setenv(name, value.c_str(), 1);
}

class BakedPlan : public Plan {
  public:
    BakedPlan(const Module &module, const TestDevice &device, const TimedCase &c, const Arrays &arrays)
        : plan(module, device, c), direction(c.direction()), input(handles_of(arrays.input)),
          output(handles_of(arrays.output)) {
        plan.state(c, *arrays.attachments);
        plan.bake();
        scratch_bytes = plan.scratch_bytes();
    }

    void enqueue() override try {
        plan.enqueue(direction, input.data(), output.data());
    } catch (const Refusal &refusal) {
        throw std::runtime_error(refusal.what()); // the device's state is in doubt
    }

  private:
    ClfftPlan plan;
    clfftDirection direction;
    std::vector<cl_mem> input, output;
};

class ClfftApi : public Library {
  public:
    ClfftApi(const std::string &path, ClfftFlavour flavour, const TestDevice &device, Memory &memory)
        : module({path}), flavour(flavour), device(device), device_memory(memory) {
        bool is_clfftx = module.has("clfftxGetErrorMessage");
        if (is_clfftx == (flavour == ClfftFlavour::original))
            throw Refusal(is_clfftx ? "the library found is clfftx" : "the library found is not clfftx");
        if (const char *profile = getenv("CLFFTX_DEVICE_PROFILE")) default_profile = profile;
        set_up(module);
    }

    Memory &memory() override { return device_memory; }
    bool has_planar() const override { return true; }
    bool takes_extension(const TimedCase &) const override { return flavour != ClfftFlavour::original; }

    std::unique_ptr<Plan> plan(const TimedCase &c, const Arrays &arrays) override {
        set_variable("CLFFTX_PORTABLE", flavour == ClfftFlavour::portable ? "1" : "");
        set_variable("CLFFTX_DEVICE_PROFILE", c.profile.empty() ? default_profile : c.profile);
        return std::make_unique<BakedPlan>(module, device, c, arrays);
    }

    void forget() override {
        IMPORT(module, clfftTeardown)();
        set_up(module);
    }

  private:
    Module module;
    ClfftFlavour flavour;
    const TestDevice &device;
    Memory &device_memory;
    std::string default_profile;
};

} // namespace

std::unique_ptr<Library> open_clfft_api(const std::string &path, ClfftFlavour flavour, const TestDevice &device,
                                        Memory &memory) {
    return std::make_unique<ClfftApi>(path, flavour, device, memory);
}
