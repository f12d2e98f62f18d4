//! Importing a delivery: name it, tell a retry from a redelivery, stage it, and make it visible in one step.

mod admit;
#[cfg(test)]
mod block_size_tests;
mod carry;
mod name;
pub(super) mod pipeline;

use super::history::unique_entries;
use super::{Desk, Snapshot, VERSION, required_reason};
use crate::check::{Carried, Delivery, Ledger, SharedKeys, verdict};
use crate::contract::Contract;
use crate::model::{BatchName, Controls, Error, EventKind, Identity, Pin, ProposalState, Result, Role, Status, plural};
use crate::source::{BLOCK_BYTES, Delivered, Framing};
use crate::store::{DeliveryId, Listed, Revision, Store, Tx};
use admit::{Admission, Arrival};
use carry::Returned;
use jiff::Timestamp;
use pipeline::Pipeline;
use serde::Serialize;
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;

/// How many of a redelivery's earlier fixes the log describes in full.
const MAX_LOGGED_FIXES: usize = 1_000;

/// One file to import or check.
#[derive(Debug, Clone)]
pub struct Import {
    /// `-` is standard input.
    pub file: PathBuf,
    /// What it must be.
    pub contract: Arc<Contract>,
    /// The batch's name, instead of the one that the contract gives it.
    pub batch: Option<String>,
    /// Where it came from; by default its path.
    pub origin: Option<String>,
    /// The reason for which it may replace the batch's earlier delivery.
    pub revise: Option<String>,
    /// The source's control figures.
    pub controls: Controls,
    /// When its rows could first be known; by default now.
    pub available_at: Option<Timestamp>,
    /// Stops at the first block with a reject, for a check.
    pub(crate) fail_fast: bool,
    /// How much text goes into one block. No verdict depends on it.
    pub(crate) block_bytes: usize,
}

/// What an import did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ImportOutcome {
    /// It made the batch.
    Imported,
    /// The same had been imported before, and nothing changed.
    Replayed,
    /// It replaced an earlier delivery.
    Revised,
}

/// The result of an import.
#[derive(Debug, Clone, Serialize)]
pub struct Imported {
    /// The batch as it stands now.
    #[serde(flatten)]
    pub status: Status,
    /// What the import did.
    pub outcome: ImportOutcome,
    /// For a redelivery, what became of each earlier fix.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_fixes: Vec<Carried>,
}

impl Import {
    /// An import with no options.
    pub fn new(file: impl Into<PathBuf>, contract: Arc<Contract>) -> Self {
        let controls = Controls::default();
        Self {
            file: file.into(),
            contract,
            batch: None,
            origin: None,
            revise: None,
            controls,
            available_at: None,
            fail_fast: false,
            block_bytes: BLOCK_BYTES,
        }
    }

    /// The control figures in one spelling, so that a retry compares equal.
    fn checked_controls(&self) -> Result<Controls> {
        let mut controls = self.controls.clone();
        for total in &mut controls.totals {
            let field = &self.contract.fields[self.contract.column(&total.column)?];
            let mistake = |why: String| {
                Err(Error::usage(why, "write --expect-total COLUMN=AMOUNT, or COLUMN:UNIT=AMOUNT for each currency"))
            };
            match (&field.unit, &total.unit) {
                _ if !field.kind.is_number() || field.is_windowed() => {
                    return mistake(format!("{} cannot be added up", field.name));
                }
                (crate::contract::Unit::None, Some(unit)) => {
                    return mistake(format!("{} has no unit, so no total in {unit}", field.name));
                }
                (crate::contract::Unit::Fixed(own), Some(unit)) if own != unit => {
                    return mistake(format!("{} is in {own}, not in {unit}", field.name));
                }
                (crate::contract::Unit::Fixed(own), _) => total.unit = Some(own.clone()),
                _ => {}
            }
            total.column.clone_from(&field.name);
        }
        controls.totals.sort();
        controls.totals.dedup();
        controls.sha256 = controls.sha256.map(|hash| hash.trim().to_ascii_lowercase());
        match &controls.sha256 {
            Some(hash) if hash.len() != 64 || hex::decode(hash).is_err() => {
                Err(Error::usage(format!("{hash:?} is not a SHA-256"), "give its 64 hexadecimal digits"))
            }
            _ => Ok(controls),
        }
    }
}

