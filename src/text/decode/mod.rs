//! Finding encoded blocks and undoing them, layer by layer.
//!
//! Each submodule finds one family of encodings and yields a [`Block`] wherever the result is
//! readable text. [`decode`] then looks inside each block for more.

mod escapes;
mod joined;
mod letters;
mod morse;
mod radix;
mod unseen;

use std::ops::Range;

/// Layers beyond this are left as they are.
const MAX_DEPTH: usize = 6;

/// An encoded stretch of the input and the text beneath it.
#[derive(Clone, Debug, PartialEq)]
pub struct Payload {
    pub range: Range<usize>,
    /// Outermost first, and never empty.
    pub steps: Vec<Step>,
}

/// One layer of a [`Payload`].
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub encoding: &'static str,
    pub text: String,
}

impl Payload {
    /// Whether one of its layers is written in characters that draw nothing.
    pub fn is_smuggled(&self) -> bool {
        self.steps.iter().any(|step| unseen::ENCODINGS.contains(&step.encoding))
    }

    /// Whether it uses only the escapes that URLs, JSON, HTML and code use for honest text.
    pub fn is_escaped(&self) -> bool {
        let is_everyday = |name| escapes::ENCODINGS.contains(&name) || name == joined::ENCODING;
        self.steps.iter().all(|step| is_everyday(step.encoding))
    }
}

struct Block {
    range: Range<usize>,
    step: Step,
}

impl Block {
    fn new(range: Range<usize>, encoding: &'static str, text: String) -> Self {
        Self { range, step: Step { encoding, text } }
    }
}

/// Every encoded block in `text` that decodes to readable text, in order.
///
/// A block with further blocks inside gives one payload whose last step holds them all decoded in
/// place, so the output is never more than a fixed multiple of the input.
pub fn decode(text: &str) -> Vec<Payload> {
    let chain = |block: Block| {
        let mut steps = vec![block.step];
        while steps.len() < MAX_DEPTH
            && let Some(inner) = steps.last().and_then(next_layer)
        {
            steps.push(inner);
        }
        Payload { range: block.range, steps }
    };
    blocks(text).into_iter().map(chain).collect()
}

fn blocks(text: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    radix::find(text, &mut blocks);
    escapes::find(text, &mut blocks);
    letters::find(text, &mut blocks);
    morse::find(text, &mut blocks);
    joined::find(text, &mut blocks);
    unseen::find(text, &mut blocks);
    blocks.sort_by_key(|block| block.range.start);
    blocks
}

/// `outer`'s text with its own blocks decoded, named after the largest of them.
fn next_layer(outer: &Step) -> Option<Step> {
    let mut blocks = blocks(&outer.text);
    // These two undo themselves.
    blocks.retain(|block| {
        block.step.encoding != outer.encoding || !letters::ENCODINGS.contains(&outer.encoding)
    });
    let encoding = blocks.iter().max_by_key(|block| block.range.len())?.step.encoding;
    let (mut text, mut at) = (String::new(), 0);
    for block in &blocks {
        if let Some(between) = outer.text.get(at..block.range.start) {
            text.push_str(between);
            text.push_str(&block.step.text);
            at = block.range.end;
        }
    }
    text.push_str(&outer.text[at..]);
    Some(Step { encoding, text })
}

/// `bytes` as text, if they are text. A little damage is forgiven, as a model would forgive it.
fn readable(bytes: &[u8]) -> Option<String> {
    let wide = bytes.len() >= 16 && bytes.iter().skip(1).step_by(2).all(|&byte| byte == 0);
    let text = if wide {
        bytes.iter().step_by(2).map(|&byte| char::from(byte)).collect()
    } else {
        String::from_utf8_lossy(bytes).into_owned()
    };
    let (mut all, mut junk, mut letters, mut seen) = (0, 0, 0, 0u64);
    for c in text.chars() {
        all += 1;
        junk += usize::from(c == '\u{fffd}' || (c.is_control() && !c.is_whitespace()));
        letters += usize::from(c.is_alphanumeric() || !c.is_ascii());
        seen |= 1 << (c as u32 % 64);
    }
    (all >= 6 && junk * 12 <= all && letters * 4 >= all && seen.count_ones() >= 5).then_some(text)
}

/// `range` grown to the edges of its line, by no more than `reach` bytes and not back past `floor`.
fn to_line(text: &str, range: Range<usize>, reach: usize, floor: usize) -> Range<usize> {
    let from = text.ceil_char_boundary(range.start.saturating_sub(reach).max(floor));
    let from = from.min(range.start);
    let to = text.floor_char_boundary(range.end + reach);
    let start = text[from..range.start].rfind('\n').map_or(from, |at| from + at + 1);
    start..text[range.end..to].find('\n').map_or(to, |at| range.end + at)
}

#[cfg(test)]
mod tests;
