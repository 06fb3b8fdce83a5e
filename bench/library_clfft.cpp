// clfftx and clFFT, through the API that they share.
#include <cstdlib>

#include "clfftx.h"
#include "library.h"

namespace {

clfftLayout layout_name(const Layout &layout, bool is_hermitian) {
    if (layout.components * layout.planes == 1) return CLFFT_REAL;
    if (layout.planes == 2) return is_hermitian ? CLFFT_HERMITIAN_PLANAR : CLFFT_COMPLEX_PLANAR;
    return is_hermitian ? CLFFT_HERMITIAN_INTERLEAVED : CLFFT_COMPLEX_INTERLEAVED;
}

void set_variable(const char *name, const std::string &value) {
    if (value.empty()) unsetenv(name);
    else setenv(name, value.c_str(), 1);
}

#define CALL(name, ...) check<Refusal>(IMPORT(module, name)(__VA_ARGS__), #name)

class ClfftPlan : public Plan {
  public:
    ClfftPlan(const Module &module, cl_command_queue queue) : module(module), queue(queue) {}
    ~ClfftPlan() override {
        if (handle) IMPORT(module, clfftDestroyPlan)(&handle);
    }

    void bake(cl_context context, const Case &c, const Arrays &arrays) {
        Layout in = c.input(), out = c.output();
        auto rank = clfftDim(c.lengths.size());
        CALL(clfftCreateDefaultPlan, &handle, context, rank, c.lengths.data());
        CALL(clfftSetPlanPrecision, handle, c.is_double ? CLFFT_DOUBLE : CLFFT_SINGLE);
        set_extensions(c, cl_mem(arrays.filter.get()));
        // Real data on both sides is stated by the kinds, or by one real layout of a convolution.
        if (!c.cosine_type())
            CALL(clfftSetLayout, handle, layout_name(in, c.kind == Kind::c2r),
                 c.kind == Kind::rconv ? CLFFT_HERMITIAN_INTERLEAVED : layout_name(out, c.kind == Kind::r2c));
        CALL(clfftSetResultLocation, handle, c.in_place ? CLFFT_INPLACE : CLFFT_OUTOFPLACE);
        CALL(clfftSetPlanInStride, handle, rank, in.strides.data());
        CALL(clfftSetPlanOutStride, handle, rank, out.strides.data());
        CALL(clfftSetPlanDistance, handle, in.distance, out.distance);
        CALL(clfftSetPlanBatchSize, handle, c.batch);
        CALL(clfftSetPlanScale, handle, CLFFT_BACKWARD, 1);
        CALL(clfftBakePlan, handle, 1, &queue, nullptr, nullptr);
        CALL(clfftGetTmpBufSize, handle, &scratch_bytes);
        direction = c.backward ? CLFFT_BACKWARD : CLFFT_FORWARD;
        for (const Buffer &plane : arrays.input) input.push_back(cl_mem(plane.get()));
        for (const Buffer &plane : arrays.output) output.push_back(cl_mem(plane.get()));
    }

    void enqueue() override {
        check<std::runtime_error>(
            transform(handle, direction, 1, &queue, 0, nullptr, nullptr, input.data(), output.data(), nullptr),
            "clfftEnqueueTransform");
    }

  private:
    template <class Error> void check(clfftStatus status, const char *call) const {
        if (status == CLFFT_SUCCESS) return;
        std::string cause = module.has("clfftxGetErrorMessage") ? IMPORT(module, clfftxGetErrorMessage)() : "";
        throw Error(format("%s returned %d %.400s", call, int(status), cause.c_str()));
    }

    void set_extensions(const Case &c, cl_mem filter) {
        size_t rank = c.lengths.size();
        if (c.cosine_type()) {
            std::vector<clfftxKind> kinds(rank, clfftxKind(CLFFTX_DCT1 + c.cosine_type() - 1));
            CALL(clfftxSetPlanKinds, handle, rank, kinds.data());
        }
        if (c.is_convolution()) {
            clfftxConvolution convolution{};
            convolution.size = sizeof convolution;
            convolution.spectra = filter;
            CALL(clfftxSetPlanConvolution, handle, &convolution);
        }
        if (c.padded) {
            std::vector<clfftxWindow> windows;
            for (size_t axis = 0; axis < rank; axis++)
                windows.push_back({sizeof(clfftxWindow), 0, c.input().extents[axis], 0});
            CALL(clfftxSetPlanWindows, handle, CLFFTX_INPUT, rank, windows.data());
        }
        if (c.half)
            for (clfftxSide side : {CLFFTX_INPUT, CLFFTX_OUTPUT}) CALL(clfftxSetPlanStorage, handle, side, CLFFTX_HALF);
    }

    const Module &module;
    cl_command_queue queue;
    decltype(clfftEnqueueTransform) *transform = IMPORT(module, clfftEnqueueTransform);
    clfftPlanHandle handle = 0;
    clfftDirection direction = CLFFT_FORWARD;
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
        set_up();
    }

    Memory &memory() override { return device_memory; }
    bool has_planar() const override { return true; }
    bool takes_extension(const Case &) const override { return flavour != ClfftFlavour::original; }

    std::unique_ptr<Plan> plan(const Case &c, const Arrays &arrays) override {
        set_variable("CLFFTX_PORTABLE", flavour == ClfftFlavour::portable ? "1" : "");
        set_variable("CLFFTX_DEVICE_PROFILE", c.profile.empty() ? default_profile : c.profile);
        auto plan = std::make_unique<ClfftPlan>(module, device.queue);
        plan->bake(device.context, c, arrays);
        return plan;
    }

    void forget() override {
        IMPORT(module, clfftTeardown)();
        set_up();
    }

  private:
    void set_up() {
        clfftSetupData data{clfftVersionMajor, clfftVersionMinor, clfftVersionPatch, 0};
        IMPORT(module, clfftSetup)(&data);
    }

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
