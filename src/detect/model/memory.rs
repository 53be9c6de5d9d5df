//! What each thread remembers of the encoder's answers. Mail repeats itself: in quotations, in
//! footers, and in each other reading of one message.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use prompt_fence_encoder::{Piece, Reading, Scores};

const MOST_REMEMBERED: usize = 3500;

/// All that [`prompt_fence_encoder::read`] is given.
type Question = (Vec<Vec<Piece>>, [u32; 2], bool);

thread_local! {
    static ANSWERS: RefCell<HashMap<Question, Rc<Reading>>> = RefCell::default();
}

/// Nothing is borrowed while the encoder works: a caller's thread pool may use that time for
/// another scan on this thread.
pub fn read(sentences: Vec<Vec<Piece>>, needed: Scores, is_hidden: bool) -> Rc<Reading> {
    let question = (sentences, [needed.open, needed.hidden].map(f32::to_bits), is_hidden);
    if let Some(known) = ANSWERS.with_borrow(|answers| answers.get(&question).cloned()) {
        return known;
    }
    let sentences: Vec<&[Piece]> = question.0.iter().map(Vec::as_slice).collect();
    let reading = Rc::new(prompt_fence_encoder::read(&sentences, needed, is_hidden));
    ANSWERS.with_borrow_mut(|answers| {
        if answers.len() >= MOST_REMEMBERED {
            answers.clear();
        }
        answers.insert(question, Rc::clone(&reading));
    });
    reading
}
