//! Released rows, as they stand or as they stood. A hole is never silent.

use super::Desk;
use super::overview::{check_range, is_within};
use crate::check::Opened;
use crate::model::{BatchName, BatchRef, Error, Pin, Result, Target, list, plural};
use crate::release::{ColumnInfo, CsvWriter, Frame, JsonWriter, Released, write_parquet};
use crate::store::{Listed, Release};
use jiff::Timestamp;
use jiff::civil::Date;
use std::io::Write;

/// What to export.
#[derive(Debug, Clone)]
pub struct Export {
    /// A dataset, or one batch or release.
    pub target: Target,
    /// The first day, for batches named by date.
    pub from: Option<Date>,
    /// The last.
    pub to: Option<Date>,
    /// Only what had been published by this time.
    pub as_of: Option<Timestamp>,
    /// Only rows that were available by this time.
    pub available_by: Option<Timestamp>,
    /// A purpose that every release must be fit for.
    pub purpose: Option<String>,
    /// Goes on despite batches that are missing, unpublished or not complete.
    pub allow_partial: bool,
}

/// How exported rows are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
#[allow(missing_docs)]
pub enum ExportFormat {
    #[default]
    Csv,
    Jsonl,
    Parquet,
}

/// What an export or join wrote.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize)]
pub struct Exported {
    /// How many rows.
    pub rows: u64,
    /// The releases that they come from.
    pub releases: Vec<String>,
    /// What is missing from them.
    pub holes: Vec<String>,
    /// How many CSV cells were guarded against being run as formulas.
    pub guarded: u64,
}

/// A release, and the span of availability within which it is the batch's truth.
pub(super) struct Reign {
    pub release: BatchRef,
    pub from: Timestamp,
    pub until: Timestamp,
}

/// The releases that an export reads.
pub struct ExportPlan {
    pub(super) reigns: Vec<Reign>,
    pub(super) columns: Vec<ColumnInfo>,
    pub(super) holes: Vec<String>,
    available_by: Option<Timestamp>,
}

impl Export {
    /// An export with no options.
    pub fn new(target: Target) -> Self {
        Self { target, from: None, to: None, as_of: None, available_by: None, purpose: None, allow_partial: false }
    }
}

impl Desk {
    /// Picks the releases, and refuses before a byte is written if they will not do.
    pub fn plan_export(&self, export: &Export) -> Result<ExportPlan> {
        self.plan(export, false)
    }

    /// With `all_reigns`, each batch's earlier releases are kept too.
    pub(super) fn plan(&self, export: &Export, all_reigns: bool) -> Result<ExportPlan> {
        let (batches, pin) = match &export.target {
            Target::Dataset(name) => (self.dataset(name)?, None),
            Target::Batch(batch) => (vec![self.find(&batch.batch)?], Some(batch)),
        };
        check_range(&batches, export.from, export.to)?;
        let mut plan = ExportPlan {
            reigns: Vec::new(),
            columns: Vec::new(),
            holes: Vec::new(),
            available_by: export.available_by,
        };
        let (mut known, mut unborn) = (Vec::new(), Vec::new());
        for batch in &batches {
            let first = self.store()?.revision(batch.id, 1)?;
            let is_unborn = export.as_of.is_some_and(|time| first.at > time)
                || (batch.release.is_none()
                    && export.available_by.is_some_and(|time| first.at > time)
                    && !self.may_be_backdated(batch, export)?);
            if is_unborn && pin.is_none() {
                unborn.push(&batch.name);
                continue;
            }
            let reigns = self.reigns(batch, export, pin)?;
            if batch.is_retracted && batch.release.is_none() && pin.is_none() {
                continue;
            }
            known.push((&batch.name, true));
            match reigns {
                _ if !is_within(&batch.name, export.from, export.to) => {}
                Err(why) => plan.holes.push(format!("{} {why}", batch.name.at(pin.map_or(Pin::Latest, |it| it.pin)))),
                Ok(reigns) => {
                    let time = export.available_by.unwrap_or(Timestamp::MAX);
                    let is_wanted =
                        |it: &Reign| all_reigns || (it.from <= time && (time < it.until || it.until == Timestamp::MAX));
                    plan.reigns.extend(reigns.into_iter().filter(is_wanted));
                }
            }
        }
        if let Target::Dataset(name) = &export.target {
            let mut missing = self.missing_days(name, &known, export.from, export.to)?;
            let asked_for = unborn.iter().filter(|it| export.to.is_some() && is_within(it, export.from, export.to));
            missing.extend(
                asked_for.filter_map(|it| it.date()).filter(|day| !known.iter().any(|(it, _)| it.date() == Some(*day))),
            );
            missing.sort_unstable();
            missing.dedup();
            plan.holes.extend(missing.into_iter().map(|day| format!("{day} is missing")));
        }
        self.inspect_reigns(export, &mut plan)?;
        if plan.reigns.is_empty() && plan.holes.is_empty() {
            plan.holes.push("no batch was there to export".into());
        }
        if !plan.holes.is_empty() && !export.allow_partial {
            let message =
                format!("the export would have {}: {}", plural(plan.holes.len() as u64, "hole"), list(&plan.holes));
            return Err(Error::unfit(message, "publish what is missing, narrow the range, or pass --allow-partial"));
        }
        Ok(plan)
    }

