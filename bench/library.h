// What the benchmark needs of an FFT library. Transforms are unnormalised in both directions.
#pragma once

#include "workload.h"

class Plan {
  public:
    Plan() = default;
    Plan(const Plan &) = delete;
    virtual ~Plan() = default;
    virtual void enqueue() = 0;

    size_t scratch_bytes = 0;
};

class Library {
  public:
    virtual ~Library() = default;
    virtual Memory &memory() = 0;
    // A library without planar data is timed on the same transform interleaved.
    virtual bool has_planar() const { return false; }
    // Whether the benchmark can state this extension to the library, which may still refuse it.
    virtual bool takes_extension(const TimedCase &) const { return false; }
    // Throws a Refusal for a case that the library rejects.
    virtual std::unique_ptr<Plan> plan(const TimedCase &c, const Arrays &arrays) = 0;
    // With no plan alive, drops what would make the next planning warm.
    virtual void forget() {}
};

// Each throws a Refusal if its library is not on this machine.
enum class ClfftFlavour { clfftx, portable, original };
std::unique_ptr<Library> open_clfft_api(const std::string &path, ClfftFlavour flavour, const TestDevice &device,
                                        Memory &memory);
std::unique_ptr<Library> open_vkfft(const std::string &path, const TestDevice &device, Memory &memory);
std::unique_ptr<Library> open_cufft();
std::unique_ptr<Library> open_fftw();
