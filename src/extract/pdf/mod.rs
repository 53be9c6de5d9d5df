//! PDF: the text of each page, with what hides it, and the text that is on no page.
//!
//! [`file`] finds the objects, and [`draw`] runs a page's operators, with [`font`] turning codes into
//! letters. [`sight`] works out what is left to see, and [`readings`] writes it out in each way that
//! programs read it. [`strays`] and [`extras`] gather the rest. All of them pay through a [`Meter`].

mod cmap;
mod crypt;
mod draw;
mod encoding;
mod extras;
mod file;
mod filter;
mod font;
mod function;
mod geometry;
mod layers;
mod meter;
mod metrics;
mod object;
mod order;
mod page;
mod paint;
mod path;
mod raster;
mod readings;
mod sight;
mod strays;
mod syntax;
mod xref;

use foldhash::HashSet;
use memchr::memmem;

use self::draw::Painter;
use self::file::File;
use self::meter::Meter;
use self::object::Node;
use self::readings::Readings;
use super::prose::sentences_in;
use super::reader::{Place, Reader};
use crate::formats::charset;

const STEPS_FOR_A_KID: usize = 300;
const STEPS_TO_FIND_SENTENCES: usize = 20;

pub fn read(bytes: &[u8], place: &Place, reader: &mut Reader) {
    let place = &place.or_named("document");
    let start = memmem::find(bytes, b"%PDF-").unwrap_or(0);
    reader.add_text(
        &place.piece("preamble", place.role),
        charset::likeliest(&bytes[..start], None),
        None,
    );
    let meter = &mut Meter::new(reader, place);
    let Ok(file) = File::load(bytes, meter) else { return meter.opaque("encrypted") };
    let catalog = catalog(&file);
    let pages = pages(catalog, meter);
    let (mut painter, mut readings) = (Painter::new(catalog, meter), Readings::default());
    for &page in &pages {
        if !painter.meter.is_spent() {
            readings.add(painter.page(page, None), painter.meter);
        }
    }
    strays::read(&file, &mut painter, &mut readings);
    drop(painter);
    let drawn = readings.finish(meter);
    extras::read(&file, &drawn, meter);
    if pages.is_empty() {
        meter.lost("the PDF is damaged");
        if meter.work(bytes.len() * STEPS_TO_FIND_SENTENCES) {
            meter.reader.add_text(place, sentences_in(bytes), None);
        }
    }
}

/// The root that the trailer names, or else the last object that could be it.
fn catalog<'a>(file: &'a File<'a>) -> Node<'a> {
    let named = file.trailer("Root");
    [named].into_iter().chain(file.nodes().rev()).find(|node| node.has("Pages")).unwrap_or(named)
}

/// The leaves of the page tree, in order and each once.
fn pages<'a>(catalog: Node<'a>, meter: &mut Meter) -> Vec<Node<'a>> {
    let (mut pages, mut seen) = (Vec::new(), HashSet::default());
    let mut waiting = vec![catalog.get("Pages")];
    while let Some(node) = waiting.pop() {
        let kids = node.get("Kids");
        if !node.exists() {
            meter.lost("a page of the PDF is missing");
        } else if seen.insert(node.identity())
            && meter.work((1 + kids.items().len()) * STEPS_FOR_A_KID)
        {
            if node.has("Contents") || !kids.exists() {
                pages.push(node);
            }
            waiting.extend(kids.items().rev());
        }
    }
    pages
}
