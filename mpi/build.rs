//! Compiles the calls of MPI against the system's mpi.h, and links its library.

fn main() {
    println!("cargo:rerun-if-changed=src/transport.c");
    println!("cargo:rerun-if-env-changed=MPICC");
    #[cfg(feature = "system")]
    {
        let mpi = build_probe_mpi::probe().unwrap_or_else(|causes| {
            let causes: String = causes.iter().map(|cause| format!("\n  {cause}")).collect();
            panic!("no MPI was found; install one, or name its compiler in MPICC{causes}")
        });
        cc::Build::new().file("src/transport.c").includes(&mpi.include_paths).compile("clfftx_transport");
        mpi.lib_paths.iter().for_each(|path| println!("cargo:rustc-link-search=native={}", path.display()));
        mpi.libs.iter().for_each(|name| println!("cargo:rustc-link-lib={name}"));
    }
}
