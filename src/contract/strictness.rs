//! Which checks apply to a contract.
//!
//! A stored contract passed the checks of the version that stored it, and its batches cannot be read without it.
//! So it must open under every later version, however strict. There are two kinds of check:
//!
//! - One that refuses a contract which has a meaning, but probably not the intended one. Write it with `ensure`, which
//!   applies to new contracts only. The code after it must work whether or not the check holds. This is the ordinary
//!   kind, and the only one that may be added for a key that has been released.
//! - One without which the contract means nothing, or a later step would panic: an unknown column, a sum of texts.
//!   Write it with `require` or `fail`, which always apply. It must never become stricter.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// A contract, or a condition, that a user has just given. Every check applies.
    New,
    /// A contract from the store. It only has to have a meaning.
    Stored,
}

impl Strictness {
    /// Whether an ordinary check with this result refuses the contract.
    pub fn refuses(self, holds: bool) -> bool {
        self == Self::New && !holds
    }
}
