//! Rebuilds the weights of the learned detector. See `docs/model.md`.

fn main() -> anyhow::Result<()> {
    prompt_fence::train::main()
}
