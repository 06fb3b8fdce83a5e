//! Where drivers depart from the standard, or from each other.

use super::facts::Driver;
use super::means::Means;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Quirks {
    /// A branch that only some work-items take needs a barrier after it, in a kernel whose passes trail each
    /// other. Without one, PoCL 3.1 lets every work-item follow the first.
    pub barrier_after_branch: bool,
    /// Intel's optimiser for CPUs miscompiles some values that live across a barrier, and hiding them from it only
    /// moves the fault. So groups of several work-items, which a CPU gets only by a profile, are built without it.
    pub optimiser_breaks_groups: bool,
    /// Mesa's zink crashes where a byte is converted to a float under a condition. `cl_templates/byte_quirk.cl` has
    /// the remedy.
    pub guarded_byte_conversion: bool,
    /// PoCL 3.1 copies the code that follows each barrier under a condition, and never finishes with a dozen of
    /// them. Only a group of one work-item calls a user's barrier so, and it needs none.
    pub copies_after_guarded_barrier: bool,
    /// A kernel with a register limit may launch although `CL_KERNEL_WORK_GROUP_SIZE` is below the size that it needs.
    pub understates_group_size: bool,
    /// That answer says nothing if it is this: the driver gives it even for kernels that it compiled for larger groups.
    pub blanket_group_size: Option<u64>,
    /// OpenCL promises that builds may overlap, but not every driver keeps the promise: Oclgrind crashes.
    pub builds_may_overlap: bool,
    /// The driver compiles a kernel a second time to hand out its binary.
    pub binary_costs_a_build: bool,
    /// `CL_KERNEL_PRIVATE_MEM_SIZE` is known to be what a kernel spills.
    pub reports_spills: bool,
}

impl Quirks {
    pub fn new(driver: Driver, means: Means) -> Self {
        Self {
            // It costs nothing where it is not needed, so every portable kernel carries it.
            barrier_after_branch: !means.uses_ptx(),
            optimiser_breaks_groups: driver == Driver::IntelCpu,
            guarded_byte_conversion: driver == Driver::Mesa,
            copies_after_guarded_barrier: driver == Driver::Pocl,
            understates_group_size: driver == Driver::Nvidia && means.register_limit,
            blanket_group_size: (driver == Driver::Nvidia).then_some(256),
            builds_may_overlap: matches!(driver, Driver::Nvidia | Driver::Pocl),
            binary_costs_a_build: driver == Driver::Pocl,
            reports_spills: driver == Driver::Nvidia,
        }
    }
}
