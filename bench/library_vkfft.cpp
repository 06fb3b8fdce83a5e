#include "library.h"
#include "vkfft_module.h"

namespace {

class VkPlan : public Plan {
  public:
    VkPlan(const Module &module, const VkfftRequest &request)
        : append(IMPORT(module, vkfft_enqueue)), destroy(IMPORT(module, vkfft_destroy)) {
        if (const char *error = IMPORT(module, vkfft_create)(&request, &plan, &scratch_bytes)) throw Refusal(error);
    }
    ~VkPlan() override { destroy(plan); }

    void enqueue() override {
        if (const char *error = append(plan)) throw std::runtime_error(error);
    }

  private:
    decltype(vkfft_enqueue) *append;
    decltype(vkfft_destroy) *destroy;
    VkfftPlan *plan = nullptr;
};

class Vkfft : public Library {
  public:
    Vkfft(const std::string &path, const TestDevice &device, Memory &memory)
        : module({path}), device(device), device_memory(memory) {}

    Memory &memory() override { return device_memory; }
    bool takes_extension(const TimedCase &c) const override { return c.is_common() && c.cosine_type(); }

    std::unique_ptr<Plan> plan(const TimedCase &c, const Arrays &arrays) override {
        VkfftRequest request{};
        request.platform = device.platform;
        request.device = device.id;
        request.context = device.context;
        request.queue = device.queue;
        request.input = cl_mem(arrays.input[0].get());
        request.output = cl_mem(arrays.output[0].get());
        request.input_bytes = arrays.input_plane_bytes;
        request.output_bytes = arrays.output_plane_bytes;
        request.rank = c.rank();
        std::copy(c.lengths.begin(), c.lengths.end(), request.lengths);
        request.batch = c.batch;
        request.is_double = c.is_double;
        request.is_real = c.is_real_dft();
        request.backward = c.is_backward();
        request.strided = c.has("strided");
        request.cosine_type = c.cosine_type();
        return std::make_unique<VkPlan>(module, request);
    }

  private:
    Module module;
    const TestDevice &device;
    Memory &device_memory;
};

} // namespace

std::unique_ptr<Library> open_vkfft(const std::string &path, const TestDevice &device, Memory &memory) {
    return std::make_unique<Vkfft>(path, device, memory);
}
