//! The [`Painter`] runs drawing operators, keeping only where text and paint land.
//!
//! [`state`] is what the operators set. [`graphics`] has those for paths, colours and masks, and
//! [`text`] those that show text. [`annotation`] draws what lies on top of a page.

mod annotation;
mod graphics;
mod state;
mod text;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use self::state::{Canvas, State};
use super::font::Fonts;
use super::geometry::{Matrix, Rect};
use super::layers::Layers;
use super::meter::Meter;
use super::object::{Identity, Node, Object, numbers};
use super::page::Page;
use super::paint::{self, Blend, Paint, Paints};
use super::path::Shape;
use super::syntax::Parser;
use super::{filter, raster};
use crate::extract::limits::MAX_PDF_FORM_DEPTH;

const STEPS_FOR_A_PAGE: usize = 10_000;
const STEPS_FOR_A_FORM: usize = 2000;
const STEPS_FOR_A_RESOURCE: usize = 150;
const STEPS_FOR_A_STATE: usize = 60;

const OFF: &str = "in a layer that is switched off";

pub struct Painter<'a, 'm, 'r> {
    pub meter: &'m mut Meter<'r>,
    catalog: Node<'a>,
    fonts: Fonts<'a>,
    paints: Paints,
    layers: Layers,
    forms: HashMap<Identity, Rc<Vec<u8>>>,
    /// The streams that have been run.
    drawn: HashSet<Identity>,
    /// The resources of the page and of each form that is open on it.
    resources: Vec<Node<'a>>,
    /// The font to take for a name that no resources have.
    pub spare_fonts: HashMap<&'a [u8], Node<'a>>,
    page: Page,
    /// The page has a picture that is not kept.
    has_picture: bool,
    kept: HashSet<Identity>,
}

impl<'a, 'm, 'r> Painter<'a, 'm, 'r> {
    pub fn new(catalog: Node<'a>, meter: &'m mut Meter<'r>) -> Self {
        let (fonts, paints, forms, drawn, resources, spare_fonts, page, has_picture, kept) =
            Default::default();
        let layers = Layers::of(catalog);
        Self {
            meter,
            catalog,
            fonts,
            paints,
            layers,
            forms,
            drawn,
            resources,
            spare_fonts,
            page,
            has_picture,
            kept,
        }
    }

    pub fn has_drawn(&self, stream: Node) -> bool {
        self.drawn.contains(&stream.identity())
    }

    /// Draws a page. If it is `buried`, that is why none of its text is seen.
    pub fn page(&mut self, page: Node<'a>, buried: Option<&'static str>) -> Page {
        self.meter.work(STEPS_FOR_A_PAGE);
        let unit = page.get("UserUnit").number().filter(|unit| *unit > 0.0).unwrap_or(1.0);
        let matrix = Matrix([unit, 0.0, 0.0, unit, 0.0, 0.0]);
        let area = |key| {
            Some(Rect::placed(page.inherited(key).numbers()?, matrix))
                .filter(|area| area.breadth() > 0.0)
        };
        let paper = area("MediaBox").unwrap_or(Rect([0.0, 0.0, 612.0, 842.0]));
        self.page.bounds = Some(paper.meet(area("CropBox").unwrap_or(paper)));
        self.resources = vec![page.inherited("Resources")];
        let content = self.content_of(page);
        let state = State::new(matrix, buried, Node::null(self.catalog.file));
        self.run(&content, state.clone());
        self.meter.release(content.len());
        for annotation in page.get("Annots").items() {
            if !self.meter.work(STEPS_FOR_A_FORM) {
                break;
            }
            self.annotation(annotation, state.clone());
        }
        if std::mem::take(&mut self.has_picture) && buried.is_none() {
            let is_scan =
                self.page.styles.iter().all(|style| style.inks.iter().all(Option::is_none));
            let reason = if is_scan { "a scanned page" } else { "a picture" };
            match self.meter.reader.keeps_pictures {
                true => self.meter.opaque("a picture that is written into the page"),
                false => self.meter.picture(&[], reason),
            }
        }
        std::mem::take(&mut self.page)
    }

    /// Draws `content` on a page of its own, where none of its text is seen.
    pub fn stray(
        &mut self,
        stream: Node<'a>,
        content: &[u8],
        resources: Node<'a>,
        why: &'static str,
    ) -> Page {
        self.drawn.insert(stream.identity());
        self.resources = vec![resources];
        self.run(content, State::new(Matrix::IDENTITY, Some(why), Node::null(self.catalog.file)));
        std::mem::take(&mut self.page)
    }

    fn content_of(&mut self, page: Node) -> Vec<u8> {
        let mut content = Vec::new();
        if *page.object.get("Contents") != Object::Null && !page.has("Contents") {
            self.meter.lost("a page of the PDF is damaged");
        }
        for stream in page.get("Contents").items() {
            if !(self.meter.work(STEPS_FOR_A_RESOURCE) && self.meter.hold(1)) {
                break;
            }
            if !stream.is_stream() {
                self.meter.lost("a page of the PDF is damaged");
            }
            self.drawn.insert(stream.identity());
            let piece = filter::unpack(stream, self.meter).or_lost(self.meter);
            content.reserve_exact(piece.len() + 1);
            self.meter.work(content.len() / 16);
            content.extend(piece);
            content.push(b'\n');
        }
        content
    }

    /// Takes memory that the page holds until it is written.
    fn keep(&mut self, bytes: usize) -> bool {
        self.page.bytes += bytes;
        self.meter.hold(bytes)
    }

