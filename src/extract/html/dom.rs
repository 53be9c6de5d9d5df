//! A page as a tree in one vector, built by html5ever.
//!
//! html5ever takes time quadratic in the depth of the tree and in the attributes of one tag. A
//! [`Guard`] between its tokenizer and its tree builder keeps both within bounds.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};

use html5ever::buffer_queue::BufferQueue;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};
use html5ever::tree_builder::{
    ElementFlags, NodeOrText, QuirksMode, TreeBuilder, TreeBuilderOpts, TreeSink,
};
use html5ever::{Attribute, LocalName, QualName, TokenizerResult, local_name, ns};

use super::shortcut;
use crate::extract::charset::unify_line_ends;
use crate::extract::limits::{MAX_HTML_ATTRIBUTES, MAX_HTML_DEPTH, MAX_HTML_NODES};

/// An index into [`Dom::nodes`]. The document is 0, which in a link means "none".
pub type NodeId = u32;

#[derive(Debug)]
pub struct Dom {
    pub nodes: Vec<Node>,
    pub quirks: bool,
    /// The limit that the page broke, if any. All of its text is still in the tree.
    pub over_limit: Option<String>,
}

#[derive(Debug)]
pub struct Node {
    pub parent: NodeId,
    pub previous: NodeId,
    pub next: NodeId,
    pub first_child: NodeId,
    pub last_child: NodeId,
    depth: u16,
    /// Empty unless this is an element.
    pub name: QualName,
    pub data: Data,
}

#[derive(Debug)]
pub enum Data {
    Document,
    Element(Vec<Attribute>),
    Text(StrTendril),
    Comment(StrTendril),
}

impl Node {
    fn new(name: Option<QualName>, data: Data) -> Self {
        let name = name.unwrap_or(QualName::new(None, ns!(), local_name!("")));
        Self {
            parent: 0,
            previous: 0,
            next: 0,
            first_child: 0,
            last_child: 0,
            depth: 0,
            name,
            data,
        }
    }

    pub fn is_element(&self) -> bool {
        matches!(self.data, Data::Element(_))
    }

    pub fn attributes(&self) -> &[Attribute] {
        if let Data::Element(attributes) = &self.data { attributes } else { &[] }
    }

    pub fn attribute(&self, name: &LocalName) -> Option<&str> {
        self.attributes().iter().find(|found| found.name.local == *name).map(|found| &*found.value)
    }
}

impl std::ops::Index<NodeId> for Dom {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl Dom {
    pub fn parse(html: &str) -> Self {
        Self::parse_with(html, memchr::memchr(0, html.as_bytes()).is_none())
    }

    fn parse_with(html: &str, take_shortcuts: bool) -> Self {
        let mut nodes = Vec::with_capacity((html.len() / 32).min(1 << 16) + 8);
        nodes.push(Node::new(None, Data::Document));
        let attribute_room = Cell::new(html.len().saturating_mul(8).saturating_add(1 << 20));
        let sink = Sink { nodes: RefCell::new(nodes), attribute_room, ..Sink::default() };
        // Mail programs run no scripts, so they draw what is in `noscript`.
        let options = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
        let guard = Guard::new(TreeBuilder::new(sink, options));
        let tokenizer =
            Tokenizer::new(guard, TokenizerOpts { discard_bom: false, ..TokenizerOpts::default() });
        let input = BufferQueue::default();
        let html = html.strip_prefix('\u{feff}').unwrap_or(html);
        let page = match memchr::memchr(b'\r', html.as_bytes()) {
            Some(_) => StrTendril::from(unify_line_ends(html.into())),
            None => StrTendril::from(html),
        };
        let (guard, mut at, mut pending) = (&tokenizer.sink, 0, &*page);
        while at < page.len() {
            if take_shortcuts
                && guard.between_tokens.get()
                && let Some((token, end)) = shortcut::token(&page, at)
            {
                let _ = guard.process_token(token, 0);
                (at, pending) = (end, &page[end..]);
                guard.between_tokens.set(true);
                continue;
            }
            // A chunk ends at the first `>`, so a tag that comes out of it was the last thing in it.
            let rest = &page[at..];
            let most = rest.ceil_char_boundary(CHUNK.min(rest.len()));
            let length = memchr::memchr(b'>', &rest.as_bytes()[..most]).map_or(most, |end| end + 1);
            guard.between_tokens.set(false);
            input.push_back(page.subtendril(at as u32, length as u32));
            while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
            if !guard.keeps_pace(&rest[..length], &mut pending, rest) {
                let _ = guard.builder.process_token(Token::CharacterTokens(pending.into()), 0);
                break;
            }
            at += length;
        }
        tokenizer.end();
        let Guard { builder, over_limit, .. } = tokenizer.sink;
        let Sink { nodes, quirks, .. } = builder.sink;
        Self { nodes: nodes.take(), quirks: quirks.get(), over_limit: over_limit.take() }
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let some = |id: NodeId| (id != 0).then_some(id);
        std::iter::successors(some(self[id].first_child), move |&id| some(self[id].next))
    }

