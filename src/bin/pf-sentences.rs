//! Cuts texts into sentences for the trainer. See `training/README.md`.

fn main() -> anyhow::Result<()> {
    prompt_fence::train::main()
}
