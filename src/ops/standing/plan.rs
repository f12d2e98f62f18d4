//! What a dataset's standing fixes do to a new delivery.

use super::explanations::{Explained, explained_before};
use super::list::{StandingState, state_of};
use crate::fix::{Carried, Fate, LaterUse, StandingFix, apply, grouped};
use crate::model::{Action, BatchName, EventKind, Fix, Impact, ProposalState};
use crate::ops::desk::Desk;
use crate::ops::review::{Effect, NewProposal, Signature, approve_as, default_end, first_day, store_proposal};
use crate::revision::RevisionReader;
use crate::store::{Applies, DeliveryId, Proposal, Store, Tx};
use crate::support::{ErrorKind, Result, count, plural};
use crate::validate::Validator;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

/// A fix that touches this many times the rows that it was approved for, and more than so many, is news.
const NEWS_FACTOR: u64 = 10;
const NEWS_ROWS: u64 = 100;

/// What an import made of a standing fix.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct StandingReport {
    /// The standing fix.
    pub proposal: u64,
    /// How it went.
    pub result: StandingResult,
    /// The proposal that applies it here.
    pub applied_as: Option<u64>,
    /// The rows that it fixes.
    pub rows: u64,
    /// Why it is held, or why some rows did not get it.
    pub why: Option<String>,
}

/// How a standing fix fared on a delivery.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StandingResult {
    /// It made a revision.
    Applied,
    /// It holds the batch until a reviewer answers.
    Held,
    /// It had rows here, which are rejects now.
    NotApplied,
}

impl std::fmt::Display for StandingReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "standing fix {} ", self.proposal)?;
        match (self.result, self.applied_as) {
            (StandingResult::Applied, _) => write!(f, "fixed {}", plural(self.rows, "row"))?,
            (StandingResult::Held, Some(number)) => write!(f, "waits for a reviewer as proposal {number}")?,
            _ => f.write_str("was not applied")?,
        }
        self.why.iter().try_for_each(|why| write!(f, ": {why}"))
    }
}

/// The uses of a delivery, in the order in which they apply.
#[derive(Default)]
pub struct PlannedUses {
    uses: Vec<PlannedUse>,
    /// For the import's answer.
    pub reports: Vec<StandingReport>,
    /// The number that the first use must get. Later ones rest on the rows that it has changed.
    first_number: u64,
    /// The standing fixes that were open.
    seen: Vec<u64>,
}

struct PlannedUse {
    of: Proposal,
    fixes: Vec<Fix>,
    effect: Effect,
    /// Why a reviewer must look.
    doubt: Option<String>,
    renewal: Option<StandingFix>,
}

/// A standing fix that has not been ended.
struct Open {
    proposal: Proposal,
    fix: StandingFix,
    state: StandingState,
}

fn open_fixes(desk: &Desk, reader: &RevisionReader) -> Result<Vec<Open>> {
    let batch = &reader.delivery.batch;
    let day = first_day(desk, reader);
    let mut open = Vec::new();
    for proposal in desk.store()?.standing_fixes(Some(batch.dataset()))? {
        let Some(fix) = proposal.standing.clone() else { continue };
        let state = state_of(desk, &proposal, &fix, &reader.contract, day)?;
        open.extend(state.is_open().then_some(Open { proposal, fix, state }));
    }
    Ok(open)
}

/// For each proposal behind some earlier fixes, the standing fix that it applied, or else itself.
fn sources_of(desk: &Desk, earlier: &[Carried]) -> Result<HashMap<u64, u64>> {
    let numbers: HashSet<u64> = earlier.iter().flat_map(|it| &it.proposals).copied().collect();
    let source = |number| {
        let proposal = desk.proposal(number)?;
        Ok((number, proposal.applies.filter(|_| proposal.standing.is_none()).map_or(number, |it| it.proposal)))
    };
    numbers.into_iter().map(source).collect()
}

/// Why a use must not go through unseen.
fn doubt_of(own: &Open, all: &[Open], delivered: &RevisionReader, tried: &LaterUse) -> Result<Option<String>> {
    let rows = tried.outcome.changes.named;
    let approved = own.proposal.rows;
    if own.state != StandingState::Active {
        let lapse = if own.state == StandingState::Expired {
            format!("it ended on {}", own.fix.until)
        } else {
            format!("it is {}", own.state)
        };
        return Ok(Some(match &tried.misfit {
            Some(misfit) => format!("{lapse}, and does not fit this delivery: {}; declining ends it", misfit.why),
            None => {
                format!("{lapse}, but this delivery still has rows for it; approving renews it, and declining ends it")
            }
        }));
    }
    if let Some(misfit) = tried.misfit.as_ref().filter(|it| it.could_slip_through) {
        return Ok(Some(format!("some rows that it is meant for refuse it, as {}", misfit.why)));
    }
    if rows > NEWS_ROWS && rows > approved.saturating_mul(NEWS_FACTOR) {
        return Ok(Some(format!("it would touch {}, and was approved for {}", plural(rows, "row"), count(approved))));
    }
    for other in all.iter().filter(|it| it.state == StandingState::Active && it.proposal.number != own.proposal.number)
    {
        if let Some(row) = own.fix.disagrees_with(&other.fix, delivered)? {
            return Ok(Some(format!("standing fix {} has another answer for row {row}", other.proposal.number)));
        }
    }
    Ok(None)
}