    /// The text directly inside an element such as `style`.
    pub fn raw_text(&self, id: NodeId) -> &str {
        if let Data::Text(text) = &self[self[id].first_child].data { text } else { "" }
    }
}

/// How much is given to the tokenizer at a time.
const CHUNK: usize = 16 << 10;
/// How many short words one tag may hold, any of which could be an attribute.
const MAX_TAG_WORDS: usize = 20_000;

struct Guard {
    builder: TreeBuilder<NodeId, Sink>,
    over_limit: RefCell<Option<String>>,
    /// Whether a token came out of the current chunk.
    progressed: Cell<bool>,
    /// Whether the tokenizer holds nothing and expects ordinary markup.
    between_tokens: Cell<bool>,
    /// The words and faults in the token that is being read.
    words: Cell<usize>,
}

impl Guard {
    fn new(builder: TreeBuilder<NodeId, Sink>) -> Self {
        Self {
            builder,
            over_limit: RefCell::default(),
            progressed: Cell::default(),
            between_tokens: Cell::new(true),
            words: Cell::default(),
        }
    }

    /// Notes a chunk that was fed, and moves `pending` to the last one that gave a token.
    fn keeps_pace<'a>(&self, chunk: &str, pending: &mut &'a str, from_chunk: &'a str) -> bool {
        if self.progressed.take() {
            *pending = from_chunk;
            return true;
        }
        // Long lines of base64 are a picture, and weigh little.
        let weight = |word: &str| if word.len() < 60 { 16 } else { 1 };
        let words: usize = chunk.split_ascii_whitespace().map(weight).sum();
        self.words.set(self.words.get() + words.div_ceil(16));
        let within = self.words.get() <= MAX_TAG_WORDS;
        if !within {
            self.break_limit(|| format!("an HTML tag holds more than {MAX_TAG_WORDS} words"));
        }
        within
    }

    fn break_limit(&self, limit: impl FnOnce() -> String) {
        self.over_limit.borrow_mut().get_or_insert_with(limit);
    }
}

impl TokenSink for Guard {
    type Handle = NodeId;

