//! Problems that the library may run on private data.
//!
//! Nobody knows what a user's text touches, so it never runs unasked. Its stand-in only loads, stores or returns the
//! value, and asks the same of the planner: the same local memory, and a barrier if the text may have one.

use super::checked::{Layout, Problem, Side, Spans};
use super::role::Role;
use super::terms::{Loop, Scalar};
use super::user_code::{Callback, SpectrumFunction, UserCode};
use crate::error::Result;

const NAMES: [&str; 3] = ["stand_in_load", "stand_in_store", "stand_in_function"];

impl Problem {
    /// Whether every work-item of a group may have to reach each call of this code.
    pub fn may_wait(&self, code: &UserCode) -> bool {
        self.texts_within(code).any(|text| text.synchronises || text.includes_files)
    }

    pub fn has_user_code(&self) -> bool {
        self.user_codes().iter().any(Option::is_some)
    }

    pub fn with_stand_ins(&self) -> Self {
        let real = Scalar::native(self.precision).c_name();
        let mut problem = self.clone();
        for (role, side) in [(Role::Input, &mut problem.input), (Role::Output, &mut problem.output)] {
            let Some(callback) = &side.callback else { continue };
            let code = callback_code(side, role, real, callback.local_bytes, self.may_wait(&callback.code));
            side.callback = Some(Callback { code, ..*callback });
        }
        let function = |name: &str, is_real: bool, own: &SpectrumFunction| {
            let value = format!("{real}{}", if is_real { "" } else { "2" });
            let head = format!("{value} {name}({value} value, const long *bin, long transform)");
            SpectrumFunction::new(code(name, &head, "return value;", self.may_wait(&own.code)))
        };
        for (name, side) in NAMES.into_iter().zip([&mut problem.input, &mut problem.output]) {
            side.function =
                side.function.as_ref().map(|own| function(name, side.layout == Layout::Real, own));
        }
        problem.function = self.function.as_ref().map(|own| function(NAMES[2], self.is_trigonometric(), own));
        problem
    }

    /// False if a kind of text has no stand-in.
    pub fn runs_only_own_code(&self) -> bool {
        self.user_codes().into_iter().flatten().all(|code| NAMES.contains(&code.name.as_str()))
    }

    pub fn with_batch(&self, count: u64) -> Result<Self> {
        let problem = Self { batch: Loop { count, ..self.batch }, ..self.clone() };
        Ok(Self { spans: Spans::of(&problem)?, ..problem })
    }
}

impl Scalar {
    fn c_name(self) -> &'static str {
        if self == Self::F64 {
            "double"
        } else {
            "float"
        }
    }
}

/// Only marks the place of a stand-in, for `with_stand_ins` to fill.
pub fn marked_callback(waits: bool) -> Callback {
    Callback::new(code("marked", "", "", waits))
}

pub fn marked_function(waits: bool) -> SpectrumFunction {
    SpectrumFunction::new(code("marked", "", "", waits))
}

fn code(name: &str, head: &str, body: &str, waits: bool) -> UserCode {
    let barrier = if waits { "barrier(CLK_LOCAL_MEM_FENCE); " } else { "" };
    UserCode::surveyed(name.into(), format!("{head} {{ {barrier}{body} }}\n"))
}

fn callback_code(side: &Side, role: Role, real: &str, local_bytes: u64, waits: bool) -> UserCode {
    let name = NAMES[role as usize];
    let element = format!("{real}{}", if side.layout == Layout::Interleaved { "2" } else { "" });
    let planes = &["first", "second"][..side.planes()];
    let each = |text: &dyn Fn(&str) -> String, separator| {
        planes.iter().map(|plane| text(plane)).collect::<Vec<_>>().join(separator)
    };
    let place = |plane: &str| format!("((__global {element} *){plane})[offset]");
    let pointers =
        each(&|plane| format!("__global void *{plane}"), ", ") + ", uint offset, __global void *user";
    let local = if local_bytes > 0 { ", __local void *room" } else { "" };
    if role == Role::Input {
        let value = format!("{real}{}", if side.layout == Layout::Real { "" } else { "2" });
        let body = format!("return ({value})({});", each(&place, ", "));
        return code(name, &format!("{value} {name}({pointers}{local})"), &body, waits);
    }
    let values = each(&|plane| format!(", {element} {plane}_value"), "");
    let body = each(&|plane| format!("{} = {plane}_value;", place(plane)), " ");
    code(name, &format!("void {name}({pointers}{values}{local})"), &body, waits)
}
