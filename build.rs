//! Linker options that make cargo's own shared library usable under any of the library's file names.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    // Cargo also gives these options to the shared libraries of crates that depend on this one.
    if !cfg!(feature = "c-api") {
        return;
    }
    let options = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // packaging/systems/linux.mk has the reasons. With no soname, the file's name stands for one.
        Ok("linux") => "-z,nodelete,-Bsymbolic",
        Ok("macos") => "-install_name,@rpath/libclfftx.dylib",
        _ => return,
    };
    println!("cargo:rustc-cdylib-link-arg=-Wl,{options}");
}
