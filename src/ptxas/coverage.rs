//! Which of the PTX printer's statements and instructions the assembled kernels hold.

use crate::ir::{Expression, Program, Statement};
use std::collections::BTreeSet;

/// One name for each arm of `kinds`.
const STATEMENTS: &str =
    "Butterfly Declare Assign Store Prefetch When Repeat Barrier IssueLoads TakeTicket Await Signal \
    Load Add Subtract Multiply Nudge Parts PowerOfTwo Times Weigh Measure Scale Orient Select";

#[derive(Default)]
pub struct Coverage {
    statements: BTreeSet<&'static str>,
    instructions: BTreeSet<String>,
}

fn kinds(body: &[Statement], found: &mut BTreeSet<&'static str>) {
    for statement in body {
        if let Statement::When(_, inner) | Statement::Repeat(_, inner) = statement {
            kinds(inner, found);
        }
        found.insert(match statement {
            Statement::Comment(_) => continue,
            Statement::Butterfly { .. } => "Butterfly",
            Statement::Declare(_) => "Declare",
            Statement::Assign { .. } => "Assign",
            Statement::Store(..) => "Store",
            Statement::Prefetch(..) => "Prefetch",
            Statement::When(..) => "When",
            Statement::Repeat(..) => "Repeat",
            Statement::Barrier { .. } => "Barrier",
            Statement::IssueLoads => "IssueLoads",
            Statement::TakeTicket { .. } => "TakeTicket",
            Statement::Await { .. } => "Await",
            Statement::Signal { .. } => "Signal",
            Statement::Let(_, expression) => match expression {
                Expression::Load(_) => "Load",
                Expression::Add(..) => "Add",
                Expression::Subtract(..) => "Subtract",
                Expression::Multiply(..) => "Multiply",
                Expression::Nudge(..) => "Nudge",
                Expression::Parts(..) => "Parts",
                Expression::PowerOfTwo(..) => "PowerOfTwo",
                Expression::Times(..) => "Times",
                Expression::Weigh(..) => "Weigh",
                Expression::Measure(..) => "Measure",
                Expression::Scale(_) => "Scale",
                Expression::Orient(_) => "Orient",
                Expression::Select(..) => "Select",
                Expression::CrossPower(_) | Expression::Function { .. } => {
                    unreachable!("these go through OpenCL C")
                }
            },
        });
    }
}

/// Each instruction's name with all its suffixes. One with a predicate also counts as, say, `@ld`.
fn instructions(text: &str) -> BTreeSet<String> {
    let (_, body) = text.split_once("\n{\n").expect("the kernel has a body");
    let mut found = BTreeSet::new();
    for mut words in body.split([';', '\n']).map(|instruction| instruction.split_whitespace().peekable()) {
        let is_predicated = words.next_if(|word| word.starts_with('@')).is_some();
        // Labels, directives and braces start otherwise.
        let Some(name) = words.next().filter(|name| name.starts_with(char::is_lowercase)) else { continue };
        found.extend(is_predicated.then(|| format!("@{}", name.split('.').next().unwrap())));
        found.insert(name.into());
    }
    found
}

impl Coverage {
    /// Returns whether the kernel brought anything new.
    pub fn add(&mut self, program: &Program, text: &str) -> bool {
        let before = self.statements.len() + self.instructions.len();
        kinds(&program.body, &mut self.statements);
        self.instructions.extend(instructions(text));
        self.statements.len() + self.instructions.len() > before
    }

    pub fn merge(&mut self, other: Self) {
        self.statements.extend(other.statements);
        self.instructions.extend(other.instructions);
    }

    pub fn assert_complete(&self) {
        assert_eq!(self.statements, STATEMENTS.split_whitespace().collect());
        let lines = include_str!("instructions.txt").lines().filter(|line| !line.starts_with('#'));
        let listed: BTreeSet<String> = lines.flat_map(str::split_whitespace).map(String::from).collect();
        let (unseen, unlisted) = (&listed - &self.instructions, &self.instructions - &listed);
        assert!(
            unseen.is_empty() && unlisted.is_empty(),
            "no kernel had {unseen:?}; instructions.txt lacks {unlisted:?}"
        );
    }
}
