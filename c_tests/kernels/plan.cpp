#include "plan.h"

#include <algorithm>

#include "user_code.h"

#define CALL(function, ...)                                                                                            \
    do {                                                                                                               \
        if (clfftStatus status = function(__VA_ARGS__)) throw Refused(status, #function);                              \
    } while (0)

void upload(const TestDevice &device, const Buffer &buffer, const Bytes &data) {
    check_opencl(
        clEnqueueWriteBuffer(device.queue, buffer.get(), CL_TRUE, 0, data.size(), data.data(), 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");
}

Buffer blank_buffer(const TestDevice &device, size_t bytes, cl_mem_flags flags) {
    Buffer buffer = create_buffer(device.context, bytes, flags);
    // Oclgrind would take a new buffer for a released one, and report the part beyond that as uninitialised.
    if (is_simulator(device)) clRetainMemObject(buffer.get());
    return buffer;
}

Buffer buffer_with(const TestDevice &device, const Bytes &data, cl_mem_flags flags) {
    Buffer buffer = blank_buffer(device, data.size(), flags);
    upload(device, buffer, data);
    return buffer;
}

Bytes download(const TestDevice &device, const Buffer &buffer, size_t bytes) {
    Bytes data(bytes);
    check_opencl(clEnqueueReadBuffer(device.queue, buffer.get(), CL_TRUE, 0, bytes, data.data(), 0, nullptr, nullptr),
                 "clEnqueueReadBuffer");
    return data;
}

namespace {

bool needs_axes(const Case &c) { return c.rank() > 3 || !c.loops.empty(); }

clfftLayout layout_of(const Case &c, const Side &side) {
    if (!side.is_complex) return CLFFT_REAL;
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

Buffer spectra_buffer(const TestDevice &device, const Case &c, const std::vector<Dense> &spectra, size_t gap) {
    Storage storage{c.storage_of(Side{})};
    std::vector<size_t> counts = c.spectrum_extents();
    counts.push_back(spectra.size());
    std::vector<size_t> offsets = offsets_of(counts, spectrum_strides(c, gap), 0, counts.size());
    size_t parts = c.kinds.empty() ? 2 : 1, next = 0;
    Bytes data = sentinels((offsets.back() + 1) * parts * storage.bytes(), INPUT_SENTINEL);
    for (const Dense &spectrum : spectra)
        for (Value value : spectrum) {
            unsigned char *at = &data[offsets[next++] * parts * storage.bytes()];
            storage.write(at, value.real());
            if (parts == 2) storage.write(at + storage.bytes(), value.imag());
        }
    return buffer_with(device, data, CL_MEM_READ_ONLY);
}

} // namespace

Plan::Plan(const TestDevice &device, const Case &c) : device(device) {
    CALL(clfftCreateDefaultPlan, &handle, device.context, needs_axes(c) ? CLFFT_1D : clfftDim(c.rank()),
         c.lengths.data());
}

void Plan::set_layout(const Case &c) {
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
    CALL(clfftSetPlanBatchSize, handle, c.batch);
    if (c.default_strides) return;
    CALL(clfftSetPlanInStride, handle, clfftDim(c.rank()), std::vector<size_t>(c.input.strides).data());
    CALL(clfftSetPlanOutStride, handle, clfftDim(c.rank()), std::vector<size_t>(c.output.strides).data());
    CALL(clfftSetPlanDistance, handle, c.input.strides.back(), c.output.strides.back());
}

void Plan::set_side(const Case &c, clfftxSide role, cl_mem user_data) {
    bool is_input = role == CLFFTX_INPUT;
    const Side &side = is_input ? c.input : c.output;
    std::vector<clfftxWindow> windows;
    for (Window window : side.given_windows)
        windows.push_back({sizeof(clfftxWindow), window.start, window.count, window.tail});
    if (!windows.empty()) CALL(clfftxSetPlanWindows, handle, role, windows.size(), windows.data());
    if (side.has_callback)
        CALL(clfftSetPlanCallback, handle, is_input ? "pre" : "post", callback_source(c, is_input).c_str(),
             side.has_local_memory ? CALLBACK_LOCAL_BYTES : 0, is_input ? PRECALLBACK : POSTCALLBACK, &user_data, 1);
    else if (side.storage != CLFFTX_NATIVE) CALL(clfftxSetPlanStorage, handle, role, side.storage);
}

// Here and for the function, the plan holds the only reference to the buffers.
void Plan::set_convolution(const Case &c, const Spectra &spectra) {
    Buffer buffer = spectra_buffer(device, c, spectra.filters, c.spectra_gap);
    clfftxConvolution convolution{};
    convolution.size = sizeof convolution;
    convolution.spectra = buffer.get();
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

void Plan::set_function(const Case &c, const Spectra &spectra) {
    std::string source = spectrum_function_source(c);
    clfftxSpectrumFunction function{sizeof function, "shape", source.c_str(), 0, {}};
    std::vector<Buffer> buffers;
    for (const Dense &spectrum : spectra.function_buffers) {
        if (function.bufferCount == CLFFTX_MAX_BUFFERS) throw Failure("the case has too many buffers");
        function.buffers[function.bufferCount++] = buffers.emplace_back(spectra_buffer(device, c, {spectrum}, 0)).get();
    }
    CALL(clfftxSetPlanSpectrumFunction, handle, &function);
}

void Plan::bake(const Case &c, const Spectra &spectra, cl_mem input_user_data, cl_mem output_user_data) {
    CALL(clfftSetPlanPrecision, handle,
         c.is_double ? (c.is_fast ? CLFFT_DOUBLE_FAST : CLFFT_DOUBLE) : (c.is_fast ? CLFFT_SINGLE_FAST : CLFFT_SINGLE));
    set_layout(c);
    set_side(c, CLFFTX_INPUT, input_user_data);
    set_side(c, CLFFTX_OUTPUT, output_user_data);
    if (!c.kinds.empty()) CALL(clfftxSetPlanKinds, handle, c.kinds.size(), c.kinds.data());
    if (c.convolves) set_convolution(c, spectra);
    if (c.has_function) set_function(c, spectra);
    for (auto [direction, scale] :
         {std::pair(CLFFT_FORWARD, c.forward_scale), std::pair(CLFFT_BACKWARD, c.backward_scale)}) {
        if (scale && c.float_scales) CALL(clfftSetPlanScale, handle, direction, float(*scale));
        else if (scale) CALL(clfftxSetPlanScale, handle, direction, *scale);
    }
    CALL(clfftBakePlan, handle, 1, &device.queue, nullptr, nullptr);
}

size_t Plan::scratch_bytes() const {
    size_t bytes = 0;
    CALL(clfftGetTmpBufSize, handle, &bytes);
    return bytes;
}

std::string Plan::describe(clfftxTopic topic) const {
    size_t needed = 0;
    CALL(clfftxDescribePlan, handle, topic, 0, nullptr, &needed);
    std::vector<char> text(needed);
    CALL(clfftxDescribePlan, handle, topic, needed, text.data(), nullptr);
    return text.data();
}

void Plan::run(const Case &c, clfftDirection direction, const std::vector<Buffer> &input,
               const std::vector<Buffer> &output, cl_mem scratch) {
    cl_mem inputs[] = {input.front().get(), input.back().get()},
           outputs[] = {output.front().get(), output.back().get()};
    cl_mem *results = c.in_place ? nullptr : outputs;
    cl_event done = nullptr;
    if (c.input.offset || c.output.offset)
        CALL(clfftxEnqueueTransform, handle, direction, 1, &device.queue, 0, nullptr, &done, inputs, c.input.offset,
             results, c.output.offset, scratch);
    else CALL(clfftEnqueueTransform, handle, direction, 1, &device.queue, 0, nullptr, &done, inputs, results, scratch);
    check_opencl(clWaitForEvents(1, &done), "clWaitForEvents");
    clReleaseEvent(done);
}
