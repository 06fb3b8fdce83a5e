#include "workload.h"

void Arrays::restore_input() const {
    for (size_t plane = 0; plane < input.size(); plane++)
        memory->copy(input[plane].get(), pristine.get(), plane * input_plane_bytes, input_plane_bytes);
}

void Arrays::reset() const {
    for (const Buffer &plane : output) memory->poison(plane.get(), output_plane_bytes);
    restore_input();
    memory->finish();
}

Workload::Workload(const Case &c)
    : shape(c), data(c), reference(std::async(std::launch::async, [this] { return compute_reference(shape, data); })) {}

const Arrays &Workload::arrays(Memory &memory) {
    if (auto found = arrays_by_memory.find(&memory); found != arrays_by_memory.end()) return found->second;
    Layout in = shape.input(), out = shape.output();
    Arrays made{&memory, {}, {}, {}, {}, in.plane_bytes(), out.plane_bytes()};
    if (data.input_is_pool) {
        Memory::Pool &pool = memory.pools[in.scalar_bytes];
        if (pool.bytes < data.input->size())
            pool = {memory.copy_of(data.input->data(), data.input->size()), data.input->size()};
        made.pristine = pool.buffer;
    } else {
        made.pristine = memory.copy_of(data.input->data(), data.input->size());
    }
    if (!data.filter.empty()) made.filter = memory.copy_of(data.filter.data(), data.filter.size());
    for (size_t plane = 0; plane < in.planes; plane++) made.input.push_back(memory.allocate(in.plane_bytes()));
    for (size_t plane = 0; plane < out.planes; plane++)
        made.output.push_back(shape.in_place ? made.input[plane] : memory.allocate(out.plane_bytes()));
    return arrays_by_memory[&memory] = made;
}

namespace {

constexpr size_t STRETCH = 4096, SAMPLED_STRETCHES = 3, PIECE = 1 << 20;

// Sums squared differences over the output, which it downloads piece by piece.
class Comparison {
  public:
    Comparison(const Arrays &arrays, const Layout &layout) : arrays(arrays), layout(layout) {}

    void download(size_t first_offset, size_t end_offset) {
        if (first_offset >= start && end_offset <= end) return;
        start = first_offset, end = end_offset;
        size_t bytes = (end - start) * layout.element_bytes();
        held.resize(bytes * layout.planes);
        for (size_t plane = 0; plane < layout.planes; plane++)
            arrays.memory->download(&held[plane * bytes], arrays.output[plane].get(), start * layout.element_bytes(),
                                    bytes);
    }

    void add(const Expected &expected, size_t first, size_t last) {
        download(layout.offset(expected.transform, first), layout.offset(expected.transform, last - 1) + 1);
        size_t parts = layout.components * layout.planes, step = imaginary_step(layout, held.size() / 2);
        for (size_t element = first; element < last;) {
            size_t at = (layout.offset(expected.transform, element) - start) * layout.element_bytes();
            size_t row_end = std::min(last, (element / layout.extents[0] + 1) * layout.extents[0]);
            for (; element < row_end; element++, at += layout.strides[0] * layout.element_bytes())
                for (size_t part = 0; part < parts; part++) {
                    long double right = expected.scalars.get()[element * parts + part];
                    double got = read_scalar(&held[at + part * step], layout.scalar_bytes);
                    // Long double arithmetic on a NaN is a hundred times slower.
                    double difference = std::isfinite(got) ? double(got - right) : INFINITY;
                    squared_error += difference * difference;
                    squared_norm += double(right) * double(right);
                }
        }
    }

    double relative_error() const { return std::sqrt(squared_error / squared_norm); }

  private:
    const Arrays &arrays;
    Layout layout;
    Bytes held;
    size_t start = 0, end = 0;
    double squared_error = 0, squared_norm = 0;
};

} // namespace

double Workload::error(Memory &memory, bool sampled) {
    Layout layout = shape.output();
    const std::vector<Expected> &all = reference.get();
    Comparison comparison(arrays(memory), layout);
    if (shape.strided || layout.plane_bytes() <= 2 * MIB)
        comparison.download(0, layout.plane_bytes() / layout.element_bytes());
    size_t elements = layout.elements(), skip = sampled ? (all.size() + 7) / 8 : 1;
    for (size_t index = 0; index < all.size(); index++) {
        if (index % skip && index + 1 < all.size()) continue;
        if (sampled && elements > STRETCH * SAMPLED_STRETCHES) {
            for (size_t stretch = 0; stretch < SAMPLED_STRETCHES; stretch++) {
                size_t first = stretch * (elements - STRETCH) / (SAMPLED_STRETCHES - 1);
                comparison.add(all[index], first, first + STRETCH);
            }
        } else {
            for (size_t first = 0; first < elements; first += PIECE)
                comparison.add(all[index], first, std::min(first + PIECE, elements));
        }
    }
    return comparison.relative_error();
}
