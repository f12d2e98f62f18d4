//! Drafting a contract, ahead of a first import.

use crate::infer::{Drafted, Init, draft_contract};
use crate::ops::desk::Desk;
use crate::support::Result;

impl Desk {
    /// Drafts a contract. It needs no store.
    pub fn init(&self, init: &Init) -> Result<Drafted> {
        draft_contract(init, &self.progress)
    }
}
