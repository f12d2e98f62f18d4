//! Random histories by three actors on two batches, held against the model after every step.

mod overlaps;

use super::model::{ModelBatch, ModelDelivery, ModelProposal, ModelRelease, ModelRevision, ModelRow, file_text};
use super::{PrintedOnFailure, parse, pick, rows_of, run};
use crate::contract::Contract;
use crate::model::{Action, Actor, BatchName, Fix, Pin, ProposalState, RowState, State};
use crate::ops::{Desk, Import, ImportOutcome, Remedy};
use crate::revision::Selection;
use crate::support::{ErrorKind, Result};
use crate::value::Amount;
use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use parquet::file::reader::SerializedFileReader;
use parquet::record::RowAccessor;
use std::fs;
use std::sync::Arc;

const CONTRACT: &str = r#"
name = "book"
key = ["id"]
totals = ["value"]
columns.id.type = "text"
columns.qty.type = "integer"
columns.price = { type = "decimal", scale = 2, unit = "USD" }
derived.value.expr = "qty * price"
retention.raw = "12h"
"#;
const KEPT: SignedDuration = SignedDuration::from_hours(12);
const ACTORS: [&str; 3] = ["importer", "steward", "reviewer"];

/// One actor about to do something to one batch.
struct ActorTurn<'a> {
    rng: &'a mut Rng,
    desk: &'a Desk,
    contract: &'a Arc<Contract>,
    actor: &'static str,
    name: &'a BatchName,
    batch: &'a mut ModelBatch,
}

/// Asserts that the result is the refusal that the model expects, or none.
#[track_caller]
fn expect<T>(result: Result<T>, refusal: Option<ErrorKind>) -> Option<T> {
    assert_eq!(result.as_ref().err().map(|error| error.kind), refusal, "{:?}", result.as_ref().err());
    result.ok()
}