    fn process_token(&self, mut token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if let Token::ParseError(_) = token {
            self.words.set(self.words.get() + 1);
            return TokenSinkResult::Continue;
        }
        self.progressed.set(true);
        self.words.set(0);
        let is_markup =
            matches!(token, Token::TagToken(_) | Token::CommentToken(_) | Token::DoctypeToken(_));
        let sink = &self.builder.sink;
        if let Token::TagToken(tag) = &mut token
            && tag.attrs.len() > MAX_HTML_ATTRIBUTES
        {
            self.break_limit(|| {
                format!("an HTML tag has more than {MAX_HTML_ATTRIBUTES} attributes")
            });
            let excess = tag.attrs.split_off(MAX_HTML_ATTRIBUTES);
            let words = excess
                .iter()
                .flat_map(|attribute| [&attribute.name.local, " ", &attribute.value, " "]);
            let _ = self.builder.process_token(Token::CommentToken(words.collect()), line);
        }
        let full = sink.nodes.borrow().len() > MAX_HTML_NODES || sink.attribute_room.get() == 0;
        let deep = sink.depth.get() >= MAX_HTML_DEPTH;
        if full || deep {
            // What is left becomes text, so that it is still scanned.
            match &token {
                Token::TagToken(tag) if full || tag.kind == TagKind::StartTag => {
                    let values = tag.attrs.iter().flat_map(|attribute| [&attribute.value, " "]);
                    token = Token::CharacterTokens([" "].into_iter().chain(values).collect());
                    self.break_limit(|| match full {
                        true if sink.attribute_room.get() == 0 => {
                            "open HTML tags repeat too often".into()
                        }
                        true => format!("the HTML has more than {MAX_HTML_NODES} nodes"),
                        false => format!("the HTML is nested more than {MAX_HTML_DEPTH} deep"),
                    });
                }
                Token::TagToken(_) => sink.depth.set(0),
                Token::CommentToken(text) if full => token = Token::CharacterTokens(text.clone()),
                _ => {}
            }
        }
        let result = self.builder.process_token(token, line);
        let raw = matches!(result, TokenSinkResult::RawData(_) | TokenSinkResult::Plaintext);
        self.between_tokens.set(is_markup && !raw);
        result
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

#[derive(Default)]
struct Sink {
    nodes: RefCell<Vec<Node>>,
    quirks: Cell<bool>,
    /// The depth of the element that was inserted last.
    depth: Cell<u16>,
    /// How many more bytes of attributes there may be. A `b` or `a` that is left open is copied into
    /// each later paragraph, attributes and all.
    attribute_room: Cell<usize>,
}

impl Sink {
    fn create(&self, node: Node) -> NodeId {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(node);
        (nodes.len() - 1) as NodeId
    }

    /// Puts `child` under `parent`, before `next` or else last.
    fn insert(&self, parent: NodeId, next: NodeId, child: NodeOrText<NodeId>) {
        if let NodeOrText::AppendNode(id) = &child {
            self.remove_from_parent(id);
        }
        let mut nodes = self.nodes.borrow_mut();
        let previous = match next {
            0 => nodes[parent as usize].last_child,
            _ => nodes[next as usize].previous,
        };
        let id = match (child, &mut nodes[previous as usize].data) {
            (NodeOrText::AppendNode(id), _) => id,
            (NodeOrText::AppendText(text), Data::Text(before)) => {
                return before.push_tendril(&text);
            }
            (NodeOrText::AppendText(text), _) => {
                nodes.push(Node::new(None, Data::Text(text)));
                (nodes.len() - 1) as NodeId
            }
        };
        let depth = nodes[parent as usize].depth.saturating_add(1);
        let node = &mut nodes[id as usize];
        (node.parent, node.previous, node.next, node.depth) = (parent, previous, next, depth);
        if node.is_element() {
            self.depth.set(depth);
        }
        match previous {
            0 => nodes[parent as usize].first_child = id,
            _ => nodes[previous as usize].next = id,
        }
        match next {
            0 => nodes[parent as usize].last_child = id,
            _ => nodes[next as usize].previous = id,
        }
    }
}

impl TreeSink for Sink {
    type Handle = NodeId;
    type Output = Self;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Self {
        self
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> NodeId {
        0
    }

    fn elem_name<'a>(&'a self, id: &'a NodeId) -> Ref<'a, QualName> {
        Ref::map(self.nodes.borrow(), |nodes| &nodes[*id as usize].name)
    }

    fn create_element(&self, name: QualName, attrs: Vec<Attribute>, _: ElementFlags) -> NodeId {
        let size = attrs.iter().map(|attribute| attribute.value.len() + 8).sum();
        self.attribute_room.set(self.attribute_room.get().saturating_sub(size));
        self.create(Node::new(Some(name), Data::Element(attrs)))
    }

    fn create_comment(&self, text: StrTendril) -> NodeId {
        self.create(Node::new(None, Data::Comment(text)))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> NodeId {
        self.create_comment(data)
    }

    fn append(&self, parent: &NodeId, child: NodeOrText<NodeId>) {
        self.insert(*parent, 0, child);
    }

    fn append_based_on_parent_node(&self, id: &NodeId, above: &NodeId, child: NodeOrText<NodeId>) {
        let attached = self.nodes.borrow()[*id as usize].parent != 0;
        if attached { self.append_before_sibling(id, child) } else { self.append(above, child) }
    }

    fn append_doctype_to_document(&self, name: StrTendril, public: StrTendril, system: StrTendril) {
        let standard = public.is_empty() || public.contains("//DTD ") && public.len() < 60;
        let public = if standard { "" } else { &public };
        let system = if system.contains(' ') { &system } else { "" };
        let name = if name.len() > 8 { &name } else { "" };
        let id = self.create_comment(format!("{name} {public} {system}").into());
        self.append(&0, NodeOrText::AppendNode(id));
    }

    fn get_template_contents(&self, id: &NodeId) -> NodeId {
        *id
    }

    fn same_node(&self, one: &NodeId, other: &NodeId) -> bool {
        one == other
    }

    fn set_quirks_mode(&self, mode: QuirksMode) {
        self.quirks.set(mode == QuirksMode::Quirks);
    }

    fn append_before_sibling(&self, sibling: &NodeId, child: NodeOrText<NodeId>) {
        let parent = self.nodes.borrow()[*sibling as usize].parent;
        self.insert(parent, *sibling, child);
    }

    fn add_attrs_if_missing(&self, id: &NodeId, new: Vec<Attribute>) {
        if let Data::Element(attributes) = &mut self.nodes.borrow_mut()[*id as usize].data {
            // The first of a name wins every look-up, and the text of the others is still read.
            attributes.extend(new);
        }
    }

    fn remove_from_parent(&self, id: &NodeId) {
        let mut nodes = self.nodes.borrow_mut();
        let Node { parent, previous, next, depth, .. } = nodes[*id as usize];
        if depth == 0 {
            return;
        }
        match previous {
            0 => nodes[parent as usize].first_child = next,
            _ => nodes[previous as usize].next = next,
        }
        match next {
            0 => nodes[parent as usize].last_child = previous,
            _ => nodes[next as usize].previous = previous,
        }
        let node = &mut nodes[*id as usize];
        (node.parent, node.previous, node.next, node.depth) = (0, 0, 0, 0);
    }

    fn reparent_children(&self, id: &NodeId, parent: &NodeId) {
        loop {
            let child = self.nodes.borrow()[*id as usize].first_child;
            if child == 0 {
                break;
            }
            self.append(parent, NodeOrText::AppendNode(child));
        }
    }

    fn allow_declarative_shadow_roots(&self, _: &NodeId) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: &str = "<|</|>|/>|/|=|\"|'| |\n|\r\n|\r|\x0c|a|B|td|x:y|é|\u{feff}|&|&amp;|&amp|&copy=|&notit;|&nbsp;|\
        &#65;|&#|150|8217|&copy;|;|<p>|</p>|<a href=|<DIV |<b id='|<table>|<td>|<pre>|<svg>|<style>|</style>|<title>|</title>|\
        <script>|</script>|<textarea>|<noscript>|<meta charset=x>|<!--|-->|<!|<![CDATA[|]]>|<!doctype html>|<?";

    fn outline(dom: &Dom) -> Vec<String> {
        let content = |node: &Node| match &node.data {
            Data::Text(text) | Data::Comment(text) => text.to_string(),
            _ => node
                .attributes()
                .iter()
                .map(|one| format!("{:?}={} ", one.name, one.value))
                .collect(),
        };
        dom.nodes
            .iter()
            .map(|node| format!("{} {} {:?} {}", node.parent, node.next, node.name, content(node)))
            .collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn shortcuts_build_the_same_tree(
            pieces in prop::collection::vec(prop::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..24)
        ) {
            let html = pieces.concat();
            prop_assert_eq!(outline(&Dom::parse_with(&html, true)), outline(&Dom::parse_with(&html, false)));
        }
    }
}
