#include "plan.h"

#include <algorithm>

#include "user_code.h"

#define CALL(function, ...) check(IMPORT(library, function)(__VA_ARGS__), #function)

namespace {

bool needs_axes(const Case &c) { return c.rank() > 3 || !c.loops.empty(); }

clfftLayout layout_of(const Case &c, const Side &side) {
    bool is_hermitian = c.domain == (&side == &c.input ? Domain::c2r : Domain::r2c);
    if (!is_hermitian && c.domain != Domain::c2c) return CLFFT_REAL;
    if (c.domain == Domain::c2c) return side.is_planar ? CLFFT_COMPLEX_PLANAR : CLFFT_COMPLEX_INTERLEAVED;
    return side.is_planar ? CLFFT_HERMITIAN_PLANAR : CLFFT_HERMITIAN_INTERLEAVED;
}

std::vector<clfftxAxis> indices(const Case &c, size_t first, size_t last) {
    std::vector<clfftxAxis> list;
    for (size_t index = first; index < last; index++)
        list.push_back({sizeof(clfftxAxis), index < c.rank() ? c.lengths[index] : c.output.counts[index],
                        c.input.strides[index], c.output.strides[index]});
    return list;
}

// One stride for each axis of a spectrum, then the distance.
std::vector<size_t> spectrum_strides(const Case &c, size_t gap) {
    std::vector<size_t> strides = {1};
    for (size_t extent : c.spectrum_extents()) strides.push_back(strides.back() * extent + gap);
    return strides;
}

// In the plan's precision.
Bytes bytes_of(const Case &c, const std::vector<double> &scalars) {
    Storage storage{c.storage_of(Side{})};
    Bytes data(scalars.size() * storage.bytes());
    for (size_t at = 0; at < scalars.size(); at++) storage.write(&data[at * storage.bytes()], scalars[at]);
    return data;
}

} // namespace

Bytes spectra_bytes(const Case &c, const std::vector<Dense> &spectra, size_t gap, bool is_real) {
    Storage storage{c.storage_of(Side{})};
    std::vector<size_t> counts = c.spectrum_extents();
    counts.push_back(spectra.size());
    std::vector<size_t> offsets = offsets_of(counts, spectrum_strides(c, gap), 0, counts.size());
    size_t parts = c.has_real_spectrum() || is_real ? 1 : 2, next = 0;
    Bytes data = sentinels((offsets.back() + 1) * parts * storage.bytes(), INPUT_SENTINEL);
    for (const Dense &spectrum : spectra)
        for (Value value : spectrum) {
            unsigned char *at = &data[offsets[next++] * parts * storage.bytes()];
            storage.write(at, value.real());
            if (parts == 2) storage.write(at + storage.bytes(), value.imag());
        }
    return data;
}

Buffer case_buffer(const TestDevice &device, const Case &c, const Side &side, const Bytes &data, cl_mem_flags flags) {
    if (!c.in_host_memory) return buffer_with(device, data, flags);
    return host_buffer_with(device, data, Storage{c.storage_of(side)}.bytes(), flags);
}

Attachments::Attachments(const TestDevice &device, const Reference &reference) {
    const Case &c = reference.c;
    if (c.convolves) {
        Bytes spectra = spectra_bytes(c, reference.filters, c.spectra_gap, c.convolution_flags & CLFFTX_REAL_SPECTRA);
        filters = case_buffer(device, c, {}, spectra, CL_MEM_READ_ONLY);
    }
    if (c.has_energies)
        energies = buffer_with(device, bytes_of(c, std::vector<double>(c.items() * c.filters * c.channels, NAN)),
                               CL_MEM_WRITE_ONLY);
    for (const Dense &spectrum : reference.function_buffers)
        function_buffers.push_back(buffer_with(device, spectra_bytes(c, {spectrum}, 0), CL_MEM_READ_ONLY));
    std::vector<double> scalars;
    for (const Dense &filter : reference.taps)
        for (Value tap : filter) {
            scalars.push_back(tap.real());
            if (c.domain == Domain::c2c) scalars.push_back(tap.imag());
        }
    if (!scalars.empty()) taps = case_buffer(device, c, {}, bytes_of(c, scalars), CL_MEM_READ_ONLY);
}

void ClfftPlan::check(clfftStatus status, const char *call) const {
    if (status == CLFFT_SUCCESS) return;
    const char *cause = library.has("clfftxGetErrorMessage") ? IMPORT(library, clfftxGetErrorMessage)() : "";
    throw Refusal(format("%s returned %d %.1500s", call, int(status), cause), status);
}

ClfftPlan::ClfftPlan(const Module &library, const TestDevice &device, const Case &c)
    : library(library), device(device) {
    CALL(clfftCreateDefaultPlan, &handle, device.context, needs_axes(c) ? CLFFT_1D : clfftDim(c.rank()),
         c.lengths.data());
}

