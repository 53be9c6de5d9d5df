//! How far each pixel is from the paper around it, and that stretched to black on white.

use image::{GrayImage, Luma, RgbImage};

/// The paper's colour and the strongest ink are worked out for squares of this side.
const TILE: u32 = 16;

struct Tiles<T> {
    across: u32,
    down: u32,
    values: Vec<T>,
}

impl<T: Copy> Tiles<T> {
    fn new((width, height): (u32, u32), of: impl FnMut((u32, u32)) -> T) -> Self {
        let (across, down) = (width.div_ceil(TILE), height.div_ceil(TILE));
        Self {
            across,
            down,
            values: places([0, 0, across, down], (across, down)).map(of).collect(),
        }
    }

    fn at(&self, x: u32, y: u32) -> T {
        self.values[(y / TILE * self.across + x / TILE) as usize]
    }

    /// The tile itself and its neighbours, so many to each side and up and down.
    fn around(&self, (x, y): (u32, u32), [wide, high]: [u32; 2]) -> impl Iterator<Item = T> {
        let (left, top) = (x.saturating_sub(wide), y.saturating_sub(high));
        let area = [left, top, x + wide + 1 - left, y + high + 1 - top];
        places(area, (self.across, self.down)).map(|(x, y)| self.at(x * TILE, y * TILE))
    }
}

/// The points of `area` that lie within `size`.
pub fn places(
    [left, top, width, height]: [u32; 4],
    size: (u32, u32),
) -> impl Iterator<Item = (u32, u32)> {
    let (right, bottom) =
        (left.saturating_add(width).min(size.0), top.saturating_add(height).min(size.1));
    (top..bottom).flat_map(move |y| (left..right).map(move |x| (x, y)))
}

fn tile((x, y): (u32, u32)) -> [u32; 4] {
    [x * TILE, y * TILE, TILE, TILE]
}

fn median(colours: impl Iterator<Item = [u8; 3]>) -> [u8; 3] {
    let mut colours: Vec<_> = colours.collect();
    let middle = colours.len() / 2;
    [0, 1, 2].map(|channel| colours.select_nth_unstable_by_key(middle, |it| it[channel]).1[channel])
}

/// For each pixel, how far its furthest channel is from that of the paper.
pub fn ink(picture: &RgbImage) -> GrayImage {
    let size = picture.dimensions();
    let own = Tiles::new(size, |at| median(places(tile(at), size).map(|(x, y)| picture[(x, y)].0)));
    let paper = Tiles::new(size, |at| median(own.around(at, [2, 1])));
    GrayImage::from_fn(size.0, size.1, |x, y| {
        let gaps = picture[(x, y)].0.into_iter().zip(paper.at(x, y)).map(|(a, b)| a.abs_diff(b));
        Luma([gaps.max().unwrap_or_default()])
    })
}

/// The strongest ink in `area`.
pub fn strongest(ink: &GrayImage, area: [u32; 4]) -> u8 {
    places(area, ink.dimensions()).map(|at| ink[at][0]).max().unwrap_or_default()
}

/// Black where the ink is as strong as any nearby. `None` if there is too little for a word.
pub fn stretched(ink: &GrayImage) -> Option<GrayImage> {
    ink.iter().filter(|ink| **ink > 0).nth(100)?;
    let own = Tiles::new(ink.dimensions(), |at| strongest(ink, tile(at)));
    let full = Tiles::new(ink.dimensions(), |at| own.around(at, [2, 1]).max().unwrap_or_default());
    Some(GrayImage::from_fn(ink.width(), ink.height(), |x, y| {
        Luma([255 - (u32::from(ink[(x, y)][0]) * 255 / u32::from(full.at(x, y).max(1))) as u8])
    }))
}
