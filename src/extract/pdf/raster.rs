//! A PDF's picture as a file that any picture reader takes: a JPEG as it is, and the rest as a TIFF.

use super::filter::unpack_first;
use super::meter::Meter;
use super::object::{Node, Object};
use super::paint::{self, Paint, Paints};
use crate::extract::MAX_PIXELS;

const STEPS_FOR_A_PIXEL: usize = 6;

/// Its error says why it is not read.
pub fn file_of(
    picture: Node,
    paints: &mut Paints,
    meter: &mut Meter,
) -> Result<Vec<u8>, &'static str> {
    let side = |key| picture.get(key).integer().filter(|side| (1..1 << 20).contains(side));
    let size = side("Width").zip(side("Height")).ok_or("a picture without a size")?;
    if size.0 * size.1 > MAX_PIXELS {
        return Err("a picture that would unpack too large");
    }
    let count = picture.get("Filter").items().len();
    let last = picture.get("Filter").at(count.saturating_sub(1)).name();
    let is_coded = matches!(last, b"DCTDecode" | b"CCITTFaxDecode");
    let settings = picture.get("DecodeParms").at(count.saturating_sub(1));
    let is_group_4 = settings.get("K").number().is_some_and(|kind| kind < 0.0);
    if matches!(last, b"JPXDecode" | b"JBIG2Decode") || last == b"CCITTFaxDecode" && !is_group_4 {
        return Err("a picture in a format that is not read");
    } else if !is_coded && size.0 * size.1 * 8 > meter.reader.unpack_room() * 4 {
        return Err("more pictures than one message may hold");
    }
    let data = unpack_first(picture, count - usize::from(is_coded), meter);
    meter.release(data.bytes.len());
    match last {
        _ if !data.is_whole() => Err("a damaged picture"),
        b"DCTDecode" => Ok(data.bytes),
        b"CCITTFaxDecode" => {
            let width = settings.get("Columns").integer().unwrap_or(1728);
            Ok(tiff((width, size.1), Form::Fax, &data.bytes))
        }
        // This may use up at most half of the work that is left, so that the text is still read.
        _ if size.0 * size.1 * STEPS_FOR_A_PIXEL > meter.reader.budget.steps_left() / 2 => {
            Err("more pictures than one message may hold")
        }
        _ => {
            meter.work(size.0 * size.1 * STEPS_FOR_A_PIXEL);
            samples(picture, size, &data.bytes, paints, meter).ok_or("a damaged picture")
        }
    }
}

fn samples(
    picture: Node,
    size: (usize, usize),
    data: &[u8],
    paints: &mut Paints,
    meter: &mut Meter,
) -> Option<Vec<u8>> {
    let (space, is_stencil) =
        (picture.get("ColorSpace"), *picture.get("ImageMask").object == Object::Boolean(true));
    let bits = picture.get("BitsPerComponent").integer().filter(|_| !is_stencil).unwrap_or(1);
    let (components, top) = (
        paint::components(space),
        [1, 2, 4, 8, 16].contains(&bits).then(|| (1 << bits.min(8)) - 1)?,
    );
    let row_length = (size.0 * components * bits).div_ceil(8);
    let rows = data.get(..row_length * size.1)?.chunks(row_length);
    // Of sixteen bits, the first eight are enough.
    let sample = |row: &[u8], at: usize| {
        usize::from(row[at * bits / 8]) >> (8 - bits.min(8) - at * bits % 8) & top
    };
    let values = rows.flat_map(|row| (0..size.0 * components).map(move |at| sample(row, at)));
    if space.at(0).is("Indexed") {
        let color = |index| match paints.color(space, &[index as f32], meter) {
            Paint::Flat(color) => color.shares().map(|share| (share * 255.0) as u8),
            _ => [255; 4],
        };
        let palette: Vec<[u8; 4]> = (0..=top).map(color).collect();
        let pixels: Vec<u8> = values.flat_map(|index| palette[index].into_iter().take(3)).collect();
        return Some(tiff(size, Form::Color, &pixels));
    }
    let form = [(1, Form::Grey), (3, Form::Color), (4, Form::Inks)]
        .into_iter()
        .find(|it| it.0 == components)?
        .1;
    Some(tiff(size, form, &values.map(|value| (value * 255 / top) as u8).collect::<Vec<_>>()))
}

#[derive(Clone, Copy)]
enum Form {
    Fax,
    Grey,
    Color,
    Inks,
}

fn tiff((width, height): (usize, usize), form: Form, strip: &[u8]) -> Vec<u8> {
    let [bits, compression, interpretation, components] = match form {
        Form::Fax => [1, 4, 0, 1],
        Form::Grey => [8, 1, 1, 1],
        Form::Color => [8, 1, 2, 3],
        Form::Inks => [8, 1, 5, 4],
    };
    const START: usize = 8 + 2 + 9 * 12 + 4;
    let fields: [(u16, usize); 9] = [
        (256, width),
        (257, height),
        (258, bits),
        (259, compression),
        (262, interpretation),
        (273, START),
        (277, components),
        (278, height),
        (279, strip.len()),
    ];
    let mut file = b"II*\0\x08\0\0\0\x09\0".to_vec();
    for (tag, value) in fields {
        let kind = if matches!(tag, 258..=262 | 277) { 3 } else { 4 };
        file.extend(
            [&tag.to_le_bytes()[..], &[kind, 0, 1, 0, 0, 0], &(value as u32).to_le_bytes()]
                .concat(),
        );
    }
    [&file, &[0; 4][..], strip].concat()
}
