// A case's input, on the host.
#include <random>

#include "workload.h"

namespace {

// Knuth's MMIX generator, since a pool has up to gigabytes and the Mersenne Twister takes longer. Its high bits
// are good, and they make the value.
using Engine = std::linear_congruential_engine<uint64_t, 6364136223846793005, 1442695040888963407, 0>;

template <class Scalar> std::shared_ptr<const Bytes> pool(size_t bytes) {
    static std::shared_ptr<Bytes> data;
    if (data && data->size() >= bytes) return data;
    // A longer pool starts with the same values. The margin spares most later cases a new one.
    data = std::make_shared<Bytes>(bytes + bytes / 16);
    Engine engine;
    for (unsigned char *at = data->data(), *end = at + data->size(); at + sizeof(Scalar) <= end; at += sizeof(Scalar)) {
        auto value = Scalar(double(int64_t(engine())) * 0x1p-63);
        memcpy(at, &value, sizeof value);
    }
    return data;
}

// Libraries differ on spectra that no real signal has, so mirror the bins whose partners are stored too.
void make_hermitian(const TimedCase &c, Bytes &data) {
    View view(c, c.input);
    unsigned char *planes[] = {data.data(), data.data() + view.plane_bytes()};
    const Side &side = c.input;
    size_t size = view.storage.bytes(), height = side.counts[1], depth = side.counts[2];
    std::vector<size_t> rows = offsets_of(side.counts, side.strides, 1, c.rank());
    for (size_t item = 0; item < c.batch; item++)
        for (size_t row = 0; row < rows.size(); row++) {
            size_t mirror = (height - row % height) % height + (depth - row / height) % depth * height;
            for (size_t x : {size_t(0), c.lengths[0] % 2 ? 0 : side.counts[0] - 1}) {
                auto scalar = [&](size_t y, size_t part) {
                    return view.scalar(planes, item * side.strides.back() + rows[y] + x, part);
                };
                if (mirror == row) view.storage.write(scalar(row, 1), 0);
                if (mirror <= row) continue;
                memcpy(scalar(mirror, 0), scalar(row, 0), size);
                view.storage.write(scalar(mirror, 1), -view.storage.read(scalar(row, 1)));
            }
        }
}

} // namespace

std::shared_ptr<const Bytes> random_input(const TimedCase &c) {
    View view(c, c.input);
    size_t bytes = view.plane_bytes() * c.input.planes(), size = view.storage.bytes();
    // The bytes of random halves also serve as narrow integers.
    auto shared = size <= 2 ? pool<_Float16>(bytes) : size == 4 ? pool<float>(bytes) : pool<double>(bytes);
    if (!needs_hermitian_input(c)) return shared;
    auto spectra = std::make_shared<Bytes>(shared->begin(), shared->begin() + bytes);
    make_hermitian(c, *spectra);
    return spectra;
}