void ClfftPlan::set_layout(const Case &c) {
    // clFFT's setter takes no pair of real layouts; with the extensions, one real layout stands for both.
    CALL(clfftSetLayout, handle, layout_of(c, c.input),
         c.domain == Domain::r2r ? CLFFT_HERMITIAN_INTERLEAVED : layout_of(c, c.output));
    CALL(clfftSetResultLocation, handle, c.in_place ? CLFFT_INPLACE : CLFFT_OUTOFPLACE);
    if (c.transposed) CALL(clfftSetPlanTransposeResult, handle, CLFFT_TRANSPOSED);
    if (needs_axes(c)) {
        CALL(clfftxSetPlanAxes, handle, c.rank(), indices(c, 0, c.rank()).data());
        CALL(clfftxSetPlanLoops, handle, c.loops.size() + 1, indices(c, c.rank() + 2, c.output.counts.size()).data());
        return;
    }
    set_batch(c.batch);
    if (c.default_strides || c.has("pack")) return;
    CALL(clfftSetPlanInStride, handle, clfftDim(c.rank()), std::vector<size_t>(c.input.strides).data());
    CALL(clfftSetPlanOutStride, handle, clfftDim(c.rank()), std::vector<size_t>(c.output.strides).data());
    CALL(clfftSetPlanDistance, handle, c.input.strides.back(), c.output.strides.back());
}

void ClfftPlan::set_side(const Case &c, clfftxSide role, cl_mem user_data) {
    bool is_input = role == CLFFTX_INPUT;
    const Side &side = is_input ? c.input : c.output;
    std::vector<clfftxWindow> windows;
    for (Window window : side.given_windows)
        windows.push_back({sizeof(clfftxWindow), window.start, window.count, window.tail});
    if (!windows.empty()) CALL(clfftxSetPlanWindows, handle, role, windows.size(), windows.data());
    if (side.has_callback)
        set_callback(is_input ? PRECALLBACK : POSTCALLBACK, callback_source(c, is_input),
                     side.has_local_memory ? CALLBACK_LOCAL_BYTES : 0, user_data);
    else if (side.storage != CLFFTX_NATIVE) CALL(clfftxSetPlanStorage, handle, role, side.storage);
}

void ClfftPlan::set_stages(const Case &c, clfftxSide role) {
    const Side &side = role == CLFFTX_INPUT ? c.input : c.output;
    std::vector<Buffer> buffers;
    auto weights = [&](size_t axis) {
        std::vector<double> scalars;
        while (scalars.size() < side.counts.at(axis)) scalars.push_back(taper_weight(c, side, axis, scalars.size()));
        return buffers.emplace_back(case_buffer(device, c, {}, bytes_of(c, scalars), CL_MEM_READ_ONLY)).get();
    };
    std::vector<cl_mem> tapers(c.rank());
    for (size_t axis : side.tapered) tapers.at(axis) = weights(axis);
    if (!side.tapered.empty()) CALL(clfftxSetPlanTapers, handle, role, tapers.size(), tapers.data());
    size_t centred = 0;
    for (size_t axis : side.centred) centred |= size_t(1) << axis;
    if (centred) CALL(clfftxSetPlanCentring, handle, role, centred);
    if (!side.has_map) return;
    std::string source = map_source(c, role == CLFFTX_INPUT);
    const char *name = role == CLFFTX_INPUT ? "map_in" : "map_out";
    clfftxElementFunction function{sizeof function, name, source.c_str(), 1, {weights(0)}};
    CALL(clfftxSetPlanElementFunction, handle, role, &function);
}

void ClfftPlan::set_filter(const Case &c, cl_mem taps) {
    clfftxFilter filter{sizeof filter, taps, {}, c.mode, c.convolution_flags, c.filters, 0};
    std::copy_n(c.taps.begin(), std::min<size_t>(c.rank(), CLFFTX_MAX_AXES), filter.lengths);
    if (!c.has("pack")) filter.filterOutStride = c.output.strides[c.rank() + 1];
    CALL(clfftxSetPlanFilter, handle, &filter);
}

void ClfftPlan::set_convolution(const Case &c, cl_mem filters) {
    clfftxConvolution convolution{};
    convolution.size = sizeof convolution;
    convolution.spectra = filters;
    convolution.flags = c.convolution_flags;
    if (c.spectra_gap) {
        std::vector<size_t> strides = spectrum_strides(c, c.spectra_gap);
        std::copy_n(strides.begin(), c.rank(), convolution.spectrumStrides);
        convolution.spectrumDistance = strides.back();
    }
    convolution.filterCount = c.filters;
    convolution.filterOutStride = c.output.strides[c.rank() + 1];
    convolution.channelCount = c.channels;
    convolution.channelInStride = c.input.strides[c.rank()];
    convolution.channelOutStride = c.output.strides[c.rank()];
    CALL(clfftxSetPlanConvolution, handle, &convolution);
}

