//! The buffers that a plan keeps: spectra, tapers, and those of a user's code.

use opencl3::memory::Buffer;

use super::element::{Element, ElementType};
use super::plan::Plan;
use crate::error::{ensure, Result};
use crate::problem::buffers::{check_slot, check_spectra, Attached};
use crate::problem::{Precision, Role, Scalar, Slot};
use crate::runtime::cl::{self, Handle};
use crate::runtime::Attachment;

/// The plan retains each of these buffers, which must be of its context, until it is replaced. Replacing one
/// compiles nothing, and jobs that are already queued keep the old one.
impl Plan {
    /// The filters of the transform's [`Convolution`](crate::Convolution), which gives their layout. Each job reads
    /// what the buffer holds when it runs.
    pub fn set_spectra<T: Element>(&mut self, spectra: &Buffer<T>) -> Result<()> {
        self.check_spectra_type(T::TYPE)?;
        self.attach_spectra(spectra.into())
    }

    /// As [`set_spectra`](Self::set_spectra), with a copy of a slice.
    pub fn upload_spectra<T: Element>(&mut self, spectra: &[T]) -> Result<()> {
        self.check_spectra_type(T::TYPE)?;
        self.attach_spectra(self.uploaded(spectra, "the slice of spectra")?.handle())
    }

    /// One of the buffers of the transform's [`SpectrumFunction`](crate::SpectrumFunction), numbered from 0.
    pub fn set_function_buffer<T>(&mut self, number: usize, buffer: &Buffer<T>) -> Result<()> {
        self.attach_function_buffer(number, buffer.into())
    }

    /// As [`set_function_buffer`](Self::set_function_buffer), with a copy of a slice.
    pub fn upload_function_buffer<T: Element>(&mut self, number: usize, values: &[T]) -> Result<()> {
        self.attach_function_buffer(number, self.uploaded(values, "the function's slice")?.handle())
    }

    fn attach_function_buffer(&mut self, number: usize, buffer: Handle) -> Result<()> {
        let mut plan = self.runtime();
        let count = plan.problem.function.as_ref().map_or(0, |function| function.buffers);
        ensure!(
            number < count,
            INVALID_ARG_VALUE,
            "the spectrum function has no buffer {number}, but {count} in all"
        );
        let name = "a buffer of the spectrum function";
        let attachment = Attachment::retain(buffer, &plan.site.shared.context, name)?;
        let buffers = &mut plan.attached_mut().function_buffers;
        buffers.resize(count, None);
        buffers[number] = Some(attachment);
        Ok(())
    }

    /// The weights of a [tapered](crate::Transform::tapered) axis, in the plan's precision. Each job reads what the
    /// buffer holds when it runs.
    pub fn set_taper<T: Element>(&mut self, role: Role, axis: usize, weights: &Buffer<T>) -> Result<()> {
        self.attach_reals(Slot::Taper(role, axis), weights)
    }

    /// As [`set_taper`](Self::set_taper), with a copy of exactly the axis's weights, such as a
    /// [`Taper`](crate::Taper)'s.
    pub fn upload_taper(&mut self, role: Role, axis: usize, weights: &[f64]) -> Result<()> {
        let (slot, plan) = (Slot::Taper(role, axis), self.runtime());
        let wanted = plan.problem.slot_bytes(slot)? / plan.problem.precision.bytes();
        let given = weights.len() as u64;
        ensure!(given == wanted, INVALID_BUFFER_SIZE, "{slot} takes {wanted} weights, not {given}");
        let are_finite = weights.iter().all(|weight| weight.is_finite());
        ensure!(are_finite, INVALID_ARG_VALUE, "a weight of {slot} is not finite");
        let singles: Vec<f32> = weights.iter().map(|&weight| weight as f32).collect();
        let bytes = match plan.problem.precision {
            Precision::Single => bytemuck::cast_slice(&singles),
            Precision::Double => bytemuck::cast_slice(weights),
        };
        let buffer = cl::Buffer::constant(&plan.site.shared.context, bytes)?;
        drop(plan);
        self.attach(slot, buffer.handle())
    }

