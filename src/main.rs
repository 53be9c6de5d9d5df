//! The `pf` command.

fn main() -> std::process::ExitCode {
    prompt_fence::cli::main()
}
