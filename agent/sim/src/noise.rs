/// A small generator of our own, so that no library update can change what a seed gives.
#[derive(Clone, Debug)]
pub(crate) struct Noise(u64);

impl Noise {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// `value`, give or take up to `share` of it.
    pub fn around(&mut self, value: f64, share: f64) -> f64 {
        // Knuth's 64-bit linear congruence. Only its high bits are any good.
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let unit = (self.0 >> 32) as f64 / f64::from(u32::MAX);
        value * (1.0 + share * (2.0 * unit - 1.0))
    }
}