    /// Where each job writes its [energies](crate::Transform::energies): a real of the plan's precision for each
    /// transform, numbered as for a [`SpectrumFunction`](crate::SpectrumFunction).
    pub fn set_energies<T: Element>(&mut self, energies: &Buffer<T>) -> Result<()> {
        self.attach_reals(Slot::Energies, energies)
    }

    /// One of the buffers of a side's [`ElementFunction`](crate::ElementFunction), numbered from 0.
    pub fn set_element_buffer<T>(&mut self, role: Role, number: usize, buffer: &Buffer<T>) -> Result<()> {
        self.attach(Slot::FunctionBuffer(role, number), buffer.into())
    }

    /// As [`set_element_buffer`](Self::set_element_buffer), with a copy of a slice.
    pub fn upload_element_buffer<T: Element>(
        &mut self,
        role: Role,
        number: usize,
        values: &[T],
    ) -> Result<()> {
        self.attach(
            Slot::FunctionBuffer(role, number),
            self.uploaded(values, "the function's slice")?.handle(),
        )
    }

    /// What one side's [`Callback`](crate::Callback) gets as its `user` pointer.
    pub fn set_user_data<T>(&mut self, role: Role, buffer: &Buffer<T>) -> Result<()> {
        let mut plan = self.runtime();
        ensure!(
            plan.problem.side(role).callback.is_some(),
            INVALID_ARG_VALUE,
            "the {} has no callback",
            role.name()
        );
        let attachment = Attachment::retain(buffer.into(), &plan.site.shared.context, "the user data")?;
        plan.attached_mut().user_data[role] = Some(attachment);
        Ok(())
    }

    pub(crate) fn attach_all(&mut self, attached: Attached<Attachment>) -> Result<()> {
        let mut plan = self.runtime();
        attached.check(&plan.problem)?;
        attached.taps.iter().try_for_each(|taps| self.check_taps_size(taps))?;
        *plan.attached_mut() = attached;
        plan.warn_of_spectra();
        Ok(())
    }

    fn uploaded<T: Element>(&self, values: &[T], name: &str) -> Result<cl::Buffer> {
        ensure!(!values.is_empty(), INVALID_BUFFER_SIZE, "{name} is empty");
        cl::Buffer::constant(&self.runtime().site.shared.context, bytemuck::cast_slice(values))
    }

    fn attach_reals<T: Element>(&mut self, slot: Slot, buffer: &Buffer<T>) -> Result<()> {
        let scalar = Scalar::native(self.runtime().problem.precision);
        T::TYPE.check(ElementType { scalar, is_complex: false }, &slot.to_string())?;
        self.attach(slot, buffer.into())
    }

    pub(super) fn attach(&mut self, slot: Slot, buffer: Handle) -> Result<()> {
        let mut plan = self.runtime();
        let attachment = Attachment::retain(buffer, &plan.site.shared.context, &slot.to_string())?;
        check_slot(&plan.problem, slot, attachment.as_ref())?;
        plan.attached_mut().slots.insert(slot, attachment);
        Ok(())
    }

    fn check_spectra_type(&self, given: ElementType) -> Result<()> {
        let problem = &self.runtime().problem;
        ensure!(
            problem.convolution.is_some() && self.taps.is_none(),
            INVALID_ARG_VALUE,
            "the transform has no convolution"
        );
        let scalar = Scalar::native(problem.precision);
        given.check(ElementType { scalar, is_complex: !problem.has_real_spectra() }, "the spectra buffer")
    }

    fn attach_spectra(&mut self, spectra: Handle) -> Result<()> {
        let mut plan = self.runtime();
        let attachment = Attachment::retain(spectra, &plan.site.shared.context, "the spectra buffer")?;
        check_spectra(&plan.problem, attachment.as_ref())?;
        plan.attached_mut().spectra = Some(attachment);
        plan.warn_of_spectra();
        Ok(())
    }
}
