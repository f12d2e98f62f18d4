//! The one function from a batch and some fixes to their outcome, for preview, `propose` and `approve`.

use super::additions::added_block;
use super::breaks::check_only_explains;
use super::changes::{Changes, review};
use super::edit_block::{Touched, edit_block};
use super::looked_up::looked_up;
use super::parking::settle_carried;
use super::row_actions::{BlockActions, Refusals};
use super::waive::waive;
use crate::model::Fix;
use crate::revision::{DecodedBlock, RevisionReader, more_keys, settle_keys, settle_windows};
use crate::support::Result;
use crate::validate::{Validator, key_hashes};
use sha2::{Digest, Sha256};

/// A batch after some fixes.
pub struct Outcome {
    pub reader: RevisionReader,
    pub changes: Changes,
    /// A digest of the rows that the fixes name, what they look up, and their key peers. A proposal freezes it.
    pub digest: String,
}

/// Applies `fixes` as the proposal numbered `proposal`. It fails if a fix is invalid or any row would gain a finding.
pub fn apply(before: &RevisionReader, validator: Validator<'_>, fixes: &[Fix], proposal: u64) -> Result<Outcome> {
    let (reader, digest) = apply_unreviewed(before, validator, fixes, proposal, &Refusals::First)?;
    Ok(Outcome { changes: review(before, &reader, proposal)?, reader, digest })
}

/// The rows as the fixes leave them, whether or not any has gained a finding, and the digest of an [`Outcome`].
pub(super) fn apply_unreviewed(
    before: &RevisionReader,
    validator: Validator<'_>,
    fixes: &[Fix],
    proposal: u64,
    refusals: &Refusals,
) -> Result<(RevisionReader, String)> {
    check_only_explains(before, fixes)?;
    let actions = BlockActions::of(before, fixes)?;

    let mut reader = before.clone();
    let mut touched = Touched::default();
    let mut digest = Sha256::new();
    let edit = |decoded: &mut DecodedBlock| {
        edit_block(before, validator, decoded, &actions[&decoded.number], proposal, refusals)
    };
    reader.rewrite(actions.keys().copied(), edit, |more| {
        touched.keys.merge(more.keys);
        touched.entries.extend(more.entries);
        digest.update(more.digest);
        Ok(())
    })?;
    refusals.check()?;

    let added = added_block(before, validator, fixes, proposal)?;
    settle_carried(&mut reader, fixes, added.as_ref(), proposal)?;
    if let Some(block) = added {
        let number = reader.push(&block)?;
        for (index, hash) in key_hashes(&before.contract, &block).into_iter().enumerate() {
            touched.keys.add(&before.contract, &block, index, hash);
            touched.entries.extend(hash.map(|hash| hash | u64::from(number)));
        }
    }

    if !touched.entries.is_empty() {
        reader.put(more_keys(&reader, touched.entries)?);
    }
    let blocks = touched.keys.blocks(&reader)?;
    digest.update(settle_keys(&mut reader, &touched.keys.hashes, &blocks, Some(proposal))?);
    // A waived row enters the windows, and a window's own rule can be waived only once it has been applied.
    if before.contract.has_windows() {
        waive(&mut reader, &actions, false, refusals)?;
        settle_windows(&mut reader, Some(proposal))?;
    }

    waive(&mut reader, &actions, true, refusals)?;
    digest.update(looked_up(before, &reader, fixes)?);
    Ok((reader, hex::encode(digest.finalize())))
}