impl PlannedUses {
    /// Tries each standing fix on what the earlier ones leave.
    ///
    /// Of a redelivery's `earlier` fixes, those that a standing fix makes again need not come back.
    pub fn of(
        desk: &Desk,
        delivered: &RevisionReader,
        validator: Validator<'_>,
        earlier: &mut [Carried],
    ) -> Result<Self> {
        let open = open_fixes(desk, delivered)?;
        let seen = open.iter().map(|it| it.proposal.number).collect();
        let mut plan = Self { first_number: desk.store()?.next_proposal()?, seen, ..Self::default() };
        if delivered.contract.reconcile.is_some() {
            return plan.add_explanations(desk, delivered, validator, &open).map(|()| plan);
        }
        let sources = sources_of(desk, earlier)?;
        let is_active = |number: &u64| {
            open.iter().any(|it| it.proposal.number == sources[number] && it.state == StandingState::Active)
        };
        // A row that was also fixed by hand comes back whole, for review.
        let by_hand = earlier.iter().filter(|it| it.fate.returns() && !it.proposals.iter().all(is_active));
        let taken = &by_hand.filter_map(|it| it.new_row).collect();

        let mut reader = delivered.clone();
        // One that has lapsed asks only about rows that no active one has dealt with.
        let (active, lapsed): (Vec<_>, Vec<_>) = open.iter().partition(|it| it.state == StandingState::Active);
        for own in active.into_iter().chain(lapsed) {
            desk.progress.begin("applying standing fixes", 0);
            let is_lapsed = own.state != StandingState::Active;
            let number = plan.first_number + plan.uses.len() as u64;
            let tried = own.fix.try_on(&reader, validator, taken, number)?;
            let Some(tried) = tried.filter(|it| it.outcome.changes.named > 0 || it.misfit.is_some()) else { continue };

            let rows = tried.outcome.changes.named;
            let mut report = StandingReport {
                proposal: own.proposal.number,
                result: StandingResult::NotApplied,
                applied_as: None,
                rows: 0,
                why: if is_lapsed {
                    Some(format!("it is {}", own.state))
                } else {
                    tried.misfit.as_ref().map(|it| it.why.clone())
                },
            };
            // Rejects hold the batch by themselves.
            let can_be_left = if is_lapsed { !tried.has_unheld_rows } else { rows == 0 };
            if can_be_left && !tried.misfit.as_ref().is_some_and(|it| it.could_slip_through) {
                plan.reports.push(report);
                continue;
            }

            let doubt = doubt_of(own, &open, delivered, &tried)?;
            report.result = if doubt.is_some() { StandingResult::Held } else { StandingResult::Applied };
            report.why = doubt.clone().or(report.why);
            plan.reports.push(StandingReport { applied_as: Some(number), rows, ..report });

            let impact = Impact::between(&reader.totals(), &tried.outcome.reader.totals());
            if doubt.is_none() {
                reader = tried.outcome.reader.clone();
            }
            let effect = Effect {
                impact,
                changes: tried.outcome.changes,
                digest: tried.outcome.digest,
                waived_gates: Vec::new(),
            };
            let renewal = is_lapsed.then(|| match tried.misfit {
                // It would come back each day, so it is asked about again until someone ends it.
                Some(_) => own.fix.clone(),
                None => own.fix.renewed(&reader.contract, default_end(desk, &reader)),
            });
            plan.uses.push(PlannedUse { of: own.proposal.clone(), fixes: tried.fixes, effect, doubt, renewal });
        }

        let rows = |planned: &'_ PlannedUse| {
            Vec::from_iter(planned.fixes.iter().flat_map(|fix| &fix.rows).map(|&row| (planned.of.number, row)))
        };
        let fixed: HashSet<(u64, u64)> = plan.uses.iter().flat_map(rows).collect();
        for carried in earlier.iter_mut().filter(|it| it.fate.returns()) {
            if carried.new_row.is_some_and(|row| carried.proposals.iter().all(|it| fixed.contains(&(sources[it], row))))
            {
                carried.fate = Fate::Stands;
            }
        }
        Ok(plan)
    }

    /// A reconciliation has no other fixes. One that has lapsed leaves its breaks open, which holds the batch.
    fn add_explanations(
        &mut self,
        desk: &Desk,
        delivered: &RevisionReader,
        validator: Validator<'_>,
        open: &[Open],
    ) -> Result<()> {
        desk.progress.begin("carrying explanations", 0);
        let active = Vec::from_iter(open.iter().filter(|it| it.state == StandingState::Active).map(|it| &it.proposal));
        let mut reader = delivered.clone();
        for Explained { first, rows, is_of_same_batch } in explained_before(desk, delivered, &active)? {
            let day = first_day(desk, delivered);
            let state = first.standing.as_ref().map(|fix| state_of(desk, &first, fix, &delivered.contract, day));
            let state = state.transpose()?.unwrap_or(StandingState::Expired);
            let mut report = StandingReport {
                proposal: first.number,
                result: StandingResult::NotApplied,
                applied_as: None,
                rows: 0,
                why: None,
            };
            if !is_of_same_batch && active.iter().all(|it| it.number != first.number) {
                let is_partial = state == StandingState::Active;
                report.why =
                    Some(if is_partial { "it was approved only in part".into() } else { format!("it is {state}") });
                self.reports.push(report);
                continue;
            }

            // A batch keeps its own explanations whatever their age, but not one that somebody has since ended.
            let doubt = (!state.is_open()).then(|| format!("it was {state}"));
            let number = self.first_number + self.uses.len() as u64;
            let fixes = grouped(rows.into_iter().map(|(row, code)| (Some(row), Action::Waive(code.to_string()))));
            let outcome = apply(&reader, validator, &fixes, number)?;
            report.result = if doubt.is_some() { StandingResult::Held } else { StandingResult::Applied };
            let rows = outcome.changes.named;
            self.reports.push(StandingReport { applied_as: Some(number), rows, why: doubt.clone(), ..report });

            let impact = Impact::between(&reader.totals(), &outcome.reader.totals());
            if doubt.is_none() {
                reader = outcome.reader;
            }
            let effect = Effect { impact, changes: outcome.changes, digest: outcome.digest, waived_gates: Vec::new() };
            self.uses.push(PlannedUse { of: first, fixes, effect, doubt, renewal: None });
        }
        Ok(())
    }

    /// Whether no standing fix has come or gone since, and no proposal has taken a number that the uses count on.
    pub fn is_current(&self, desk: &Desk, store: &Store, delivered: &RevisionReader) -> Result<bool> {
        let is_same = open_fixes(desk, delivered)?.iter().map(|it| it.proposal.number).eq(self.seen.iter().copied());
        Ok(is_same && (self.uses.is_empty() || store.next_proposal()? == self.first_number))
    }

    /// Stores each as an open proposal on the delivery's first revision.
    pub fn store(
        &self,
        desk: &Desk,
        tx: &Tx<'_>,
        delivery: DeliveryId,
        batch: &BatchName,
        revision: u32,
    ) -> Result<()> {
        for planned in &self.uses {
            let of = &planned.of;
            let reason = match &planned.doubt {
                Some(doubt) => format!(
                    "standing fix {} needs a look: {doubt}. It was made because: {}",
                    of.number,
                    first_reason(desk, of)?
                ),
                None => first_reason(desk, of)?,
            };
            let new = NewProposal {
                batch,
                delivery,
                revision,
                author: &of.author,
                reason,
                request: String::new(),
                returns: Vec::new(),
                continues: None,
                standing: planned.renewal.clone(),
                applies: Some(Applies { proposal: of.number, needs_review: planned.doubt.is_some() }),
                fixes: &planned.fixes,
                effect: &planned.effect,
            };
            store_proposal(desk, tx, new)?;
        }
        Ok(())
    }
}