impl ActorTurn<'_> {
    fn row(&mut self, number: usize) -> ModelRow {
        let id = format!("{}{number}", self.name.name());
        let qty = self.rng.i64(-3..9);
        ModelRow { id, qty: (self.rng.u8(..7) > 0).then_some(qty), cents: self.rng.i64(1..100_000), removed: None }
    }

    /// New rows, an earlier delivery as it was, or one with a row changed.
    fn delivery(&mut self) -> Vec<ModelRow> {
        let earlier = self.rng.choice(&self.batch.deliveries).map(|it| it.rows.clone());
        let Some(mut rows) = earlier.filter(|_| self.rng.u8(..4) > 0) else {
            let mut rows: Vec<ModelRow> = (0..self.rng.usize(1..6)).map(|number| self.row(number)).collect();
            if self.rng.u8(..3) == 0 {
                let twin = pick(self.rng, &rows);
                rows.push(ModelRow { cents: twin.cents + self.rng.i64(0..2), ..twin });
            }
            return rows;
        };
        if self.rng.bool() {
            let at = self.rng.usize(..rows.len());
            rows[at] = self.row(at);
        }
        rows
    }

    fn import(&mut self) -> String {
        let rows = self.delivery();
        let file = self.desk.path().with_file_name(format!("{}.csv", self.name.name()));
        fs::write(&file, file_text(&rows)).unwrap();

        let revise = (self.rng.u8(..4) > 0).then(|| format!("reason {}", self.rng.u64(..)));
        let batch = &mut *self.batch;
        let is_revising = revise.is_some();
        let known = batch.deliveries.iter().rposition(|it| it.rows == rows);
        let outcome = match known {
            _ if batch.deliveries.is_empty() => Some(ImportOutcome::Imported),
            _ if is_revising && (known.is_none() || batch.is_retracted) => Some(ImportOutcome::Revised),
            Some(at) if at + 1 == batch.deliveries.len() => Some(ImportOutcome::Replayed),
            _ => None,
        };

        let import =
            Import { revise, block_bytes: pick(self.rng, &[30, 1000]), ..Import::new(file, self.contract.clone()) };
        let done = expect(self.desk.import(&import), outcome.is_none().then_some(ErrorKind::Conflict));
        assert_eq!(done.as_ref().map(|it| it.outcome), outcome);
        if let Some(done) = done.filter(|it| it.outcome != ImportOutcome::Replayed) {
            batch.supersede_proposals();
            batch.is_retracted = false;
            batch.revisions.push(ModelRevision { rows: rows.clone(), delivery: batch.deliveries.len() });
            batch.deliveries.push(ModelDelivery { rows: rows.clone(), by: self.actor, is_pruned: false });
            done.status.awaiting.iter().for_each(|&number| self.note_returned(number));
        }
        format!("import {:?}: {outcome:?}", file_text(&rows))
    }

    /// The model does not work out which fixes come back, but each must have been approved before.
    fn note_returned(&mut self, number: u64) {
        let (fixes, _) = self.desk.store().unwrap().proposal_fixes(number).unwrap();
        let approved = || self.batch.proposals.values().filter(|it| it.state == ProposalState::Approved);
        assert!(fixes.iter().all(|fix| approved().flat_map(|it| &it.fixes).any(|it| it.action == fix.action)));
        let author = self.desk.proposal(number).unwrap().author;
        let revision = self.batch.revisions.len();
        let proposal = ModelProposal { author, revision, fixes, state: ProposalState::Open, is_returned: true };
        self.batch.proposals.insert(number, proposal);
    }

    fn propose(&mut self) -> String {
        let before = self.batch.latest().clone();
        let in_use: Vec<usize> = (0..before.rows.len()).filter(|&at| before.rows[at].removed.is_none()).collect();
        let reject = in_use.iter().copied().rfind(|&at| before.state(at) == RowState::Quarantined);
        let at = reject.filter(|_| self.rng.u8(..4) > 0).or(self.rng.choice(in_use)).filter(|_| self.rng.u8(..8) > 0);
        let serial = self.rng.usize(100..1_000_000_000);
        let set = Action::Set { column: "qty".into(), text: serial.to_string() };

        let fixes = vec![match at {
            Some(at) => Fix {
                rows: vec![at as u64 + 1],
                action: pick(self.rng, &[set.clone(), set, Action::Exclude, Action::Dismiss]),
            },
            None => {
                Fix { rows: Vec::new(), action: Action::Add(ModelRow { qty: Some(1), ..self.row(serial) }.record()) }
            }
        }];

        let result = self.desk.propose(&self.name.latest(), &Remedy::Fixes(fixes.clone()), &format!("reason {serial}"));
        // A new value for one of several rows with one key may give another a finding.
        let may_harm = matches!(fixes[0].action, Action::Set { .. }) && at.is_some_and(|at| before.peers(at).len() > 1);
        let is_refused = self.batch.is_retracted || (may_harm && result.is_err());
        let said = format!("propose {fixes:?}: refused {is_refused}");
        if let Some(done) = expect(result, is_refused.then_some(ErrorKind::Unfit)) {
            let after = before.with(&fixes);
            assert!(
                (0..before.rows.len())
                    .all(|at| (before.state(at), after.state(at)) != (RowState::Accepted, RowState::Quarantined))
            );
            let author = self.actor.into();
            let revision = self.batch.revisions.len();
            let proposal = ModelProposal { author, revision, fixes, state: ProposalState::Open, is_returned: false };
            assert!(self.batch.proposals.insert(done.proposal.number, proposal).is_none());
        }
        said
    }

    /// Mostly an open one.
    fn some_proposal(&mut self) -> Option<u64> {
        let any = self.rng.u8(..6) == 0;
        let numbers = self.batch.proposals.iter().filter(|(_, it)| any || it.state == ProposalState::Open);
        self.rng.choice(numbers.map(|(number, _)| *number).collect::<Vec<_>>())
    }

    fn approve(&mut self) -> String {
        let Some(number) = self.some_proposal() else { return self.publish() };
        let proposal = &self.batch.proposals[&number];
        let allow_self = self.rng.bool();
        let since = &self.batch.revisions[proposal.revision - 1..];
        let mut rows = proposal.fixes.iter().flat_map(|fix| &fix.rows).map(|&row| row as usize - 1);
        let refusal = match proposal.state {
            _ if proposal.author == self.actor && !allow_self => Some(ErrorKind::NotAllowed),
            ProposalState::Approved => None,
            ProposalState::Open if !rows.any(|at| since.iter().any(|it| it.peers(at) != since[0].peers(at))) => None,
            _ => Some(ErrorKind::Conflict),
        };

        if expect(self.desk.approve(number, allow_self), refusal).is_some() && proposal.state == ProposalState::Open {
            self.batch.revisions.push(self.batch.latest().with(&proposal.fixes));
            self.batch.proposals.get_mut(&number).unwrap().state = ProposalState::Approved;
        }
        format!("approve {number}: {refusal:?}")
    }

    fn decline(&mut self) -> String {
        let Some(number) = self.some_proposal() else { return self.propose() };
        let state = &mut self.batch.proposals.get_mut(&number).unwrap().state;
        let refusal = (![ProposalState::Open, ProposalState::Declined].contains(state)).then_some(ErrorKind::Conflict);
        if expect(self.desk.decline(number, "wrong"), refusal).is_some() {
            *state = ProposalState::Declined;
        }
        format!("decline {number}: {refusal:?}")
    }

    fn publish(&mut self) -> String {
        let state = self.batch.state();
        let latest = self.batch.revisions.len();
        let allow_self = self.rng.bool();
        let pinned = if self.rng.u8(..6) == 0 { self.rng.usize(1..=latest) } else { latest };
        let is_own = matches!(&self.batch.deliveries[..], [_, .., last] if last.by == self.actor);
        let refusal = match state {
            _ if pinned != latest => Some(ErrorKind::Conflict),
            State::Held | State::Retracted => Some(ErrorKind::Unfit),
            State::Ready if self.batch.open().count() > 0 => Some(ErrorKind::Unfit),
            State::Ready if is_own && !allow_self => Some(ErrorKind::NotAllowed),
            _ => None,
        };

        let result = self.desk.publish(&self.name.at(Pin::Revision(pinned as u32)), allow_self, false);
        if let Some(status) = expect(result, refusal).filter(|_| state == State::Ready) {
            let folder = status.release.unwrap().path;
            let cents =
                |bytes: &[u8]| bytes.iter().fold(-i128::from(bytes[0] >> 7), |n, &byte| n << 8 | i128::from(byte));
            let rows =
                SerializedFileReader::try_from(folder.join("data.parquet").as_path()).unwrap().into_iter().flatten();
            let rows = rows.map(|row| (row.get_string(0).unwrap().clone(), cents(row.get_decimal(3).unwrap().data())));
            assert_eq!(rows.collect::<Vec<_>>(), self.batch.latest().accepted());
            let files = ["data.parquet", "manifest.json"].map(|name| fs::read(folder.join(name)).unwrap());
            self.batch.current = Some(self.batch.releases.len());
            self.batch.releases.push(ModelRelease { revision: latest, at: self.desk.now(), files });
        }
        format!("publish @{pinned}: {refusal:?}")
    }

    fn retract(&mut self) -> String {
        self.desk.retract(self.name, "withdrawn by the vendor").unwrap();
        self.batch.supersede_proposals();
        self.batch.is_retracted = true;
        self.batch.current = None;
        "retract".into()
    }

    fn prune(&mut self) -> String {
        let is_old = self.batch.releases.last().is_some_and(|it| self.desk.now().duration_since(it.at) >= KEPT);
        let is_due = is_old && self.batch.state() == State::Published && self.batch.open().count() == 0;
        let due = self.batch.deliveries.iter_mut().zip(1..).filter(|(it, _)| is_due && !it.is_pruned);
        let due: Vec<u32> = due.map(|(it, number)| (it.is_pruned = true, number).1).collect();
        let mut wanted = self.desk.prunable().unwrap();
        wanted.retain(|it| it.batch == *self.name);
        assert_eq!(self.desk.prune(&wanted).unwrap().iter().map(|it| it.delivery).collect::<Vec<_>>(), due);
        format!("prune {due:?}")
    }
}

