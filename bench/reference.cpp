#include "reference.h"

#include <fftw3.h>

#include <future>
#include <mutex>
#include <thread>

namespace {

using Array = std::shared_ptr<long double>;

constexpr size_t CHECKED_POINTS = 1 << 16, MOST_CHECKED_TRANSFORMS = 256, THREADS = 4;

Array make_array(size_t scalars) {
    Array array(fftwl_alloc_real(scalars), fftwl_free);
    if (!array) throw std::bad_alloc();
    return array;
}

fftwl_complex *as_complex(const Array &array) { return reinterpret_cast<fftwl_complex *>(array.get()); }

// One out-of-place transform that any number of threads may run on arrays of their own.
class Transform {
  public:
    Transform(const Case &c, Kind kind, bool backward) : kind(kind) {
        std::vector<int> n(c.lengths.rbegin(), c.lengths.rend());
        int rank = n.size(), sign = backward ? FFTW_BACKWARD : FFTW_FORWARD;
        Array in = make_array(2 * c.points()), out = make_array(2 * c.points());
        std::vector<fftwl_r2r_kind> cosines(rank, kind == Kind::dct2   ? FFTW_REDFT10
                                                  : kind == Kind::dct3 ? FFTW_REDFT01
                                                                       : FFTW_REDFT11);
        std::lock_guard<std::mutex> lock(planner);
        plan = kind == Kind::c2c ? fftwl_plan_dft(rank, n.data(), as_complex(in), as_complex(out), sign, FFTW_ESTIMATE)
               : kind == Kind::r2c ? fftwl_plan_dft_r2c(rank, n.data(), in.get(), as_complex(out), FFTW_ESTIMATE)
               : kind == Kind::c2r ? fftwl_plan_dft_c2r(rank, n.data(), as_complex(in), out.get(), FFTW_ESTIMATE)
                                   : fftwl_plan_r2r(rank, n.data(), in.get(), out.get(), cosines.data(), FFTW_ESTIMATE);
        if (!plan) throw std::runtime_error("FFTW has no plan for the reference");
    }
    Transform(const Transform &) = delete;

    ~Transform() {
        std::lock_guard<std::mutex> lock(planner);
        fftwl_destroy_plan(plan);
    }

    void run(const Array &in, const Array &out) const {
        if (kind == Kind::c2c) fftwl_execute_dft(plan, as_complex(in), as_complex(out));
        else if (kind == Kind::r2c) fftwl_execute_dft_r2c(plan, in.get(), as_complex(out));
        else if (kind == Kind::c2r) fftwl_execute_dft_c2r(plan, as_complex(in), out.get());
        else fftwl_execute_r2r(plan, in.get(), out.get());
    }

  private:
    static inline std::mutex planner;
    Kind kind;
    fftwl_plan plan;
};

Array gather_input(const Case &c, const Data &data, size_t transform) {
    Layout layout = c.input();
    size_t parts = layout.components * layout.planes, step = imaginary_step(layout, layout.plane_bytes());
    auto [width, height, depth] = layout.extents;
    size_t full_width = c.padded ? c.lengths[0] : width;
    size_t full_height = c.padded && c.lengths.size() > 1 ? c.lengths[1] : height;
    Array array = make_array(2 * c.points());
    if (c.padded) std::fill_n(array.get(), 2 * c.points(), 0);
    for (size_t row = 0; row < height * depth; row++) {
        const unsigned char *from = data.input->data() + layout.offset(transform, row * width) * layout.element_bytes();
        long double *to = array.get() + (row / height * full_height + row % height) * full_width * parts;
        for (size_t x = 0; x < width; x++)
            for (size_t part = 0; part < parts; part++)
                *to++ = read_scalar(from + x * layout.strides[0] * layout.element_bytes() + part * step,
                                    layout.scalar_bytes);
    }
    return array;
}

void multiply(const Case &c, const Bytes &filter, fftwl_complex *spectrum) {
    size_t size = c.scalar_bytes();
    for (size_t bin = 0; bin < c.bins(); bin++) {
        long double re = read_scalar(&filter[2 * bin * size], size),
                    im = read_scalar(&filter[(2 * bin + 1) * size], size);
        long double real_part = spectrum[bin][0] * re - spectrum[bin][1] * im;
        spectrum[bin][1] = spectrum[bin][0] * im + spectrum[bin][1] * re;
        spectrum[bin][0] = real_part;
    }
}

} // namespace

std::vector<Expected> compute_reference(const Case &c, const Data &data) {
    size_t least = c.points() > MIB ? 2 : 4;
    size_t count = std::min(c.batch, std::clamp(CHECKED_POINTS / c.points(), least, MOST_CHECKED_TRANSFORMS));
    Transform first(c, c.kind == Kind::conv ? Kind::c2c : c.kind == Kind::rconv ? Kind::r2c : c.kind, c.backward);
    std::unique_ptr<Transform> inverse;
    if (c.is_convolution())
        inverse = std::make_unique<Transform>(c, c.kind == Kind::conv ? Kind::c2c : Kind::c2r, true);

    std::vector<Expected> expected(count);
    auto compute_share = [&](size_t start) {
        for (size_t index = start; index < count; index += THREADS) {
            size_t transform = index * (c.batch - 1) / std::max<size_t>(count - 1, 1);
            Array in = gather_input(c, data, transform), out = make_array(2 * c.points());
            first.run(in, out);
            if (inverse) {
                multiply(c, data.filter, as_complex(out));
                inverse->run(out, in);
            }
            expected[index] = {transform, inverse ? in : out};
        }
    };
    std::vector<std::future<void>> shares;
    for (size_t start = 0; start < std::min(count, THREADS); start++)
        shares.push_back(std::async(std::launch::async, compute_share, start));
    for (auto &share : shares) share.get();
    return expected;
}
