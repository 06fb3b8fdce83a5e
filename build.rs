//! Linker options for ELF systems. Nothing under `src/` assumes a platform's linker.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    // Cargo also gives these options to the shared libraries of crates that depend on this one.
    if cfg!(feature = "c-api") && std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        // nodelete: `dlclose` must not reset the registry, or handles would be reused.
        // symbolic-functions: a host's variable named like one of our functions must not capture a `_pfn`.
        println!("cargo:rustc-cdylib-link-arg=-Wl,-soname,libclFFT.so.2,-z,nodelete,-Bsymbolic-functions");
    }
}