/// Every revision's figures and every release's bytes, and the rows and raw bytes of the revisions in `decoded`.
fn compare(desk: &Desk, name: &BatchName, batch: &ModelBatch, decoded: &[usize]) {
    let latest = desk.status(&name.latest()).unwrap();
    assert_eq!((latest.revision as usize, latest.state), (batch.revisions.len(), batch.state()));
    for (number, revision) in (1..).zip(&batch.revisions) {
        let pinned = name.at(Pin::Revision(number));
        let delivery = &batch.deliveries[revision.delivery];
        let status = desk.status(&pinned).unwrap();
        assert_eq!(status.rows, revision.counts(delivery.rows.len()), "{pinned}");
        let total = Amount::new(revision.accepted().iter().map(|(_, cents)| cents).sum(), 2);
        assert_eq!(status.totals.first().map(|it| it.sum).unwrap_or_default(), total, "{pinned}");
        if !decoded.contains(&(number as usize)) {
            continue;
        }
        let snapshot = desk.snapshot(&pinned).unwrap();
        let mut raw = Vec::new();
        let all = Selection { rows: (1..=status.rows.all()).collect(), ..Selection::default() };
        let rows = rows_of(&snapshot, &all).into_iter();
        let rows = rows.map(|row| (row.state, ["id", "qty", "price"].map(|it| row.shown(it)).join(",")));
        let modelled = revision.rows.iter().enumerate().map(|(at, row)| (revision.state(at), row.record()));
        assert_eq!(rows.collect::<Vec<_>>(), modelled.collect::<Vec<_>>(), "{pinned}");
        expect(snapshot.write_raw(&mut raw), delivery.is_pruned.then_some(ErrorKind::Unfit));
        assert!(delivery.is_pruned || raw == file_text(&delivery.rows).as_bytes());
    }

    let folder = desk.folder(name).unwrap();
    assert_eq!(folder.numbers().len(), batch.releases.len());
    for (number, release) in (1..).zip(&batch.releases) {
        assert!(
            ["data.parquet", "manifest.json"].map(|it| fs::read(folder.version(number).join(it)).unwrap())
                == release.files
        );
    }
    assert!(fs::read(folder.current()).ok().as_ref() == batch.current.map(|at| &batch.releases[at].files[0]));
    assert!(batch.proposals.iter().all(|(&number, it)| desk.proposal(number).unwrap().state == it.state));
}

