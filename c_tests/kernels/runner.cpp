#include "runner.h"

#include <algorithm>

#include "expectation.h"

namespace {

// The user data in which a side's callback counts its calls.
class CallCounts {
  public:
    CallCounts(const TestDevice &device, const Elements &elements) : device(device), elements(elements) {
        if (elements.side.has_callback) buffer = create_buffer(device, bytes());
    }

    void reset() const {
        if (buffer) upload(device, buffer, Bytes(bytes()));
    }

    void check(const char *name) const {
        if (!buffer) return;
        std::vector<cl_uint> right(elements.side.end());
        // A sum is stored once.
        bool is_summed = &elements.side == &elements.c.output && elements.c.sums();
        elements.for_each([&](size_t element) { right[element] = is_summed ? 1 : right[element] + 1; });
        Bytes counts = download(device, buffer, bytes());
        for (size_t element = 0; element < right.size(); element++)
            if (cl_uint count = read_as<cl_uint>(&counts[element * sizeof(cl_uint)]); count != right[element])
                throw Failure(
                    format("the %s ran %u times for element %zu, not %u", name, count, element, right[element]));
    }

    Buffer buffer;

  private:
    size_t bytes() const { return elements.side.end() * sizeof(cl_uint); }

    const TestDevice &device;
    const Elements &elements;
};

// Oclgrind sees every stray access and every read of unwritten scratch itself, if buffers are exact and fresh.
size_t guard_bytes(const Setting &setting) { return is_simulator(setting.device) ? 0 : 512; }

bool has_double(const Setting &setting) {
    return setting.device.has_double && setting.profile.find("fp64=0") == std::string::npos;
}

void check_source(const Case &c, const std::string &source) {
    for (const char *word : {"native_", "half_sin", "half_cos"})
        if (!c.is_fast && source.find(word) != std::string::npos) throw Failure(format("the kernels hold '%s'", word));
}

class Trial {
  public:
    Trial(const Setting &setting, ClfftPlan &plan, const Case &c)
        : setting(setting), device(setting.device), plan(plan), c(c), expectation(c, guard_bytes(setting)),
          loads(device, expectation.in), stores(device, expectation.out) {
        state();
        plan.bake();
        if (setting.describes) puts(plan.describe(CLFFTX_PASSES).c_str());
        check_source(c, plan.describe(CLFFTX_KERNELS));
    }

    double run(clfftDirection direction) {
        Planes first = transform(direction);
        double error = expectation.check_values(direction, first);
        expectation.check_sentinels(first);
        size_t energy_bytes = c.items() * c.filters * c.channels * Storage{c.storage_of(Side{})}.bytes();
        if (energies) expectation.check_energies(download(device, energies, energy_bytes));
        for (size_t repeat = 1; repeat < c.repeats; repeat++) {
            Planes again = transform(direction);
            if (again == first) continue;
            expectation.check_values(direction, again);
            throw Failure(format("run %zu is within the tolerance, but differs from the first", repeat + 1));
        }
        return error;
    }

  private:
    // Afterwards the plan holds the only reference to the spectra.
    void state() {
        Attachments attachments(device, expectation.reference);
        attachments.input_user_data = loads.buffer.get();
        attachments.output_user_data = stores.buffer.get();
        plan.state(c, attachments);
        energies = attachments.energies;
    }

    std::vector<Buffer> buffers_with(const Side &side, const Planes &planes, cl_mem_flags restriction) const {
        std::vector<Buffer> buffers;
        for (const Bytes &plane : planes)
            buffers.push_back(case_buffer(device, c, side, plane, c.restricted ? restriction : CL_MEM_READ_WRITE));
        return buffers;
    }

    Planes contents_of(const std::vector<Buffer> &buffers, size_t bytes) const {
        Planes planes;
        for (const Buffer &buffer : buffers) planes.push_back(download(device, buffer, bytes));
        return planes;
    }

    Planes transform(clfftDirection direction) {
        std::vector<Buffer> input = buffers_with(c.input, expectation.input, CL_MEM_READ_ONLY);
        std::vector<Buffer> output =
            c.shares_buffers() ? input : buffers_with(c.output, expectation.output, CL_MEM_WRITE_ONLY);
        size_t scratch_bytes = c.own_scratch ? 0 : plan.scratch_bytes();
        Bytes dirt = sentinels(scratch_bytes + guard_bytes(setting), SCRATCH_SENTINEL);
        Buffer scratch;
        if (scratch_bytes)
            scratch = is_simulator(setting.device) ? create_buffer(device, scratch_bytes)
                                                   : case_buffer(device, c, {}, dirt, CL_MEM_READ_WRITE);
        loads.reset();
        stores.reset();

        plan.run(c, direction, input, output, scratch.get());

        loads.check("pre-callback");
        stores.check("post-callback");
        if (!c.shares_buffers() && contents_of(input, expectation.input[0].size()) != expectation.input)
            throw Failure("the input changed");
        if (scratch && !std::equal(dirt.begin() + scratch_bytes, dirt.end(),
                                   download(device, scratch, dirt.size()).begin() + scratch_bytes))
            throw Failure("the temporary buffer was written beyond its reported size");
        return contents_of(output, expectation.output[0].size());
    }

    const Setting &setting;
    const TestDevice &device;
    ClfftPlan &plan;
    const Case &c;
    Expectation expectation;
    CallCounts loads, stores;
    Buffer energies;
};

double run_batches(const Setting &setting, const Case &c) {
    ClfftPlan plan(setting.library, setting.device, c);
    std::vector<Case> batches = {c};
    if (c.next_batch) batches.push_back(Case::parse(c.line, c.next_batch));
    double error = 0;
    for (const Case &batch : batches) {
        Trial trial(setting, plan, batch);
        for (clfftDirection direction : c.directions()) error = std::max(error, trial.run(direction));
    }
    return error;
}

} // namespace

double run_case(const Setting &setting, const Case &c) {
    bool lacks_double = c.is_double && !has_double(setting);
    if (c.refusal.empty() && !lacks_double) return run_batches(setting, c);
    try {
        run_batches(setting, c);
    } catch (const Refusal &refused) {
        if (lacks_double ? refused.status == CLFFT_DEVICE_NO_DOUBLE
                         : refused.status && strstr(refused.what(), c.refusal.c_str()))
            return 0;
        throw;
    }
    throw Failure("the library should have refused this");
}