/// A delivery that is staged and judged, and waits only to be made visible.
struct Staged {
    id: DeliveryId,
    ledger: Ledger,
    shared_keys: Option<SharedKeys>,
    returned: Returned,
}

impl Desk {
    /// Stores and validates a file, creating the store if need be.
    pub fn import(&self, import: &Import) -> Result<Imported> {
        let (controls, reason) =
            (import.checked_controls()?, import.revise.as_deref().map(required_reason).transpose()?);
        let (file, is_check) = (Delivered::open(&import.file)?, self.path.as_os_str().is_empty());
        let (mut name, is_named_by_column) = name::of(import, &file, is_check)?;
        let mut arrival = Arrival { contract: &import.contract, file: &file, controls, reason, sha256: None };
        let (mut existing, mut looked_back_to) = (None, None);
        if self.store.get().is_some() || self.path.symlink_metadata().is_ok() {
            self.may_import(&import.contract)?;
            name = self.spelling(name)?;
            existing = self.store()?.find_batch(&name)?;
            let previous =
                import.contract.looks_back().then(|| self.store()?.batches_before(&name, true, 1)).transpose()?;
            looked_back_to = previous.into_iter().flatten().find_map(|it| Some((it.name, it.release?.1)));
        }
        let Admission::New(terms) = self.admit(&mut arrival, existing.as_ref())? else { return self.replayed(&name) };
        let lookback = self.lookback(&import.contract, looked_back_to.as_ref())?;
        let pipeline =
            Pipeline { import, file: &file, lookback: &lookback, progress: &self.progress, keeps_original: !is_check };
        let describe = |layout| Delivery {
            batch: name.clone(),
            is_named_by_column,
            number: terms.number,
            file: file.name.clone(),
            origin: import.origin.clone().unwrap_or_else(|| name::origin(&import.file)),
            sha256: String::new(),
            bytes: file.size,
            contract: import.contract.hash.clone(),
            version: VERSION.into(),
            received_at: self.now(),
            available_at: import.available_at,
            imported_by: self.actor.name().into(),
            reason: arrival.reason.clone().filter(|_| terms.number > 1),
            controls: terms.controls.clone(),
            lapsed: terms.lapsed.clone(),
            looked_back_to: looked_back_to.clone(),
            layout,
            framing: Framing::default(),
        };
        let (staging, ledger) = pipeline.run(describe, || self.store_by(Store::create).cloned())?;
        staging.add_unique_keys(&unique_entries(&ledger, ledger.blocks())?)?;
        arrival.sha256 = Some(ledger.delivery.sha256.clone());
        self.finish(&mut arrival, staging.id, &ledger, &lookback)
    }

    /// The verdict that importing would give in a new store. The snapshot reads from a private temporary file.
    pub fn check(&self, import: &Import) -> Result<Snapshot> {
        let scratch = Self { path: PathBuf::new(), store: Store::scratch()?.into(), ..self.clone() };
        let imported = scratch.import(import)?;
        scratch.snapshot(&imported.status.batch.latest())
    }

    /// In a store with members, only an admin brings in a contract that the dataset does not have now.
    fn may_import(&self, contract: &Contract) -> Result<()> {
        let is_changed =
            || Ok::<_, Error>(self.store()?.newest_contract(&contract.name)?.is_some_and(|hash| hash != contract.hash));
        if self.require(Role::Importer)? == Identity::Account && is_changed()? {
            self.require(Role::Admin).map_err(|error| {
                Error::not_allowed(
                    format!("the contract of {} has changed, and {error}", contract.name),
                    "have an admin import the first file under it",
                )
            })?;
        }
        Ok(())
    }

    /// Names are unique ignoring case, and the first spelling stands.
    fn spelling(&self, name: BatchName) -> Result<BatchName> {
        match (self.store()?.find_batch(&name)?, self.store()?.dataset_spelling(name.dataset())?) {
            (Some(batch), _) => Ok(batch.name),
            (None, Some(dataset)) => BatchName::new(&dataset, name.name()),
            (None, None) => Ok(name),
        }
    }

