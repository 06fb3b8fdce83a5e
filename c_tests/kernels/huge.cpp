// Each transform's signal is a tone and two impulses, so its spectrum is an impulse and two tones. The two
// parts have equal energy, and one wrong element among 2^32 exceeds the tolerance.
#include "runner.h"

namespace {

constexpr size_t WORK_ITEMS = 1 << 18;

constexpr char SOURCE[] = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__constant ulong lengths[3] = {LENGTHS};

// Coordinate `axis` of a transform's tone (0) or of one of its impulses (1, 2).
ulong place(ulong transform, int which, int axis) {
    ulong bits = (transform * 9 + which * 3 + axis + 1) * 0x9e3779b97f4a7c15UL;
    return ((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9UL >> 20) % lengths[axis];
}

double2 wave(const ulong *at, ulong transform, int which, double sign) {
    double turns = 0;
    for (int axis = 0; axis < RANK; axis++)
        turns += (double)(at[axis] * place(transform, which, axis) % lengths[axis]) / lengths[axis];
    return (double2)(cospi(2 * turns), sign * sinpi(2 * turns));
}

double spike(const ulong *at, ulong transform, int which, bool mirrored) {
    for (int axis = 0; axis < RANK; axis++)
        if ((mirrored ? (lengths[axis] - at[axis]) % lengths[axis] : at[axis]) != place(transform, which, axis)) return 0;
    return 1;
}

double2 known_value(const ulong *at, ulong transform, int is_spectrum) {
    double points = lengths[0] * lengths[1] * lengths[2], height = sqrt(points);
    if (!is_spectrum) {
        double impulses = 0.6 * spike(at, transform, 1, false) - 0.8 * spike(at, transform, 2, false);
        return wave(at, transform, 0, 1) + (double2)(height * impulses, 0);
    }
    double tone = spike(at, transform, 0, false);
    if (IS_REAL) tone = (tone + spike(at, transform, 0, true)) / 2;
    return height * (0.6 * wave(at, transform, 1, -1) - 0.8 * wave(at, transform, 2, -1)) + (double2)(points * tone, 0);
}

// Poisons (0) or writes (1) a side, or compares it (2) and leaves each work-item's two sums of squares.
__kernel void visit(__global T *data, __global double2 *sums, int is_spectrum, int action, ulong width, ulong pitch) {
    int parts = IS_REAL && !is_spectrum ? 1 : 2;
    double2 sum = 0;
    for (ulong index = get_global_id(0); index < width * lengths[1] * lengths[2] * BATCH; index += get_global_size(0)) {
        ulong row = index / width, at[3] = {index - row * width, row % lengths[1], row / lengths[1] % lengths[2]};
        double2 value = action ? known_value(at, row / lengths[1] / lengths[2], is_spectrum) : (double2)((double)NAN);
        for (int part = 0; part < parts; part++) {
            __global T *scalar = data + (row * pitch + at[0]) * parts + part;
            double right = part ? value.y : value.x;
            if (action < 2) *scalar = (T)right;
            else sum += (double2)((*scalar - right) * (*scalar - right), right * right);
        }
    }
    sums[get_global_id(0)] = sum;
}
)";

enum Action : cl_int { POISON, WRITE, COMPARE };

class KnownSignals {
  public:
    KnownSignals(const TestDevice &device, const Case &c) : device(device), c(c) {
        std::vector<size_t> lengths = c.lengths;
        lengths.resize(3, 1);
        program = build_program(device, format("#define T %s\n#define RANK %zu\n#define LENGTHS %zu, %zu, %zu\n#define "
                                               "BATCH %zuUL\n#define IS_REAL %d\n",
                                               c.is_double ? "double" : "float", c.rank(), lengths[0], lengths[1],
                                               lengths[2], c.batch, c.domain != Domain::c2c) +
                                            SOURCE);
        cl_int status;
        kernel = {clCreateKernel(program.get(), "visit", &status), clReleaseKernel};
        check_opencl(status, "clCreateKernel");
    }

    void visit(const Buffer &data, const Side &side, cl_int is_spectrum, Action action) const {
        cl_uint index = 0;
        auto pass = [&](auto value) {
            check_opencl(clSetKernelArg(kernel.get(), index++, sizeof value, &value), "clSetKernelArg");
        };
        pass(data.get()), pass(sums.get()), pass(is_spectrum), pass(action), pass(cl_ulong(side.extents[0])),
            pass(cl_ulong(side.strides[1]));
        check_opencl(
            clEnqueueNDRangeKernel(device.queue, kernel.get(), 1, nullptr, &WORK_ITEMS, nullptr, 0, nullptr, nullptr),
            "clEnqueueNDRangeKernel");
    }

    double check(const Buffer &data, const Side &side, bool is_spectrum, const char *what) const {
        visit(data, side, is_spectrum, COMPARE);
        Bytes partial = download(device, sums, WORK_ITEMS * sizeof(cl_double2));
        double squares[2] = {};
        for (size_t index = 0; index < 2 * WORK_ITEMS; index++)
            squares[index % 2] += read_as<double>(&partial[index * sizeof(double)]);
        // The known values are themselves rounded, and a tone's errors gather in one bin instead of averaging out.
        double error = std::sqrt(squares[0] / squares[1]), limit = 4 * tolerance(c);
        if (!(error <= limit)) throw Failure(format("%s: the error is %.3g, above %.3g", what, error, limit));
        return error / limit;
    }

  private:
    const TestDevice &device;
    const Case &c;
    std::shared_ptr<_cl_program> program;
    std::shared_ptr<_cl_kernel> kernel;
    Buffer sums = create_buffer(device, WORK_ITEMS * sizeof(cl_double2));
};

} // namespace

double run_huge_case(const Setting &setting, const Case &c) {
    const TestDevice &device = setting.device;
    KnownSignals known(device, c);
    ClfftPlan plan(setting.library, device, c);
    plan.state(c, Attachments(device, Reference(c)));
    plan.bake();
    if (setting.describes) puts(plan.describe(CLFFTX_PASSES).c_str());
    size_t input_bytes = c.input.end() * View(c, c.input).element_bytes(),
           output_bytes = c.output.end() * View(c, c.output).element_bytes();
    Buffer input = create_buffer(device, c.in_place ? std::max(input_bytes, output_bytes) : input_bytes);
    Buffer output = c.in_place ? input : create_buffer(device, output_bytes);
    double error = 0;
    for (clfftDirection direction : c.directions()) {
        bool is_forward = direction == CLFFT_FORWARD;
        known.visit(output, c.output, is_forward, POISON);
        known.visit(input, c.input, !is_forward, WRITE);
        plan.run(c, direction, {input}, {output}, nullptr);
        error = std::max(error, known.check(output, c.output, is_forward, is_forward ? "forward" : "backward"));
        if (!c.in_place) known.check(input, c.input, !is_forward, "the input changed");
    }
    return error;
}
