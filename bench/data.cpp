#include "data.h"

#include <map>

#include "random.h"

namespace {

template <class T, class Round> void fill(Bytes &bytes, Random random, Round round) {
    for (size_t at = 0; at + sizeof(T) <= bytes.size(); at += sizeof(T)) {
        T value = T(round(random.signed_unit()));
        memcpy(&bytes[at], &value, sizeof value);
    }
}

Bytes random_scalars(size_t bytes, size_t scalar_bytes, uint64_t seed) {
    Bytes data(bytes);
    auto unchanged = [](double value) { return value; };
    if (scalar_bytes == 2) fill<uint16_t>(data, Random(seed), to_half);
    else if (scalar_bytes == 4) fill<float>(data, Random(seed), unchanged);
    else fill<double>(data, Random(seed), unchanged);
    return data;
}

// A longer pool starts with the same values. The margin spares most later cases a new one.
std::shared_ptr<const Bytes> pool(size_t bytes, size_t scalar_bytes) {
    static std::map<size_t, std::shared_ptr<const Bytes>> pools;
    auto &data = pools[scalar_bytes];
    if (!data || data->size() < bytes)
        data = std::make_shared<Bytes>(random_scalars(bytes + bytes / 16, scalar_bytes, 1));
    return data;
}

// Libraries differ on spectra that no real signal has, so mirror the bins whose partners are stored too.
void make_hermitian(Bytes &data, const Layout &layout, size_t first_length) {
    auto [width, height, depth] = layout.extents;
    size_t size = layout.scalar_bytes, step = imaginary_step(layout, layout.plane_bytes());
    for (size_t transform = 0; transform < layout.batch; transform++)
        for (size_t row = 0; row < height * depth; row++) {
            size_t mirror = (height - row % height) % height + (depth - row / height) % depth * height;
            for (size_t x : {size_t(0), first_length % 2 ? 0 : width - 1}) {
                unsigned char *bin = &data[layout.offset(transform, row * width + x) * layout.element_bytes()];
                unsigned char *partner = &data[layout.offset(transform, mirror * width + x) * layout.element_bytes()];
                if (mirror == row) memset(bin + step, 0, size);
                if (mirror <= row) continue;
                memcpy(partner, bin, size);
                memcpy(partner + step, bin + step, size);
                partner[step + size - 1] ^= 0x80; // the sign bit
            }
        }
}

Bytes random_filter(const Case &c) {
    Bytes filter = random_scalars(c.bins() * 2 * c.scalar_bytes(), c.scalar_bytes(), 2);
    Case forward = c;
    forward.kind = Kind::r2c;
    forward.batch = 1;
    if (c.kind == Kind::rconv) make_hermitian(filter, forward.output(), c.lengths[0]);
    return filter;
}

} // namespace

Data::Data(const Case &c) : input_is_pool(c.kind != Kind::c2r) {
    Layout layout = c.input();
    size_t bytes = layout.plane_bytes() * layout.planes;
    input = pool(bytes, layout.scalar_bytes);
    if (!input_is_pool) {
        auto spectra = std::make_shared<Bytes>(input->begin(), input->begin() + bytes);
        make_hermitian(*spectra, layout, c.lengths[0]);
        input = spectra;
    }
    if (c.is_convolution()) filter = random_filter(c);
}