    fn replayed(&self, name: &BatchName) -> Result<Imported> {
        Ok(Imported {
            status: self.status(&name.latest())?,
            outcome: ImportOutcome::Replayed,
            earlier_fixes: Vec::new(),
        })
    }

    /// Judges a staged delivery against the store as it stands, and again whenever someone else gets in first.
    fn finish(
        &self,
        arrival: &mut Arrival<'_>,
        id: DeliveryId,
        ledger: &Ledger,
        lookback: &crate::check::Lookback,
    ) -> Result<Imported> {
        let (store, name) = (self.store()?, &ledger.delivery.batch);
        loop {
            let (version, seen) = (store.dataset_version(name.dataset())?, store.find_batch(name)?);
            match self.admit(arrival, seen.as_ref())? {
                Admission::Replay => return self.replayed(name),
                Admission::New(terms)
                    if terms.number == ledger.delivery.number && self.spelling(name.clone())? == *name => {}
                Admission::New(_) => {
                    return Err(Error::conflict(
                        format!("another file was imported for {name} meanwhile"),
                        "look at it, and import again if need be",
                    ));
                }
            }
            let returned = seen.as_ref().map(|_| self.carry(ledger, lookback)).transpose()?.unwrap_or_default();
            let staged = Staged {
                id,
                ledger: ledger.clone(),
                shared_keys: self.shared_keys(ledger, id, ledger.blocks())?,
                returned,
            };
            self.progress.advance(0)?;
            let revision = store.write(|tx| {
                self.may_import(&ledger.contract)?;
                let is_overtaken = tx.find_batch(name)? != seen
                    || (!ledger.contract.gates.unique.is_empty() && tx.dataset_version(name.dataset())? != version);
                (!is_overtaken).then(|| self.add_delivery(tx, seen.as_ref(), &staged)).transpose()
            })?;
            if let Some(revision) = revision {
                let outcome = if seen.is_some() { ImportOutcome::Revised } else { ImportOutcome::Imported };
                return Ok(Imported {
                    status: self.status(&name.at(Pin::Revision(revision)))?,
                    outcome,
                    earlier_fixes: staged.returned.fates,
                });
            }
        }
    }

    fn add_delivery(&self, tx: &Tx<'_>, earlier: Option<&Listed>, staged: &Staged) -> Result<u32> {
        let (ledger, delivery) = (&staged.ledger, &*staged.ledger.delivery);
        let number = earlier.map_or(1, |it| it.revision + 1);
        let status = verdict(ledger, number, &self.history(ledger, staged.id, staged.shared_keys.clone())?, &[]);
        let batch = earlier.map_or_else(|| tx.add_batch(&delivery.batch), |it| Ok(it.id))?;
        let detail = json!({
            "revision": number, "delivery": delivery.number, "file": delivery.file, "origin": delivery.origin,
            "sha256": delivery.sha256, "contract": delivery.contract, "reason": delivery.reason, "state": status.state,
            "rows": status.rows, "totals": status.totals,
            "earlier_fixes": staged.returned.fates[..staged.returned.fates.len().min(MAX_LOGGED_FIXES)],
        });
        let summary = format!(
            "revision {number}: {} from {}, {} quarantined",
            plural(status.rows.received, "row"),
            delivery.origin,
            crate::model::count(status.rows.quarantined)
        );
        tx.add_delivery(batch, staged.id, delivery, &ledger.contract)?;
        tx.add_revision(
            batch,
            &Revision { delivery: staged.id, at: self.now(), proposal: None, waivers: Vec::new(), status },
        )?;
        self.log(
            tx,
            if earlier.is_some() { EventKind::Revised } else { EventKind::Imported },
            Some(&delivery.batch),
            summary,
            detail,
        )?;
        for open in tx.proposals(Some(batch), true)? {
            self.close(tx, open, ProposalState::Superseded, Some("the batch was delivered again".into()))?;
        }
        self.add_returned(tx, &staged.returned, staged.id, &delivery.batch, number)?;
        Ok(number)
    }
}
