//! A text's meaning as a direction, at one byte a dimension.

#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    /// Brings `steps` to unit length.
    scale: f32,
    steps: Box<[i8]>,
}

impl Vector {
    pub fn new(values: &[f32]) -> Self {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        Self::from_steps(values.iter().map(|value| (value / largest * 127.0).round() as i8).collect())
    }

    pub(crate) fn from_steps(steps: Box<[i8]>) -> Self {
        Self { scale: 1.0 / (dot(&steps, &steps).max(1) as f32).sqrt(), steps }
    }

    pub(crate) fn steps(&self) -> &[i8] {
        &self.steps
    }

    /// The cosine: 1 for the same direction.
    pub fn similarity(&self, other: &Self) -> f32 {
        dot(&self.steps, &other.steps) as f32 * self.scale * other.scale
    }

    /// The coordinates, at unit length.
    pub fn values(&self) -> impl ExactSizeIterator<Item = f32> {
        self.steps.iter().map(|&step| f32::from(step) * self.scale)
    }
}

fn dot(left: &[i8], right: &[i8]) -> i32 {
    left.iter().zip(right).map(|(&left, &right)| i32::from(left) * i32::from(right)).sum()
}
