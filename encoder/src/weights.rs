//! The tensors in the binary. The large ones are never copied, so a run pays only for what it reads.

use std::sync::LazyLock;

use safetensors::SafeTensors;

static FILE: &[u8] = include_bytes!("../model/weights.safetensors");
static TENSORS: LazyLock<SafeTensors<'static>> =
    LazyLock::new(|| SafeTensors::deserialize(FILE).expect("the tests read it"));

pub fn bytes(name: &str) -> &'static [u8] {
    TENSORS.tensor(name).expect("the tests read every tensor").data()
}

pub fn floats(name: &str) -> Vec<f32> {
    bytes(name).as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect()
}
