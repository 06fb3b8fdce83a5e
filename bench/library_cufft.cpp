// cuFFT of CUDA 13, declared here so that no CUDA headers are needed. All work goes to the default stream.
#include "library.h"

namespace {

constexpr int HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2, DEVICE_TO_DEVICE = 3;
constexpr int CUFFT_R2C = 0x2a, CUFFT_C2R = 0x2c, CUFFT_C2C = 0x29, CUFFT_DOUBLE = 0x40;
constexpr int CUFFT_FORWARD = -1, CUFFT_INVERSE = 1;

// data[i] *= filter[i % filter_pairs], two complex numbers for each thread so that it runs at copy speed.
constexpr char MULTIPLY_PTX[] = R"(.version 7.0
.target sm_70
.address_size 64
.visible .entry multiply(.param .u64 data, .param .u64 filter, .param .u32 pairs, .param .u32 filter_pairs)
{
    .reg .pred %p;
    .reg .b32 %r<7>;
    .reg .b64 %rd<4>;
    .reg .f32 %x<4>, %h<4>, %y<4>;
    mov.u32 %r0, %ctaid.x;
    mov.u32 %r1, %ntid.x;
    mov.u32 %r2, %tid.x;
    mad.lo.u32 %r3, %r0, %r1, %r2;
    ld.param.u32 %r4, [pairs];
    setp.ge.u32 %p, %r3, %r4;
    @%p ret;
    ld.param.u32 %r5, [filter_pairs];
    rem.u32 %r6, %r3, %r5;
    ld.param.u64 %rd0, [data];
    ld.param.u64 %rd1, [filter];
    cvta.to.global.u64 %rd0, %rd0;
    cvta.to.global.u64 %rd1, %rd1;
    mad.wide.u32 %rd2, %r3, 16, %rd0;
    mad.wide.u32 %rd3, %r6, 16, %rd1;
    ld.global.v4.f32 {%x0, %x1, %x2, %x3}, [%rd2];
    ld.global.nc.v4.f32 {%h0, %h1, %h2, %h3}, [%rd3];
    mul.f32 %y0, %x1, %h1;
    neg.f32 %y0, %y0;
    fma.rn.f32 %y0, %x0, %h0, %y0;
    mul.f32 %y1, %x1, %h0;
    fma.rn.f32 %y1, %x0, %h1, %y1;
    mul.f32 %y2, %x3, %h3;
    neg.f32 %y2, %y2;
    fma.rn.f32 %y2, %x2, %h2, %y2;
    mul.f32 %y3, %x3, %h2;
    fma.rn.f32 %y3, %x2, %h3, %y3;
    st.global.v4.f32 [%rd2], {%y0, %y1, %y2, %y3};
    ret;
}
)";

Module open_cuda_library(const std::string &name) {
    return Module({name, "/usr/local/cuda/lib64/" + name, "/usr/local/nvidia/lib64/" + name});
}

// A CUDA function that returns 0 on success.
template <class Error, class... Arguments> class Call {
  public:
    Call(const Module &module, const char *name) : name(name), function(module.get<int(Arguments...)>(name)) {}

    int status(Arguments... arguments) const { return function(arguments...); }
    void operator()(Arguments... arguments) const {
        if (int result = function(arguments...)) throw Error(format("%s returned %d", name, result));
    }

  private:
    const char *name;
    int (*function)(Arguments...);
};
template <class... Arguments> using PlanningCall = Call<Refusal, Arguments...>;
template <class... Arguments> using DeviceCall = Call<std::runtime_error, Arguments...>;

class CudaMemory : public Memory {
  public:
    CudaMemory() { select(); }

    // Makes the runtime's context current, for the driver API too.
    void select() const { set_device(0); }

    Allocation allocate(size_t bytes) override {
        void *pointer = nullptr;
        allocate_device(&pointer, bytes);
        return Allocation(pointer, [release = release](void *data) { release.status(data); });
    }
    void upload(void *buffer, const void *data, size_t bytes) override { move(buffer, data, bytes, HOST_TO_DEVICE); }
    void download(void *data, void *buffer, size_t offset, size_t bytes) override {
        move(data, static_cast<char *>(buffer) + offset, bytes, DEVICE_TO_HOST);
    }
    void copy(void *to, void *from, size_t from_offset, size_t bytes) override {
        move(to, static_cast<char *>(from) + from_offset, bytes, DEVICE_TO_DEVICE);
    }
    void poison(void *buffer, size_t bytes) override { fill(buffer, 0xff, bytes); }
    void finish() override { synchronize(); }

  private:
    Module runtime = open_cuda_library("libcudart.so.13");
    PlanningCall<int> set_device{runtime, "cudaSetDevice"};
    DeviceCall<void **, size_t> allocate_device{runtime, "cudaMalloc"};
    DeviceCall<void *> release{runtime, "cudaFree"};
    DeviceCall<void *, const void *, size_t, int> move{runtime, "cudaMemcpy"};
    DeviceCall<void *, int, size_t> fill{runtime, "cudaMemset"};
    DeviceCall<> synchronize{runtime, "cudaDeviceSynchronize"};
};

// One side in cuFFT's advanced layout: the lengths of the enclosing array, slowest first.
std::vector<int> embedding(const Side &side, size_t rank) {
    std::vector<int> lengths = {int(side.extents[rank - 1])};
    for (size_t axis = rank - 1; axis > 0; axis--) lengths.push_back(side.strides[axis] / side.strides[axis - 1]);
    return lengths;
}

