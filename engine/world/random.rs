//! Separate random streams, so that drawing from one never shifts another.

use rand_pcg::Pcg64;
use rand_pcg::rand_core::{Rng, SeedableRng};

#[derive(Clone)]
pub(crate) struct Streams {
    /// While loading: the same on every reload.
    layout: Pcg64,
    run: Pcg64,
    emitters: Pcg64,
    /// Mixed into every later seed, so that `math.randomseed(os.time())` still follows the first.
    salt: u64,
    /// Decides what the physics leaves to chance.
    pub(super) physics_seed: u64,
}

impl Streams {
    /// The layout follows `seed` alone; the rest follow `stream` too.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut layout = Pcg64::seed_from_u64(seed);
        let salt = layout.next_u64();
        let mut run = Pcg64::seed_from_u64(salt ^ stream);
        let emitters = Pcg64::from_rng(&mut run);
        Self { layout, run, emitters, salt, physics_seed: salt ^ stream.rotate_left(24) }
    }

    /// Lets the run's streams go on from where they were before a reload.
    pub fn resume(&mut self, before: &Self) {
        (self.run, self.emitters) = (before.run.clone(), before.emitters.clone());
    }

    fn for_scripts(&mut self, loading: bool) -> &mut Pcg64 {
        if loading { &mut self.layout } else { &mut self.run }
    }

    pub fn draw(&mut self, loading: bool) -> u64 {
        self.for_scripts(loading).next_u64()
    }

    pub fn reseed(&mut self, loading: bool, seed: u64) {
        *self.for_scripts(loading) = Pcg64::seed_from_u64(seed ^ self.salt);
    }

    /// A random number from -0.5 up to 0.5.
    pub(super) fn scatter(&mut self) -> f64 {
        (self.emitters.next_u64() >> 11) as f64 / (1u64 << 53) as f64 - 0.5
    }
}
