// FFTW with FFTW_MEASURE and a thread for each core.
#include <fftw3.h>

#include <thread>

#include "library.h"

namespace {

#define FFTW_PRECISION(Name, Scalar, prefix)                                                                           \
    struct Name {                                                                                                      \
        using Real = Scalar;                                                                                           \
        using Handle = prefix##plan;                                                                                   \
        static constexpr auto c2c = prefix##plan_guru64_dft;                                                           \
        static constexpr auto r2c = prefix##plan_guru64_dft_r2c;                                                       \
        static constexpr auto c2r = prefix##plan_guru64_dft_c2r;                                                       \
        static constexpr auto execute = prefix##execute;                                                               \
        static constexpr auto destroy = prefix##destroy_plan;                                                          \
    }
FFTW_PRECISION(Single, float, fftwf_);
FFTW_PRECISION(Double, double, fftw_);

template <class Api> class FftwPlan : public Plan {
  public:
    FftwPlan(const TimedCase &c, const Arrays &arrays) {
        using Real = typename Api::Real;
        using Complex = Real[2];
        const Side &in = c.input, &out = c.output;
        std::vector<fftw_iodim64> axes;
        for (size_t axis = c.rank(); axis--;)
            axes.push_back({ptrdiff_t(c.lengths[axis]), ptrdiff_t(in.strides[axis]), ptrdiff_t(out.strides[axis])});
        fftw_iodim64 batch{ptrdiff_t(c.batch), ptrdiff_t(in.strides.back()), ptrdiff_t(out.strides.back())};
        void *from = arrays.input[0].get(), *to = arrays.output[0].get();
        int rank = axes.size(), sign = c.is_backward() ? FFTW_BACKWARD : FFTW_FORWARD;
        auto *complex_from = static_cast<Complex *>(from), *complex_to = static_cast<Complex *>(to);
        if (c.domain == Domain::c2c)
            plan = Api::c2c(rank, axes.data(), 1, &batch, complex_from, complex_to, sign, FFTW_MEASURE);
        else if (c.domain == Domain::r2c)
            plan = Api::r2c(rank, axes.data(), 1, &batch, static_cast<Real *>(from), complex_to, FFTW_MEASURE);
        else plan = Api::c2r(rank, axes.data(), 1, &batch, complex_from, static_cast<Real *>(to), FFTW_MEASURE);
        if (!plan) throw Refusal("no plan");
    }
    ~FftwPlan() override { Api::destroy(plan); }

    void enqueue() override { Api::execute(plan); }

  private:
    typename Api::Handle plan;
};

class Fftw : public Library {
  public:
    Fftw() {
        if (!fftwf_init_threads() || !fftw_init_threads()) throw Refusal("cannot start threads");
        fftwf_plan_with_nthreads(std::thread::hardware_concurrency());
        fftw_plan_with_nthreads(std::thread::hardware_concurrency());
    }

    Memory &memory() override { return *host; }

    std::unique_ptr<Plan> plan(const TimedCase &c, const Arrays &arrays) override {
        if (c.is_double) return std::make_unique<FftwPlan<Double>>(c, arrays);
        return std::make_unique<FftwPlan<Single>>(c, arrays);
    }

    void forget() override {
        fftwf_forget_wisdom();
        fftw_forget_wisdom();
    }

  private:
    std::unique_ptr<Memory> host = host_memory();
};

} // namespace

std::unique_ptr<Library> open_fftw() { return std::make_unique<Fftw>(); }
