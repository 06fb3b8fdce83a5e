//! Runs `ptxas`, which the variable `PTXAS` names.

use std::path::{Path, PathBuf};
use std::process::Command;

/// A compute capability.
pub type Architecture = (u32, u32);

/// The most static shared memory that `ptxas` allows.
const STATIC_SHARED_BYTES: u64 = 48 << 10;

pub struct Assembler {
    program: PathBuf,
    /// Kernels since the last report, and those among them with more than `STATIC_SHARED_BYTES`.
    kernels: usize,
    large_kernels: usize,
}

/// The bytes of all static arrays in shared memory.
fn shared_bytes(text: &str) -> u64 {
    let declarations = text.lines().filter(|line| line.starts_with(".shared "));
    declarations.map(|line| line.split(['[', ']']).nth(1).unwrap().parse::<u64>().unwrap()).sum()
}

/// The same instructions, with the size of a large tile left to the launch.
pub fn within_static_limit(text: &str) -> String {
    if shared_bytes(text) <= STATIC_SHARED_BYTES {
        return text.into();
    }
    let declaration =
        text.lines().find(|line| line.starts_with(".shared ") && line.contains(" tile[")).unwrap();
    let (head, _) = declaration.split_once('[').unwrap();
    text.replace(declaration, "").replace(".entry ", &format!(".extern {head}[];\n.entry "))
}

pub fn program() -> PathBuf {
    std::env::var_os("PTXAS").expect("PTXAS names the assembler; run `make test-ptxas`").into()
}

impl Assembler {
    pub fn new() -> Self {
        Self { program: program(), kernels: 0, large_kernels: 0 }
    }

    /// All that this `ptxas` knows.
    pub fn architectures(&self) -> Vec<Architecture> {
        let help = Command::new(&self.program).arg("--help").output().expect("ptxas starts").stdout;
        let help = String::from_utf8(help).unwrap();
        let mut numbers: Vec<u32> =
            help.split('\'').filter_map(|word| word.strip_prefix("sm_")?.parse().ok()).collect();
        numbers.sort();
        numbers.dedup();
        numbers.into_iter().map(|number| (number / 10, number % 10)).collect()
    }

    /// Panics at any error or warning, and leaves the text in a file.
    ///
    /// `ptxas` refuses a large static tile on every target, though the H100's driver takes it. Such a tile is
    /// declared as dynamic here: that checks every instruction, but not whether a driver takes the declaration.
    pub fn assemble(&mut self, name: &str, text: &str, (major, minor): Architecture) {
        let is_large = shared_bytes(text) > STATIC_SHARED_BYTES;
        let (text, target) = (within_static_limit(text), format!("{major}{minor}"));
        self.kernels += 1;
        self.large_kernels += usize::from(is_large);
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("build/kernel.ptx");
        std::fs::write(&file, text).unwrap();
        let output = Command::new(&self.program)
            .args([&format!("--gpu-name=sm_{target}"), "--warning-as-error", "--output-file"])
            .args([&file.with_extension("cubin"), &file])
            .output()
            .expect("ptxas starts");
        let messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(
            output.status.success() && messages.is_empty(),
            "{name} for sm_{target}, in {file:?}:\n{messages}"
        );
    }

    pub fn report(&mut self, (major, minor): Architecture) {
        let Self { kernels, large_kernels, .. } = *self;
        println!("{major}.{minor}: {kernels} kernels, {large_kernels} of them with a tile above 48 KiB");
        assert!(large_kernels > 0, "no kernel had a large tile");
        (self.kernels, self.large_kernels) = (0, 0);
    }
}