void ClfftPlan::set_function(const Case &c, const std::vector<Buffer> &buffers) {
    std::string source = spectrum_function_source(c);
    clfftxSpectrumFunction function{sizeof function, "shape", source.c_str(), 0, {}};
    if (buffers.size() > CLFFTX_MAX_BUFFERS) throw Failure("the case has too many buffers");
    for (const Buffer &buffer : buffers) function.buffers[function.bufferCount++] = buffer.get();
    CALL(clfftxSetPlanSpectrumFunction, handle, &function);
}

void ClfftPlan::state(const Case &c, const Attachments &attachments) {
    input_offset = c.input.offset, output_offset = c.output.offset;
    CALL(clfftSetPlanPrecision, handle,
         c.is_double ? (c.is_fast ? CLFFT_DOUBLE_FAST : CLFFT_DOUBLE) : (c.is_fast ? CLFFT_SINGLE_FAST : CLFFT_SINGLE));
    set_layout(c);
    set_side(c, CLFFTX_INPUT, attachments.input_user_data);
    set_side(c, CLFFTX_OUTPUT, attachments.output_user_data);
    if (!c.kinds.empty()) CALL(clfftxSetPlanKinds, handle, c.kinds.size(), c.kinds.data());
    if (c.convolves) set_convolution(c, attachments.filters.get());
    if (c.has_function) set_function(c, attachments.function_buffers);
    if (!c.taps.empty()) set_filter(c, attachments.taps.get());
    for (clfftxSide role : {CLFFTX_INPUT, CLFFTX_OUTPUT}) set_stages(c, role);
    if (c.has_energies) CALL(clfftxSetPlanEnergies, handle, attachments.energies.get());
    if (c.measure) CALL(clfftxSetPlanMeasure, handle, c.measure, c.floor);
    if (c.options) CALL(clfftxSetPlanOptions, handle, c.options);
    if (c.has("pack")) CALL(clfftxPackPlan, handle);
    for (auto [direction, scale] :
         {std::pair(CLFFT_FORWARD, c.forward_scale), std::pair(CLFFT_BACKWARD, c.backward_scale)}) {
        if (scale && c.float_scales) CALL(clfftSetPlanScale, handle, direction, float(*scale));
        else if (scale) CALL(clfftxSetPlanScale, handle, direction, *scale);
    }
}

void ClfftPlan::set_batch(size_t batch) { CALL(clfftSetPlanBatchSize, handle, batch); }

void ClfftPlan::set_callback(clfftCallbackType type, const std::string &source, int local_bytes, cl_mem user_data) {
    CALL(clfftSetPlanCallback, handle, type == PRECALLBACK ? "pre" : "post", source.c_str(), local_bytes, type,
         &user_data, 1);
}

void ClfftPlan::bake() { CALL(clfftBakePlan, handle, 1, &device.queue, nullptr, nullptr); }

size_t ClfftPlan::scratch_bytes() const {
    size_t bytes = 0;
    CALL(clfftGetTmpBufSize, handle, &bytes);
    return bytes;
}

std::string ClfftPlan::describe(clfftxTopic topic) const {
    size_t needed = 0;
    CALL(clfftxDescribePlan, handle, topic, 0, nullptr, &needed);
    std::vector<char> text(needed);
    CALL(clfftxDescribePlan, handle, topic, needed, text.data(), nullptr);
    return text.data();
}

void ClfftPlan::enqueue(clfftDirection direction, cl_mem *input, cl_mem *output, cl_mem scratch, cl_event *done) {
    if (input_offset || output_offset)
        CALL(clfftxEnqueueTransform, handle, direction, 1, &device.queue, 0, nullptr, done, input, input_offset, output,
             output_offset, scratch);
    else
        check(transform(handle, direction, 1, &device.queue, 0, nullptr, done, input, output, scratch),
              "clfftEnqueueTransform");
}

void ClfftPlan::run(const Case &c, clfftDirection direction, const std::vector<Buffer> &input,
                    const std::vector<Buffer> &output, cl_mem scratch) {
    cl_mem inputs[] = {input.front().get(), input.back().get()},
           outputs[] = {output.front().get(), output.back().get()};
    cl_event done = nullptr;
    enqueue(direction, inputs, c.in_place ? nullptr : outputs, scratch, &done);
    check_opencl(clWaitForEvents(1, &done), "clWaitForEvents");
    clReleaseEvent(done);
}
