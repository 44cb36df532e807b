//! Linear discriminant analysis: a classifier with a closed form, so that it is learned in a moment,
//! from whichever model's vectors.

use webnav_encoder::Vector;

/// There are few examples for so many dimensions, so their covariance is only partly believed.
const SHRINKAGE: f32 = 0.65;

pub(crate) struct Discriminant {
    /// Each class's weights and its bias.
    classes: Vec<(Vec<f32>, f32)>,
}

impl Discriminant {
    /// `classes` holds the examples of each class. None may be empty.
    pub fn learn(classes: &[Vec<Vec<f32>>]) -> Self {
        let means: Vec<_> = classes.iter().map(|examples| mean(examples)).collect();
        let width = means[0].len();
        // Only the lower triangle is used.
        let mut covariance: Vec<_> = (1..=width).map(|length| vec![0.0; length]).collect();
        let share = (1.0 - SHRINKAGE) / classes.iter().map(Vec::len).sum::<usize>() as f32;
        for (examples, mean) in classes.iter().zip(&means) {
            for example in examples {
                let offset: Vec<_> = example.iter().zip(mean).map(|(value, mean)| value - mean).collect();
                for (row, factor) in covariance.iter_mut().zip(&offset) {
                    row.iter_mut().zip(&offset).for_each(|(sum, value)| *sum += share * factor * value);
                }
            }
        }
        let variance = (0..width).map(|at| covariance[at][at]).sum::<f32>() / width as f32;
        (0..width).for_each(|at| covariance[at][at] += variance * SHRINKAGE / (1.0 - SHRINKAGE) + 1e-9);

        let lower = cholesky(covariance);
        let class = |mean: Vec<f32>| {
            let weights = solve(&lower, mean.clone());
            let bias = -dot(&weights, &mean) / 2.0;
            (weights, bias)
        };
        Self { classes: means.into_iter().map(class).collect() }
    }

    /// The logarithm of each class's likelihood, up to a constant.
    pub fn scores(&self, vector: &Vector) -> impl Iterator<Item = f32> {
        let values: Vec<_> = vector.values().collect();
        self.classes.iter().map(move |(weights, bias)| dot(weights, &values) + bias)
    }
}

pub(crate) fn mean(rows: &[Vec<f32>]) -> Vec<f32> {
    (0..rows[0].len()).map(|at| rows.iter().map(|row| row[at]).sum::<f32>() / rows.len() as f32).collect()
}

pub(crate) fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// The triangular L for which L × Lᵀ is the matrix.
fn cholesky(mut matrix: Vec<Vec<f32>>) -> Vec<Vec<f32>> {
    for row in 0..matrix.len() {
        for column in 0..=row {
            let rest = matrix[row][column] - dot(&matrix[row][..column], &matrix[column][..column]);
            matrix[row][column] = if column == row { rest.sqrt() } else { rest / matrix[column][column] };
        }
    }
    matrix
}

/// The x for which L × Lᵀ × x is `values`.
fn solve(lower: &[Vec<f32>], mut values: Vec<f32>) -> Vec<f32> {
    for (at, row) in lower.iter().enumerate() {
        values[at] = (values[at] - dot(&row[..at], &values[..at])) / row[at];
    }
    for (at, row) in lower.iter().enumerate().rev() {
        values[at] /= row[at];
        let solved = values[at];
        values[..at].iter_mut().zip(row).for_each(|(value, factor)| *value -= factor * solved);
    }
    values
}
