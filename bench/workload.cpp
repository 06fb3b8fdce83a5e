#include "workload.h"

#include <algorithm>

void Arrays::restore_input() const {
    for (size_t plane = 0; plane < input.size(); plane++)
        memory->copy(input[plane].get(), pristine.get(), plane * input_plane_bytes, input_plane_bytes);
}

void Arrays::reset() const {
    for (const Allocation &plane : output) memory->poison(plane.get(), output_plane_bytes);
    restore_input();
    memory->finish();
}

Workload::Workload(const TestDevice &device, const TimedCase &c)
    : shape(c), attachments(device, reference), input(random_input(shape)),
      expected(std::async(std::launch::async, [this] { return compute_expected(); })) {}

std::vector<Workload::Expected> Workload::compute_expected() const {
    constexpr size_t CHECKED_POINTS = 1 << 16, MOST_CHECKED_ITEMS = 256, THREADS = 4;
    size_t least = shape.points() > MIB ? 2 : 4;
    size_t count = std::min(shape.items(), std::clamp(CHECKED_POINTS / shape.points(), least, MOST_CHECKED_ITEMS));
    const Elements in(shape, shape.input);
    std::vector<Expected> all(count);
    auto compute_share = [&](size_t start) {
        for (size_t index = start; index < count; index += THREADS) {
            size_t item = index * (shape.items() - 1) / std::max<size_t>(count - 1, 1);
            std::vector<Dense> channels = in.read_item(input->data(), input->data() + in.plane_bytes(), item);
            all[index] = {item, reference.outputs(shape.direction(), item, std::move(channels))};
            out.apply_stages(all[index].arrays, item);
        }
    };
    std::vector<std::future<void>> shares;
    for (size_t start = 0; start < std::min(count, THREADS); start++)
        shares.push_back(std::async(std::launch::async, compute_share, start));
    for (auto &share : shares) share.get();
    return all;
}

const Arrays &Workload::arrays(Memory &memory) {
    if (auto found = arrays_by_memory.find(&memory); found != arrays_by_memory.end()) return found->second;
    View in(shape, shape.input);
    Arrays made{&memory, &attachments, {}, {}, {}, {}, in.plane_bytes(), out.plane_bytes()};
    Memory::Pool own, &pool = needs_hermitian_input(shape) ? own : memory.pools[in.storage.bytes()];
    if (pool.bytes < input->size()) pool = {memory.copy_of(input->data(), input->size()), input->size()};
    made.pristine = pool.buffer;
    if (shape.convolves) {
        Bytes filter = spectra_bytes(shape, reference.filters, 0);
        made.filter = memory.copy_of(filter.data(), filter.size());
    }
    for (size_t plane = 0; plane < shape.input.planes(); plane++)
        made.input.push_back(memory.allocate(std::max(in.plane_bytes(), shape.in_place ? out.plane_bytes() : 0)));
    if (shape.in_place) made.output = made.input;
    while (made.output.size() < shape.output.planes()) made.output.push_back(memory.allocate(out.plane_bytes()));
    return arrays_by_memory[&memory] = made;
}

namespace {

constexpr size_t STRETCH = 4096, SAMPLED_STRETCHES = 3, PIECE = 1 << 20;

// Sums squared differences over the output, which it downloads piece by piece.
class Comparison {
  public:
    Comparison(const Arrays &arrays, const Elements &out) : arrays(arrays), out(out) {}

    void download(size_t first_offset, size_t end_offset) {
        if (first_offset >= start && end_offset <= end) return;
        start = first_offset, end = end_offset;
        for (size_t plane = 0; plane < out.side.planes(); plane++) {
            held[plane].resize((end - start) * out.element_bytes());
            arrays.memory->download(held[plane].data(), arrays.output[plane].get(), start * out.element_bytes(),
                                    held[plane].size());
        }
    }

    // Points `first` to `last` - 1 of the array that starts at the element `origin`.
    void add(const Dense &expected, size_t origin, size_t first, size_t last) {
        auto [lowest, highest] = std::minmax_element(out.points.begin() + first, out.points.begin() + last);
        download(origin + *lowest, origin + *highest + 1);
        for (size_t point = first; point < last; point++)
            for (size_t part = 0; part < out.side.parts(); part++) {
                const Value &value = expected[out.dense_indices[point]];
                if (std::isnan(value.real())) continue; // not in the sample of direct sums
                long double right = part ? value.imag() : value.real();
                double got = out.storage.read(out.scalar(held, origin + out.points[point] - start, part));
                // Long double arithmetic on a NaN is a hundred times slower.
                double difference = std::isfinite(got) ? double(got - right) : INFINITY;
                squared_error += difference * difference;
                squared_norm += double(right) * double(right);
            }
    }

    double relative_error() const { return std::sqrt(squared_error / squared_norm); }

  private:
    const Arrays &arrays;
    const Elements &out;
    Bytes held[2];
    size_t start = 0, end = 0;
    double squared_error = 0, squared_norm = 0;
};

} // namespace

double Workload::error(Memory &memory, bool sampled) {
    const std::vector<Expected> &all = expected.get();
    Comparison comparison(arrays(memory), out);
    bool items_interleave = out.side.strides.back() <= out.points.back();
    if (items_interleave || out.plane_bytes() <= 2 * MIB) comparison.download(0, out.side.end());
    size_t points = out.points.size(), skip = sampled ? (all.size() + 7) / 8 : 1;
    bool in_stretches = sampled && points > STRETCH * SAMPLED_STRETCHES;
    size_t length = in_stretches ? STRETCH : PIECE;
    size_t pieces = in_stretches ? SAMPLED_STRETCHES : (points - 1) / PIECE + 1;
    for (size_t index = 0; index < all.size(); index++) {
        if (index % skip && index + 1 < all.size()) continue;
        for (size_t array = 0; array < out.arrays.size(); array++)
            for (size_t piece = 0; piece < pieces; piece++) {
                size_t first = in_stretches ? piece * (points - STRETCH) / (pieces - 1) : piece * PIECE;
                comparison.add(all[index].arrays[array], out.items[all[index].item] + out.arrays[array], first,
                               std::min(first + length, points));
            }
    }
    return comparison.relative_error();
}