class Transform : public Plan {
  public:
    Transform(const Module &cufft, const TimedCase &c, void *input, void *output)
        : input(input), output(output), direction(c.is_backward() ? CUFFT_INVERSE : CUFFT_FORWARD),
          is_complex(c.domain == Domain::c2c), destroy(cufft, "cufftDestroy"),
          run_complex(cufft, c.is_double ? "cufftExecZ2Z" : "cufftExecC2C"),
          run_real(cufft, c.is_backward() ? (c.is_double ? "cufftExecZ2D" : "cufftExecC2R")
                                          : (c.is_double ? "cufftExecD2Z" : "cufftExecR2C")) {
        size_t rank = c.rank();
        const Side &in = c.input, &out = c.output;
        std::vector<int> lengths(c.lengths.rbegin(), c.lengths.rend());
        std::vector<int> in_embed = embedding(in, rank), out_embed = embedding(out, rank);
        bool is_packed = !c.has("strided") && (is_complex || !c.in_place);
        int type = is_complex ? CUFFT_C2C : c.is_backward() ? CUFFT_C2R : CUFFT_R2C;
        if (c.is_double) type |= CUFFT_DOUBLE;
        PlanningCall<int *>(cufft, "cufftCreate")(&handle);
        try {
            PlanningCall<int, int, int *, int *, int, int, int *, int, int, int, int, size_t *>(
                cufft, "cufftMakePlanMany")(handle, rank, lengths.data(), is_packed ? nullptr : in_embed.data(),
                                            in.strides[0], in.strides.back(), is_packed ? nullptr : out_embed.data(),
                                            out.strides[0], out.strides.back(), type, c.batch, &scratch_bytes);
        } catch (const Refusal &) {
            destroy.status(handle);
            throw;
        }
    }
    ~Transform() override { destroy.status(handle); }

    void enqueue() override {
        if (is_complex) run_complex(handle, input, output, direction);
        else run_real(handle, input, output);
    }

  private:
    void *input, *output;
    int handle = 0, direction;
    bool is_complex;
    DeviceCall<int> destroy;
    DeviceCall<int, void *, void *, int> run_complex;
    DeviceCall<int, void *, void *> run_real;
};

class MultiplyKernel {
  public:
    MultiplyKernel() {
        void *module = nullptr;
        PlanningCall<void **, const void *>(driver, "cuModuleLoadData")(&module, MULTIPLY_PTX);
        PlanningCall<void **, void *, const char *>(driver, "cuModuleGetFunction")(&function, module, "multiply");
    }

    void enqueue(void *data, void *filter, unsigned pairs, unsigned filter_pairs) const {
        constexpr unsigned THREADS = 256;
        void *arguments[] = {&data, &filter, &pairs, &filter_pairs};
        launch(function, (pairs + THREADS - 1) / THREADS, 1, 1, THREADS, 1, 1, 0, nullptr, arguments, nullptr);
    }

  private:
    Module driver = open_cuda_library("libcuda.so.1");
    DeviceCall<void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **>
        launch{driver, "cuLaunchKernel"};
    void *function = nullptr;
};

class Convolution : public Plan {
  public:
    Convolution(const Module &cufft, const MultiplyKernel &multiply, const TimedCase &c, const Arrays &arrays)
        : multiply(multiply), filter(arrays.filter), filter_pairs(c.bins() / 2), pairs(filter_pairs * c.batch) {
        bool is_real = c.domain == Domain::r2r;
        std::string shape = format(" %s batch=%zu", joined(c.lengths, "x").c_str(), c.batch);
        TimedCase there((is_real ? "r2c" : "c2c") + shape), back((is_real ? "c2r" : "c2c") + shape + " backward");
        size_t spectrum_bytes = is_real ? View(there, there.output).plane_bytes() : 0;
        spectrum = is_real ? arrays.memory->allocate(spectrum_bytes) : arrays.output[0];
        forward = std::make_unique<Transform>(cufft, there, arrays.input[0].get(), spectrum.get());
        inverse = std::make_unique<Transform>(cufft, back, spectrum.get(), arrays.output[0].get());
        scratch_bytes = spectrum_bytes + std::max(forward->scratch_bytes, inverse->scratch_bytes);
    }

    void enqueue() override {
        forward->enqueue();
        multiply.enqueue(spectrum.get(), filter.get(), pairs, filter_pairs);
        inverse->enqueue();
    }

  private:
    const MultiplyKernel &multiply;
    Allocation filter, spectrum;
    unsigned filter_pairs, pairs;
    std::unique_ptr<Transform> forward, inverse;
};

class Cufft : public Library {
  public:
    // A first plan starts the library, which no case should be charged for.
    Cufft() { Transform(cufft, TimedCase("c2c f32 4 0"), nullptr, nullptr); }

    Memory &memory() override { return device; }
    bool takes_extension(const TimedCase &c) const override {
        return c.is_common() && c.convolves && c.kinds.empty() && !c.is_double && c.bins() % 2 == 0;
    }

    std::unique_ptr<Plan> plan(const TimedCase &c, const Arrays &arrays) override {
        device.select();
        if (!c.is_extension())
            return std::make_unique<Transform>(cufft, c, arrays.input[0].get(), arrays.output[0].get());
        if (!multiply) multiply = std::make_unique<MultiplyKernel>();
        return std::make_unique<Convolution>(cufft, *multiply, c, arrays);
    }

  private:
    CudaMemory device;
    Module cufft = open_cuda_library("libcufft.so.12");
    std::unique_ptr<MultiplyKernel> multiply;
};

} // namespace

std::unique_ptr<Library> open_cufft() { return std::make_unique<Cufft>(); }