    /// Whether a batch's rows may count as available from before it was received.
    fn may_be_backdated(&self, batch: &Listed, export: &Export) -> Result<bool> {
        let first = self.store()?.delivery(self.store()?.revision(batch.id, 1)?.delivery)?;
        let time = &self.contract(&first.contract)?.time;
        Ok(time.available.is_some()
            || time.lag.is_some()
            || export.available_by.is_some_and(|by| first.available_at.unwrap_or(first.received_at) <= by))
    }

    /// A batch's releases in use, each from when its last change became available; or why it has none.
    fn reigns(
        &self,
        batch: &Listed,
        export: &Export,
        pin: Option<&BatchRef>,
    ) -> Result<Result<Vec<Reign>, &'static str>> {
        let (store, as_of) = (self.store()?, export.as_of.unwrap_or(Timestamp::MAX));
        let mut releases: Vec<Release> = store.releases(batch.id)?;
        releases.retain(|it| it.publication.as_ref().is_some_and(|publication| publication.at <= as_of));
        if let Some(pin) = pin.filter(|pin| pin.pin != Pin::Latest) {
            let revision = self.status(pin)?.revision;
            releases.retain(|it| it.signoff.revision == revision);
        }
        let retracted = store.retractions(batch.id)?.into_iter().rfind(|it| it.at <= as_of).map(|it| it.revision);
        let was_published = !releases.is_empty();
        releases.retain(|it| Some(it.signoff.revision) > retracted);
        let mut reigns: Vec<Reign> = Vec::new();
        for release in releases {
            let mut from = Timestamp::MIN;
            if let Some(earlier) = reigns.last_mut() {
                from = store.revision(batch.id, release.signoff.revision)?.at;
                earlier.until = from;
            }
            reigns.push(Reign {
                release: batch.name.at(Pin::Release(release.signoff.number)),
                from,
                until: Timestamp::MAX,
            });
        }
        Ok(match (reigns.is_empty(), was_published) {
            (false, _) => Ok(reigns),
            (true, true) => Err("is retracted"),
            (true, false) if export.as_of.is_some() => Err("was not published by then"),
            (true, false) => Err("is not published"),
        })
    }

    /// Unites the releases' columns, and notes what each lacks.
    fn inspect_reigns(&self, export: &Export, plan: &mut ExportPlan) -> Result<()> {
        let mut origin = Vec::new();
        for reign in &plan.reigns {
            let snapshot = self.snapshot(&reign.release)?;
            let (status, released) = (&snapshot.status, self.released(&snapshot)?);
            if let Some(purpose) = &export.purpose {
                check_purpose(purpose, &reign.release, status)?;
            }
            if !status.complete && (reign.until == Timestamp::MAX || export.available_by.is_some()) {
                plan.holes.push(format!("{} is not complete", reign.release));
            }
            if let Some(time) = export.available_by {
                plan.holes.extend(
                    self.withheld(&snapshot.batch, &released, export, time)?
                        .map(|why| format!("{} {why}", reign.release)),
                );
            }
            let mut columns = released.columns();
            origin = columns.split_off(snapshot.contract().visible);
            ColumnInfo::unite(&mut plan.columns, columns).map_err(|why| {
                Error::unfit(
                    format!("the releases do not make one table: {why}"),
                    "export each range of days on its own",
                )
            })?;
        }
        plan.columns.extend(origin);
        Ok(())
    }

    /// Rows that had been delivered by `time`, but stand in the release only as later corrected or redelivered.
    fn withheld(
        &self,
        batch: &Listed,
        released: &Released,
        export: &Export,
        time: Timestamp,
    ) -> Result<Option<String>> {
        let (ledger, limit, mut rows) = (&released.ledger, i128::from(time.as_microsecond()), 0);
        if ledger.delivery.number > 1 && ledger.delivery.received_at > time {
            return Ok(self.may_be_backdated(batch, export)?.then(|| "is a redelivery that came later".into()));
        }
        let count = |opened: Opened| {
            let (delivered, available) = (released.delivered_at(&opened.block), released.available_at(&opened.block));
            Ok(opened.accepted().filter(|&index| delivered[index] <= limit && available[index] > limit).count() as u64)
        };
        let has_later_fixes = released.approvals.values().any(|approved| *approved > time);
        ledger.scan(ledger.blocks().into_iter().filter(|_| has_later_fixes), count, |more| {
            rows += more;
            Ok(())
        })?;
        Ok((rows > 0).then(|| format!("has {} corrected only later", plural(rows, "row"))))
    }

    /// Writes the planned rows. Unless `is_verbatim`, CSV text that a spreadsheet would run as a formula is guarded.
    pub fn export(
        &self,
        plan: &ExportPlan,
        format: ExportFormat,
        is_verbatim: bool,
        out: &mut (dyn Write + Send),
    ) -> Result<Exported> {
        let (columns, mut done) = (&plan.columns, plan.outline());
        let sources = plan
            .reigns
            .iter()
            .map(|reign| self.released(&self.snapshot(&reign.release)?))
            .collect::<Result<Vec<_>>>()?;
        let frame = |released: &Released, opened: Opened, mut mask: Vec<bool>| {
            if let Some(time) = plan.available_by {
                mask.iter_mut()
                    .zip(released.available_at(&opened.block))
                    .for_each(|(keep, at)| *keep &= at <= time.as_microsecond().into());
            }
            released.frame(opened, &mask).conform(&released.columns(), columns)
        };
        if format == ExportFormat::Parquet {
            let groups: Vec<_> = sources
                .iter()
                .flat_map(|released| released.groups().into_iter().map(move |shares| (released, shares)))
                .collect();
            self.progress.begin("exporting", groups.len() as u64);
            let fill = |(released, shares): (&Released, Vec<_>), write: &mut dyn FnMut(Frame) -> Result<()>| {
                shares.iter().try_fold(0, |rows, share| {
                    let frame = released.share(share).and_then(|(opened, mask)| frame(released, opened, mask))?;
                    let rows = rows + frame.rows as u64;
                    write(frame).map(|()| rows)
                })
            };
            write_parquet(out, columns, groups, fill, |rows| {
                done.rows += rows;
                self.progress.advance(1)
            })?;
            return Ok(done);
        }
        if format == ExportFormat::Csv && !columns.is_empty() {
            let mut header = CsvWriter::new(is_verbatim);
            header.record(columns.iter().map(|column| &column.name));
            out.write_all(header.text.as_bytes())?;
        }
        self.progress.begin("exporting", 0);
        for released in &sources {
            let render = |opened: Opened| {
                let mask = opened.block.accepted();
                let (frame, mut csv) = (frame(released, opened, mask)?, CsvWriter::new(is_verbatim));
                match format {
                    ExportFormat::Csv => csv.frame(columns, &frame),
                    _ => JsonWriter::new(columns, &frame.columns).lines(frame.rows, &mut csv.text),
                }
                Ok((frame.rows as u64, csv))
            };
            released.ledger.scan(released.ledger.blocks(), render, |(rows, csv)| {
                (done.rows, done.guarded) = (done.rows + rows, done.guarded + csv.guarded);
                Ok(out.write_all(csv.text.as_bytes())?)
            })?;
        }
        Ok(done)
    }
}

impl ExportPlan {
    pub(super) fn outline(&self) -> Exported {
        Exported {
            releases: self.reigns.iter().map(|it| it.release.to_string()).collect(),
            holes: self.holes.clone(),
            ..Exported::default()
        }
    }
}

fn check_purpose(purpose: &str, release: &BatchRef, status: &crate::model::Status) -> Result<()> {
    let batch: &BatchName = &release.batch;
    match status.unmet.get(purpose) {
        Some(lacks) if lacks.is_empty() => Ok(()),
        Some(lacks) => Err(Error::unfit(
            format!("{release} is not fit for {purpose}: {}", list(lacks)),
            format!("see `lazaret status {batch}`"),
        )),
        None if status.unmet.is_empty() => Err(Error::usage(
            format!("the contract of {release} declares no purposes"),
            format!("add [purposes.{purpose}] to it"),
        )),
        None => Err(Error::usage(
            format!("the contract of {release} has no purpose {purpose:?}"),
            format!("it has {}", list(status.unmet.keys())),
        )),
    }
}