#[test]
fn histories() {
    let contract = Arc::new(parse(CONTRACT).unwrap());
    run("histories", 200, |rng| {
        // In memory if there is such a place: a history is mostly syncs.
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        let mut told = PrintedOnFailure(String::new());
        let mut desk = Desk::new(folder.path().join("lazaret.db"), Actor::current(None));
        let mut batches = ["a", "b"].map(|name| (BatchName::new("book", name).unwrap(), ModelBatch::default()));
        let mut now = Timestamp::constant(1_800_000_000, 0);
        for _ in 0..pick(rng, &[8, 12, 16, 32]) {
            now += SignedDuration::from_hours(rng.i64(0..12));
            let (name, batch) = &mut batches[usize::from(rng.u8(..4) == 0)];
            let actor = pick(rng, &ACTORS);
            desk.clock = Arc::new(move || now);
            desk.actor.declared = Some(actor.into());
            let choice = if batch.revisions.is_empty() { 0 } else { rng.u8(..24) };
            told.0 += &format!("\n{actor} on {name}, step of kind {choice}: ");
            let mut step = ActorTurn { rng, desk: &desk, contract: &contract, actor, name, batch };
            told.0 += &match choice {
                0..4 => step.import(),
                4..10 => step.propose(),
                10..16 => step.approve(),
                16 => step.decline(),
                17..20 => step.publish(),
                20 => step.retract(),
                _ => step.prune(),
            };
            for (name, batch) in batches.iter().filter(|(_, batch)| !batch.revisions.is_empty()) {
                compare(&desk, name, batch, &[batch.revisions.len(), rng.usize(1..=batch.revisions.len())]);
            }
            assert_eq!(desk.verify(false).unwrap().faults, [""; 0]);
        }
        for (name, batch) in batches.iter().filter(|(_, batch)| !batch.revisions.is_empty()) {
            compare(&desk.detached(), name, batch, &Vec::from_iter(1..=batch.revisions.len()));
        }
        assert_eq!(desk.verify(true).unwrap().faults, [""; 0]);
    });
}
