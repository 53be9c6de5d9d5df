//! The `pf` command.

// A scan makes many small allocations on every core, and the system's allocator is slower at those.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    prompt_fence::cli::main()
}
