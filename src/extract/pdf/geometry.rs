//! Matrices and upright rectangles.

use lopdf::Object;

/// The first `N` of `objects` as numbers.
pub fn numbers<const N: usize>(objects: &[Object]) -> Option<[f32; N]> {
    let mut numbers = [0.0; N];
    for (number, object) in numbers.iter_mut().zip(objects.get(..N)?) {
        *number = object.as_float().ok()?;
    }
    Some(numbers)
}

/// `[a b c d e f]`, as PDF writes it.
#[derive(Clone, Copy, Debug)]
pub struct Matrix(pub [f32; 6]);

impl Matrix {
    pub const IDENTITY: Self = Self::shift(0.0, 0.0);

    pub const fn shift(x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    /// This transformation and then `outer`.
    pub fn then(self, outer: Self) -> Self {
        let ([a, b, c, d, e, f], [oa, ob, oc, od, ..]) = (self.0, outer.0);
        let [x, y] = outer.apply([e, f]);
        Self([a * oa + b * oc, a * ob + b * od, c * oa + d * oc, c * ob + d * od, x, y])
    }

    pub fn apply(self, [x, y]: [f32; 2]) -> [f32; 2] {
        let [a, b, c, d, e, f] = self.0;
        [x * a + y * c + e, x * b + y * d + f]
    }

    /// How much a unit is stretched along and across a line of text.
    pub fn scale(self) -> [f32; 2] {
        let [a, b, c, d, ..] = self.0;
        [a.hypot(b), c.hypot(d)]
    }
}

/// Left, bottom, right and top.
#[derive(Clone, Copy, Debug)]
pub struct Rect(pub [f32; 4]);

impl Rect {
    pub const EMPTY: Self = Self([f32::MAX, f32::MAX, f32::MIN, f32::MIN]);
    pub const ALL: Self = Self([f32::MIN, f32::MIN, f32::MAX, f32::MAX]);

    /// The bounds of a rectangle, given by two opposite corners, once `matrix` is applied.
    pub fn placed([x0, y0, x1, y1]: [f32; 4], matrix: Matrix) -> Self {
        [[x0, y0], [x0, y1], [x1, y0], [x1, y1]]
            .into_iter()
            .fold(Self::EMPTY, |rect, corner| rect.with(matrix.apply(corner)))
    }

    pub fn with(self, [x, y]: [f32; 2]) -> Self {
        let [left, bottom, right, top] = self.0;
        Self([left.min(x), bottom.min(y), right.max(x), top.max(y)])
    }

    pub fn meet(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self([a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])])
    }

    /// The shorter side, which is negative if the rectangle is empty.
    pub fn breadth(self) -> f32 {
        (self.0[2] - self.0[0]).min(self.0[3] - self.0[1])
    }

    pub fn centre(self) -> [f32; 2] {
        [self.0[0].midpoint(self.0[2]), self.0[1].midpoint(self.0[3])]
    }

    pub fn holds(self, [x, y]: [f32; 2]) -> bool {
        (self.0[0]..=self.0[2]).contains(&x) && (self.0[1]..=self.0[3]).contains(&y)
    }

    pub fn covers(self, other: Self) -> bool {
        self.holds([other.0[0], other.0[1]]) && self.holds([other.0[2], other.0[3]])
    }
}
