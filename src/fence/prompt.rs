//! A prompt that cannot hold a stranger's text unfenced.

use std::fmt;

use super::{Fence, Fenced, READ_TAG, REQUEST_TAG};

/// A prompt made only of [`fenced`] content, the person's [`request`] and [`ours`].
///
/// ```
/// use prompt_fence::{Prompt, fenced, ours, outside_fences};
///
/// let mail = String::from("Lunch at noon?");
/// let prompt = Prompt::new().push(ours("Summarise this.")).push(fenced(&mail, "inbox"));
/// assert_eq!(outside_fences(&prompt.to_string()).trim(), "Summarise this.");
/// ```
///
/// A bare string does not compile:
///
/// ```compile_fail,E0277
/// let mail = String::from("Lunch at noon?");
/// prompt_fence::Prompt::new().push(mail);
/// ```
///
/// Nor does text from run time that is passed off as ours:
///
/// ```compile_fail,E0597
/// let mail = String::from("Lunch at noon?");
/// prompt_fence::Prompt::new().push(prompt_fence::ours(&mail));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Prompt {
    pieces: Vec<Piece>,
}

/// Something that may go into a [`Prompt`].
#[derive(Clone, Debug)]
pub struct Piece {
    text: String,
    instructions: Option<String>,
}

impl From<Fenced> for Piece {
    fn from(fenced: Fenced) -> Self {
        Self { text: fenced.text, instructions: Some(fenced.instructions) }
    }
}

/// Content that was read, behind a default [`Fence`].
pub fn fenced(content: impl AsRef<[u8]>, source: &str) -> Piece {
    Fence::new().read(content, source).into()
}

/// What the person typed.
pub fn request(typed: &str) -> Piece {
    Fence::new().request(typed).into()
}

/// The program's own words. They must be `'static`, which text that was read is not.
pub fn ours(text: &'static str) -> Piece {
    Piece { text: text.to_owned(), instructions: None }
}

impl Prompt {
    /// An empty prompt.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a piece at the end.
    #[must_use]
    pub fn push(mut self, piece: impl Into<Piece>) -> Self {
        self.pieces.push(piece.into());
        self
    }

    /// What the system prompt should say about the fences in this prompt.
    pub fn instructions(&self) -> String {
        let mut distinct: Vec<&str> = Vec::new();
        for instructions in self.pieces.iter().filter_map(|piece| piece.instructions.as_deref()) {
            if !distinct.contains(&instructions) {
                distinct.push(instructions);
            }
        }
        distinct.join("\n\n")
    }
}

impl fmt::Display for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<&str> = self.pieces.iter().map(|piece| piece.text.as_str()).collect();
        f.write_str(&texts.join("\n\n"))
    }
}

/// The text of `prompt` that lies outside every fence. A fence that is never closed counts as
/// outside. Use it to test that nothing foreign reached your instructions.
pub fn outside_fences(prompt: &str) -> String {
    let mut outside = String::new();
    let mut rest = prompt;
    while let Some(start) = rest.find('<') {
        let length = fence_length(&rest[start..]);
        outside.push_str(&rest[..start + usize::from(length.is_none())]);
        rest = &rest[start + length.unwrap_or(1)..];
    }
    outside + rest
}

/// The length of the fence that `text` starts with.
fn fence_length(text: &str) -> Option<usize> {
    [READ_TAG, REQUEST_TAG].into_iter().find_map(|tag| {
        let attributes = text[1..].strip_prefix(tag)?.strip_prefix(" nonce=\"")?;
        let close = format!("</{tag} nonce=\"{}\">", attributes.split_once('"')?.0);
        Some(text.find(&close)? + close.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_cover_each_kind_once() {
        let prompt = Prompt::new().push(request("a")).push(fenced("b", "x")).push(fenced("c", "y"));
        let instructions = prompt.instructions();
        assert_eq!(instructions.matches("<untrusted-content>").count(), 1);
        assert_eq!(instructions.matches("<user-request>").count(), 1);
    }

    #[test]
    fn an_unclosed_fence_is_outside() {
        let text = "<untrusted-content nonce=\"1\">leak</untrusted-content nonce=\"2\">";
        assert_eq!(outside_fences(text), text);
    }
}
