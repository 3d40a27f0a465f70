//! The small symmetric matrix to which Lanczos's method reduces a component.

#[derive(Clone, Default)]
pub struct Tridiagonal {
    /// Each row's entry on the diagonal, and the one to its right. That of the last row lies outside the matrix.
    rows: Vec<(f64, f64)>,
    /// The largest eigenvalue.
    pub radius: f64,
}

impl Tridiagonal {
    /// Adds a row, and finds the radius anew by bisection.
    pub fn grow(&mut self, diagonal: f64, right: f64) {
        let left = self.rows.last().map(|&(_, right)| right);
        self.rows.push((diagonal, right));
        let Some(left) = left else {
            self.radius = diagonal;
            return;
        };
        // A new row cannot lower the radius, nor raise it by more than its link to the others.
        let mut below = self.radius.max(diagonal);
        let mut above = below + left;
        loop {
            let middle = below.midpoint(above);
            if middle <= below || middle >= above {
                break;
            }
            if self.pivots(middle).all(|pivot| pivot > 0.0) {
                above = middle;
            } else {
                below = middle;
            }
        }
        self.radius = above;
    }

    /// The pivots of `shift - matrix`, eliminated from the last row up. All are positive above the radius (Sturm).
    fn pivots(&self, shift: f64) -> impl Iterator<Item = f64> {
        self.rows.iter().rev().scan(f64::INFINITY, move |pivot, &(diagonal, right)| {
            *pivot = shift - diagonal - right * right / *pivot;
            Some(*pivot)
        })
    }

    /// The eigenvector of the radius, of length 1. Its entries shrink, so their ratios are found from the end.
    pub fn eigenvector(&self) -> Vec<f64> {
        let pivots = Vec::from_iter(self.pivots(self.radius));
        let mut vector = vec![1.0];
        for (row, pivot_below) in pivots.iter().rev().skip(1).enumerate() {
            vector.push(vector[row] * self.rows[row].1 / pivot_below);
        }
        let length = vector.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
        vector.iter().map(|entry| entry / length).collect()
    }

    /// The length of `A x - radius x`, for the component's matrix A and the vector x that this one stands for.
    pub fn residual(&self) -> f64 {
        let last = self.rows.len() - 1;
        self.rows[last].1 * self.eigenvector()[last]
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn a_path_has_a_cosine_for_its_radius_and_a_sine_for_its_vector() {
        let mut path = Tridiagonal::default();
        (0..9).for_each(|_| path.grow(0.0, 1.0));
        assert!((path.radius - 2.0 * (PI / 10.0).cos()).abs() < 1e-14);
        for (entry, node) in path.eigenvector().into_iter().zip(1..) {
            assert!((entry - (f64::from(node) * PI / 10.0).sin() / 5_f64.sqrt()).abs() < 1e-13);
        }
    }
}