    /// What `name` stands for among the resources of this `kind`, from the innermost outwards.
    fn resource(&mut self, kind: &str, name: Option<&Object>) -> Node<'a> {
        let missing = Node::null(self.catalog.file);
        let Some(Object::Name(name)) = name else { return missing };
        self.meter.work(self.resources.len() * STEPS_FOR_A_RESOURCE);
        let mut found = self.resources.iter().rev().map(|resources| resources.get(kind).get(name));
        let spare = || self.spare_fonts.get(&**name).copied().filter(|_| kind == "Font");
        found.find(|node| node.exists()).or_else(spare).unwrap_or(missing)
    }

    fn run(&mut self, content: &[u8], state: State<'a>) {
        let (mut parser, mut operands) = (Parser::new(content), Vec::new());
        let mut canvas = Canvas::new(state);
        while let Some(operator) = parser.operator(&mut operands, self.meter) {
            if operator == b"ID" {
                parser.skip_picture();
            }
            if self.meter.hold(parser.operand_bytes) {
                self.operate(operator, &operands, &mut canvas);
                self.meter.release(parser.operand_bytes);
            }
        }
        while self.end_section(&mut canvas).is_some() {}
        self.meter.release(canvas.saved.capacity() * size_of::<State>());
        if parser.skipped {
            self.meter.lost("a page of the PDF is damaged");
        }
    }

    /// `None` means that the operands were wrong, and viewers then go on to the next operator.
    fn operate(
        &mut self,
        operator: &[u8],
        operands: &[Object],
        canvas: &mut Canvas<'a>,
    ) -> Option<()> {
        match operator {
            b"Tj" | b"TJ" | b"'" | b"\"" => return self.show_operands(operator, operands, canvas),
            b"BMC" | b"BDC" => return self.begin_section(operands, canvas),
            b"ID" => return self.picture(paint::inline_picture(operands), canvas),
            b"DP" => return None,
            _ => self.show_unused(operands, canvas),
        }
        let state = &mut canvas.state;
        match operator {
            b"q" => self.save(canvas)?,
            b"Q" => *state = canvas.saved.pop()?,
            b"cm" => state.matrix = Matrix(numbers(operands)?).then(state.matrix),
            b"EMC" => self.end_section(canvas)?,
            b"Do" => {
                let object = self.resource("XObject", operands.last());
                self.object(object, canvas);
            }
            [b'T', _] | b"BT" | b"ET" => self.set_text(operator, operands, canvas)?,
            _ => self.graphics(operator, operands, canvas)?,
        }
        Some(())
    }

    fn save(&mut self, canvas: &mut Canvas<'a>) -> Option<()> {
        let saved = &mut canvas.saved;
        if saved.len() == saved.capacity() {
            let more = saved.len().max(4);
            self.meter.hold(more * size_of::<State>()).then(|| saved.reserve_exact(more))?;
        }
        self.meter.work(STEPS_FOR_A_STATE).then(|| saved.push(canvas.state.clone()))
    }

    fn object(&mut self, object: Node<'a>, canvas: &Canvas<'a>) {
        let is_shown = self.layers.shows(object.get("OC"), self.meter);
        if !object.get("Subtype").is("Image") {
            let buried = canvas.buried().or((!is_shown).then_some(OFF));
            self.form(object, State { buried, ..canvas.state.clone() });
        } else if is_shown {
            let (paint, had_picture) = (self.paints.picture(object, self.meter), self.has_picture);
            self.picture(paint, canvas);
            if self.meter.reader.keeps_pictures {
                self.has_picture = had_picture;
                // Its mask alone can spell out words.
                let own = Some(object).filter(|_| !matches!(paint, Paint::Flat(_)));
                own.into_iter()
                    .chain([object.get("SMask"), object.get("Mask")])
                    .for_each(|it| self.keep_picture(it));
            }
        }
    }

    fn keep_picture(&mut self, picture: Node<'a>) {
        if picture.is_stream() && self.kept.insert(picture.identity()) {
            match raster::file_of(picture, &mut self.paints, self.meter) {
                Ok(file) => self.meter.picture(&file, ""),
                Err(reason) => self.meter.opaque(reason),
            }
        }
    }

    fn form(&mut self, form: Node<'a>, mut state: State<'a>) {
        if self.resources.len() > MAX_PDF_FORM_DEPTH {
            return self
                .meter
                .lost(&format!("PDF forms are nested more than {MAX_PDF_FORM_DEPTH} deep"));
        }
        if !(self.meter.work(STEPS_FOR_A_FORM) && form.is_stream()) {
            return;
        }
        state.matrix =
            form.get("Matrix").numbers().map_or(Matrix::IDENTITY, Matrix).then(state.matrix);
        if let Some(bounds) = form.get("BBox").numbers() {
            self.clip(Shape::rectangle(bounds, state.matrix), &mut state);
        }
        if form.has("Group") {
            state.group = state.coat(0);
            (state.blend, state.mask) = (Blend::Normal, None);
            state.pens.iter_mut().for_each(|pen| pen.opacity = 1.0);
        }
        self.drawn.insert(form.identity());
        let unpack = || Rc::new(filter::unpack(form, self.meter).or_lost(self.meter));
        let content = self.forms.entry(form.identity()).or_insert_with(unpack).clone();
        self.resources.push(form.get("Resources"));
        self.run(&content, state);
        self.resources.pop();
    }
}