/// The reason that a person gave, before any renewal.
fn first_reason(desk: &Desk, proposal: &Proposal) -> Result<String> {
    let mut first = proposal.clone();
    while let Some(applies) = first.applies.filter(|it| it.proposal < first.number) {
        first = desk.proposal(applies.proposal)?;
    }
    Ok(first.reason)
}

/// Approves a batch's waiting uses that need no review, each in the name of whoever approved what it applies.
///
/// Returns the last revision that this made. One that has gone stale stays open, and holds the batch.
pub fn approve_uses(desk: &Desk, batch: &BatchName) -> Result<Option<u32>> {
    let mut revision = None;
    for waiting in desk.proposals(Some(batch), true)? {
        let Some(applies) = waiting.applies.filter(|it| !it.needs_review) else { continue };
        let standing = desk.proposal(applies.proposal)?;
        let is_ended = desk.store()?.event_of(&standing.batch, EventKind::Ended, "proposal", standing.number)?;
        let Some(answer) = standing.answer.filter(|it| it.state == ProposalState::Approved && is_ended.is_none())
        else {
            continue;
        };
        let signature = Signature { by: answer.by, is_self: answer.is_self, is_standing: true };
        match approve_as(desk, waiting.number, &Default::default(), &|_| Ok(signature.clone())) {
            Err(error) if error.kind == ErrorKind::Conflict => {}
            status => revision = Some(status?.revision),
        }
    }
    Ok(revision)
}
