//! What is summed over squares. A square is two loci, two letters at each and one background, all measured.
//!
//! Each of its two mutations has two sides, one for each letter at the other locus.

/// How one mutation changes fitness in up to 64 backgrounds, with a bit for each.
#[derive(Clone, Copy, Default)]
pub(super) struct Signs {
    pub measured: u64,
    pub changes: u64,
    pub rises: u64,
}

impl Signs {
    /// For a single background.
    #[inline(always)]
    pub fn of(effect: f64) -> Self {
        Self { measured: 1, changes: u64::from(effect != 0.0), rises: u64::from(effect > 0.0) }
    }
}

/// With x and y the effects of a mutation on its two sides, `products` is the sum of 2xy and `norms` that of x² + y².
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub squares: i64,
    untied: i64,
    sign: i64,
    reciprocal_sign: i64,
    sign_products: i64,
    sign_norms: i64,
    pub products: f64,
    pub norms: f64,
}

#[inline(always)]
fn count(bits: u64) -> i64 {
    bits.count_ones().into()
}

impl Sums {
    /// Adds to all but `products` and `norms`, given both sides of both mutations.
    #[inline(always)]
    pub fn add_signs(&mut self, first: [Signs; 2], second: [Signs; 2]) {
        let measured = first[0].measured & first[1].measured;
        let (mut untied, mut flips) = (measured, [0; 2]);
        for (flips, [one, other]) in flips.iter_mut().zip([first, second]) {
            let both_change = one.changes & other.changes;
            *flips = both_change & (one.rises ^ other.rises);
            untied &= both_change;
            self.sign_products += 2 * (count(both_change) - 2 * count(*flips));
            self.sign_norms += count(one.changes & measured) + count(other.changes & measured);
        }
        self.squares += count(measured);
        self.untied += count(untied);
        self.sign += count(untied & (flips[0] ^ flips[1]));
        self.reciprocal_sign += count(untied & flips[0] & flips[1]);
    }

    pub fn add(&mut self, other: &Self) {
        self.squares += other.squares;
        self.untied += other.untied;
        self.sign += other.sign;
        self.reciprocal_sign += other.reciprocal_sign;
        self.sign_products += other.sign_products;
        self.sign_norms += other.sign_norms;
        self.products += other.products;
        self.norms += other.norms;
    }
}

/// A row for each pair of loci that has a square, in ascending order. Gamma is `products` over `norms`.
#[derive(Default)]
pub struct Epistasis {
    pub locus: Vec<i64>,
    pub other_locus: Vec<i64>,
    pub squares: Vec<i64>,
    pub untied: Vec<i64>,
    pub sign: Vec<i64>,
    pub reciprocal_sign: Vec<i64>,
    pub sign_products: Vec<i64>,
    pub sign_norms: Vec<i64>,
    pub products: Vec<f64>,
    pub norms: Vec<f64>,
}

impl Epistasis {
    pub(super) fn push(&mut self, locus: usize, other_locus: usize, sums: &Sums) {
        if sums.squares == 0 {
            return;
        }
        self.locus.push(locus as i64);
        self.other_locus.push(other_locus as i64);
        self.squares.push(sums.squares);
        self.untied.push(sums.untied);
        self.sign.push(sums.sign);
        self.reciprocal_sign.push(sums.reciprocal_sign);
        self.sign_products.push(sums.sign_products);
        self.sign_norms.push(sums.sign_norms);
        self.products.push(sums.products);
        self.norms.push(sums.norms);
    }
}
