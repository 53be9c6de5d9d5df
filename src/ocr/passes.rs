//! One picture to a part: its plain words, its faint ones as hidden text, and its QR codes.

use std::collections::BTreeSet;

use anyhow::Result;
use image::imageops::{self, FilterType};
use image::{GrayImage, Rgb, RgbImage, RgbaImage};

use super::contrast::{ink, places, stretched, strongest};
use super::decode::is_icon;
use super::tesseract::{Tesseract, Word};
use crate::text::{Concealment, Part, Region, Visibility};

/// Ink that differs from its paper by no more than this, of 255, is faint. What only the second pass
/// finds is faint up to the second number, and beyond it is plain to see.
const FAINT: [u8; 2] = [24, 48];
/// A line of which tesseract is less sure than this is a pattern that it took for letters.
const LEAST_CONFIDENCE: [f32; 2] = [30.0, 60.0];
/// Only what it is this sure of is taken out of the picture for the second pass.
const SURE: f32 = 70.0;
/// Small letters are read better when enlarged, up to this many pixels in all. Tesseract takes no longer side.
const ENLARGED: u32 = 4_000_000;
const LONGEST_SIDE: u32 = 32_000;

pub fn read(picture: &RgbaImage, tesseract: &Tesseract) -> Result<Part> {
    let (mut part, on_white) = (Part::default(), flattened(picture, 255));
    let grey = imageops::grayscale(&on_white);
    let mut left = ink(&on_white);
    let measured = left.clone();
    let mut codes = BTreeSet::from_iter(codes_in(&grey));
    if !is_icon(picture) {
        let words = lines(&grey, tesseract, LEAST_CONFIDENCE[0])?;
        write(&words, |area| strongest(&measured, area) <= FAINT[0], &mut part);
        if picture.pixels().any(|pixel| pixel[3] < 255) {
            // White on nothing shows only to a program that puts the picture on black.
            let on_black = ink(&flattened(picture, 0));
            left.iter_mut()
                .zip(on_black.iter())
                .filter(|(own, _)| **own == 0)
                .for_each(|(own, other)| *own = *other);
        }
        for Word { area: [x, y, width, height], .. } in
            words.iter().flatten().filter(|it| it.confidence >= SURE)
        {
            let margin = 2 + height / 4;
            let area = [
                x.saturating_sub(margin),
                y.saturating_sub(margin),
                width + 2 * margin,
                height + 2 * margin,
            ];
            places(area, left.dimensions()).for_each(|at| left[at][0] = 0);
        }
        if let Some(rest) = stretched(&left) {
            let mut more = lines(&rest, tesseract, LEAST_CONFIDENCE[1])?;
            more.retain(|line| line.len() > 1);
            write(&more, |area| strongest(&measured, area) <= FAINT[1], &mut part);
            codes.extend(codes_in(&rest));
        }
    }
    for code in codes {
        // Nobody sees what a code says. Honest ones hold links and terse requests, as an alt text does.
        add(&mut part, "\n\n", &code, Some((Concealment::Transcript, "in a QR code")));
    }
    Ok(part)
}

fn flattened(picture: &RgbaImage, paper: u32) -> RgbImage {
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, opacity] = picture[(x, y)].0.map(u32::from);
        Rgb([red, green, blue].map(|it| ((it * opacity + paper * (255 - opacity)) / 255) as u8))
    })
}

fn enlarged(picture: &GrayImage, filter: FilterType) -> (GrayImage, u32) {
    let (width, height) = picture.dimensions();
    let times =
        (ENLARGED / (width * height)).isqrt().min(LONGEST_SIDE / width.max(height)).clamp(1, 3);
    (imageops::resize(picture, width * times, height * times, filter), times)
}

/// The lines that are sure enough, with their areas in `picture`.
fn lines(picture: &GrayImage, tesseract: &Tesseract, least: f32) -> Result<Vec<Vec<Word>>> {
    let (large, times) = enlarged(picture, FilterType::CatmullRom);
    let mut words = tesseract.words(&large)?;
    words.iter_mut().for_each(|word| word.area = word.area.map(|it| it.div_ceil(times)));
    let is_sure = |line: &&[Word]| {
        line.iter().map(|it| it.confidence).sum::<f32>() >= least * line.len() as f32
    };
    Ok(words.chunk_by(|a, b| a.place == b.place).filter(is_sure).map(<[Word]>::to_vec).collect())
}

fn write(lines: &[Vec<Word>], is_faint: impl Fn([u32; 4]) -> bool, part: &mut Part) {
    let mut above: Option<[u32; 2]> = None;
    for line in lines {
        let top = line.iter().map(|it| it.area[1]).min().unwrap_or_default();
        let bottom = line.iter().map(|it| it.area[1] + it.area[3]).max().unwrap_or_default();
        // Tesseract's own paragraphs often end in the middle of a sentence.
        let goes_on = above
            .replace([top, bottom])
            .is_some_and(|[start, end]| (start..end + (end - start) * 3 / 2).contains(&top));
        for (at, word) in line.iter().enumerate() {
            let gap = if at > 0 {
                " "
            } else if goes_on {
                "\n"
            } else {
                "\n\n"
            };
            add(
                part,
                gap,
                &word.text,
                is_faint(word.area).then_some((Concealment::Style, "faint in a picture")),
            );
        }
    }
}

fn add(part: &mut Part, gap: &str, text: &str, hiding: Option<(Concealment, &str)>) {
    let end = part.text.len();
    part.text.extend([if end == 0 { "" } else { gap }, text]);
    let Some((concealment, why)) = hiding.filter(|_| !text.is_empty()) else { return };
    match part.regions.last_mut().filter(|last| last.range.end == end && last.why == why) {
        Some(last) => last.range.end = part.text.len(),
        None => {
            let range = part.text.len() - text.len()..part.text.len();
            part.regions.push(Region {
                range,
                visibility: Visibility::Hidden,
                concealment,
                why: why.into(),
            });
        }
    }
}

fn codes_in(picture: &GrayImage) -> Vec<String> {
    // A code with one pixel to a module is not found as it is.
    let small = (picture.width().max(picture.height()) < 200)
        .then(|| enlarged(picture, FilterType::Nearest).0);
    let picture = small.as_ref().unwrap_or(picture);
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let mut prepared = rqrr::PreparedImage::prepare_from_greyscale(width, height, |x, y| {
        picture[(x as u32, y as u32)][0]
    });
    let decoded = |grid: rqrr::Grid<_>| {
        let mut bytes = Vec::new();
        grid.decode_to(&mut bytes)
            .ok()
            .map(|_| crate::formats::charset::likeliest(&bytes, None).into_owned())
    };
    prepared.detect_grids().into_iter().filter_map(decoded).collect()
}
