//! Which rules a machine runs by: today's, or those of an old recording.

/// A digest of what each version of the rules makes of the scenes in `machine/rules_tests.rs`.
///
/// That test fails when a result changes. Add the digest that it prints, which raises the version.
/// Never change or remove one that has been released.
pub(crate) const FINGERPRINTS: &[u64] = &[0xeb56_839d_1f8c_5e69];

/// The version of today's rules, which recordings name.
pub(crate) const VERSION: u64 = FINGERPRINTS.len() as u64;

/// The one switch for old behaviour. It is chosen when a machine is built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Rules {
    /// As `Format2`, but the physics takes no short cuts in a crowd.
    Format1,
    /// The frozen physics, the system's `pow`, and only the names and scripts of that time.
    Format2,
    #[default]
    Current,
}

impl Rules {
    pub fn is_legacy(self) -> bool {
        self != Self::Current
    }
}
