//! Runs the compilers, which `scripts/with-gpu-tools.sh` and `make test-compilers` install.

use super::reports::Report;
use crate::kernel::Kernel;
use crate::ptxas::assembler::{program as ptxas, within_static_limit};
use std::path::Path;
use std::process::Command;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
const ROCM_LIBRARIES: &str = "--rocm-device-lib-path=/usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode";
const LIBCLC: &str =
    "-Xclang -mlink-builtin-bitcode -Xclang /usr/lib/clc/nvptx64--nvidiacl.bc -Wno-linker-warnings";

/// Each with its name for the GPU.
#[derive(Clone, Copy)]
pub enum Compiler {
    /// LLVM's back end, as in ROCm.
    Amd(&'static str),
    Intel(&'static str),
    Radeonsi(&'static str),
    /// NVIDIA's compiler of OpenCL C comes only with its driver, so clang stands in for it before `ptxas`.
    Nvidia(u32),
}

fn among(tools: &str, words: &str) -> Command {
    let mut command = Command::new(Path::new(PROJECT).join("scripts/with-gpu-tools.sh"));
    command.arg(tools).args(words.split_whitespace());
    command
}

/// All that it prints, which is an error if it fails or warns. Spills are judged by the report instead.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().expect("the compiler starts");
    let messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let is_warning = |line: &str| line.to_lowercase().contains("warning") && !line.contains("spilled around");
    match output.status.success() && !messages.lines().any(is_warning) {
        true => Ok(messages),
        false => Err(messages),
    }
}

fn clang(target: &str, kernel: &Kernel, source: &Path, output: &Path) -> Result<String, String> {
    let standard = kernel.options.split(' ').find(|option| option.starts_with("-cl-std="));
    let words = format!("clang-19 -x cl -O3 -S {} {target}", standard.unwrap_or("-cl-std=CL1.2"));
    run(among("llvm", &words).arg(source).arg("-o").arg(output))?;
    Ok(read(output))
}

fn read(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned()
}

impl Compiler {
    /// Its files are `stem` with some extension.
    pub fn build(self, kernel: &Kernel, stem: &Path) -> Result<Report, String> {
        let [source, output] = ["cl", "out"].map(|extension| stem.with_extension(extension));
        std::fs::write(&source, &kernel.source).unwrap();
        let report = match self {
            Self::Amd(chip) => {
                let target = format!("-target amdgcn-amd-amdhsa -mcpu={chip} {ROCM_LIBRARIES}");
                Report::of_amd(&clang(&target, kernel, &source, &output)?)
            }
            Self::Intel(chip) => {
                let words =
                    format!("ocloc compile -device {chip} --format zebin -exclude_ir -output_no_suffix");
                let mut command = among("intel", &words);
                command.arg("-file").arg(&source).arg("-out_dir").arg(output.parent().unwrap());
                if !kernel.options.is_empty() {
                    command.args(["-options", &kernel.options]);
                }
                run(command.arg("-output").arg(stem.file_name().unwrap()))?;
                Report::of_intel(&read(stem), if chip == "pvc" { 16 } else { 8 })
            }
            Self::Radeonsi(chip) => {
                let mut command = among(&format!("radeonsi:{chip}"), "env AMD_DEBUG=cs,asm,stats");
                command.arg(Path::new(PROJECT).join("build/compilers/build_kernel")).arg(&source);
                Report::of_radeonsi(&run(&mut command)?)
            }
            Self::Nvidia(capability) => {
                let (assembly, mut command) = (stem.with_extension("ptx"), Command::new(ptxas()));
                let text = match &kernel.assembly {
                    Some(text) => within_static_limit(text),
                    None => {
                        command.args(kernel.register_limit.map(|limit| format!("--maxrregcount={limit}")));
                        let target = format!(
                            "-target nvptx64-nvidia-nvcl -march=sm_{capability} -Dasm=__asm__ {LIBCLC}"
                        );
                        // clang leaves the kernel's group size out.
                        let size = format!(")\n.reqntid {}, 1, 1\n{{", kernel.group_size);
                        let text = clang(&target, kernel, &source, &assembly)?;
                        let (before, entry) = text.split_at(text.find(".entry ").expect("there is a kernel"));
                        let has_size = kernel.register_limit.is_none();
                        before.to_owned() + &entry.replacen(")\n{", &size, has_size.into())
                    }
                };
                std::fs::write(&assembly, text).unwrap();
                command.args(
                    kernel
                        .options
                        .strip_prefix("-cl-nv-opt-level")
                        .map(|level| format!("--opt-level{level}")),
                );
                command.args(["--verbose", &format!("--gpu-name=sm_{capability}"), "--output-file"]);
                Report::of_ptxas(&run(command.args([&output, &assembly]))?)
            }
        };
        report.ok_or_else(|| "the compiler did not report its resources".into())
    }
}
