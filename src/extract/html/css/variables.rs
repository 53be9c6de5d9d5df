//! Custom properties, and the filling in of `var()`.

use std::rc::Rc;

use cssparser::{Parser, Token};
use foldhash::HashMap;

use super::selector::Budget;
use super::{comma, inside, skip_rest};

/// How many variables may refer to one another in a chain. A longer one is taken as a cycle.
const MAX_CHAIN: usize = 64;

/// The variables that one element defines, and those that it inherits.
#[derive(Debug, Default)]
pub struct Scope {
    pub own: HashMap<Rc<str>, Rc<str>>,
    pub outer: Option<Rc<Scope>>,
}

/// `text` with every `var()` filled in, or `None` if one has no value.
pub fn substitute(text: &str, scope: Option<&Scope>, budget: &Budget) -> Option<String> {
    let mut filler = Filler { out: String::new(), open: Vec::new(), depth: 0, budget };
    filler.copy(&mut Parser::new(text), scope)?;
    Some(filler.out)
}

struct Filler<'a> {
    out: String,
    /// The definitions that are being filled in.
    open: Vec<&'a Rc<str>>,
    depth: usize,
    budget: &'a Budget,
}

impl<'a> Filler<'a> {
    fn copy(&mut self, input: &mut Parser, scope: Option<&'a Scope>) -> Option<()> {
        self.depth += 1;
        let copied = if self.depth < 2 * MAX_CHAIN { self.tokens(input, scope) } else { None };
        self.depth -= 1;
        copied
    }

    fn tokens(&mut self, input: &mut Parser, scope: Option<&'a Scope>) -> Option<()> {
        loop {
            let start = input.position();
            let Ok(token) = input.next_including_whitespace_and_comments().cloned() else {
                return Some(());
            };
            self.budget.spend(4 + input.slice_from(start).len()).then_some(())?;
            match token {
                Token::Function(name) if name.eq_ignore_ascii_case("var") => {
                    inside(input, |input| self.variable(input, scope))?;
                }
                Token::Function(_) | Token::ParenthesisBlock => {
                    self.out.push_str(input.slice_from(start));
                    inside(input, |input| self.copy(input, scope))?;
                    self.out.push(')');
                }
                _ => self.out.push_str(input.slice_from(start)),
            }
        }
    }

    fn variable(&mut self, input: &mut Parser, scope: Option<&'a Scope>) -> Option<()> {
        let name = input.expect_ident_cloned().ok()?;
        // The spaces keep a value's tokens from joining those around it.
        self.out.push(' ');
        let start = self.out.len();
        if self.value(&name, scope).is_some() {
            skip_rest(input);
        } else {
            self.out.truncate(start);
            comma(input).then(|| self.copy(input, scope))??;
        }
        self.out.push(' ');
        Some(())
    }

    fn value(&mut self, name: &str, scope: Option<&'a Scope>) -> Option<()> {
        let is = |text: &str, word: &str| text.trim().eq_ignore_ascii_case(word);
        let (text, scope) = std::iter::successors(scope, |scope| scope.outer.as_deref())
            .take_while(|_| self.budget.spend(1))
            .filter_map(|scope| Some((scope.own.get(name)?, scope)))
            .find(|(text, _)| !is(text, "inherit") && !is(text, "unset"))?;
        if is(text, "initial") || self.open.iter().any(|open| std::ptr::eq(*open, text)) {
            return None;
        }
        self.open.push(text);
        let copied = self.copy(&mut Parser::new(text), Some(scope));
        self.open.pop();
        copied
    }
}
