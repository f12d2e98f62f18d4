//! `why`, `log` and `diff`.

use crate::cli::args::parsed;
use crate::cli::out::{BOLD, Out, PLAIN, json_line};
use crate::cli::show;
use crate::cli::table::Table;
use crate::model::{BatchName, BatchRef, Event};
use crate::ops::{Desk, Lineage, RowRef};
use crate::revision::RowDifference;
use crate::support::{Result, count, list};
use serde_json::json;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub struct WhyArgs {
    /// The batch, with @N or @vN if need be
    #[arg(value_parser = parsed::<BatchRef>)]
    batch: BatchRef,
    /// The row's number, as in a release's _row
    #[arg(long, value_name = "N", group = "which")]
    row: Option<u64>,
    /// The source's id for it
    #[arg(long, group = "which", allow_hyphen_values = true)]
    id: Option<String>,
    /// Its key: values or COL=VALUE, joined by commas or each with its own --key
    #[arg(long, group = "which", allow_hyphen_values = true)]
    key: Vec<String>,
}

#[derive(clap::Args)]
pub struct LogArgs {
    /// One batch; by default the whole store
    #[arg(value_parser = parsed::<BatchName>)]
    batch: Option<BatchName>,
    /// How to write it
    #[arg(long, default_value = "table")]
    format: LogFormat,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum LogFormat {
    Table,
    /// OpenLineage run events, one a line
    Openlineage,
}

#[derive(clap::Args)]
pub struct DiffArgs {
    /// A batch, with @N or @vN
    #[arg(value_parser = parsed::<BatchRef>)]
    a: BatchRef,
    /// Another revision of it, or another batch
    #[arg(value_parser = parsed::<BatchRef>)]
    b: BatchRef,
    /// Shows only the counts and the money
    #[arg(long)]
    summary: bool,
}

pub fn why(args: &WhyArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let snapshot = desk.snapshot(&args.batch)?;
    let row = args
        .row
        .map(RowRef::Number)
        .or(args.id.clone().map(RowRef::Id))
        .unwrap_or_else(|| RowRef::Key(args.key.clone()));
    snapshot
        .find(&row)?
        .into_iter()
        .try_for_each(|number| desk.why(&snapshot, number).map(|lineage| out.either(&lineage, story)))
}

fn story(out: &mut Out, it: &Lineage) {
    let row = &it.row;
    let delivery = &it.delivery;
    let release = it.release.map(|number| format!(" (v{number})")).unwrap_or_default();
    let id = row.id.as_ref().map(|id| format!(", id {id}")).unwrap_or_default();
    out.styled(&[
        (BOLD, &format!("{}@{}{release}, row {}{id}", it.batch, it.revision, row.row)),
        (PLAIN, &format!(": {}", row.state)),
    ]);

    out.field(
        "values",
        &row.values.keys().map(|name| format!("{name}={}", row.shown(name))).collect::<Vec<_>>().join(", "),
    );

    for derived in &it.derived {
        let inputs =
            list(derived.inputs.iter().map(|(name, value)| format!("{name}={}", value.as_deref().unwrap_or_default())));
        out.field(
            "derived",
            &format!(
                "{} = {} = {}, from {inputs}",
                derived.column,
                derived.expr,
                derived.value.as_deref().unwrap_or("no value")
            ),
        );
    }

    out.field(
        "delivery",
        &format!(
            "no. {} from {}, imported by {} at {}",
            delivery.number, delivery.origin, delivery.imported_by, delivery.received_at
        ),
    );

    delivery.reason.iter().for_each(|reason| out.field("", &format!("it replaced an earlier one because: {reason}")));
    out.field("sha256", &delivery.sha256);
    out.field("contract", &format!("{}, read by lazaret {}", it.contract, delivery.lazaret_version));
    match (row.line, &row.raw, it.pruned_at) {
        (None, ..) => out.field("added as", row.replacement.as_deref().unwrap_or_default()),
        (Some(line), Some(raw), _) => out.field(&format!("line {line}"), raw),
        (Some(line), None, at) => out.field(
            &format!("line {line}"),
            &at.map_or("its raw text is gone".into(), |at| format!("raw text pruned at {at}")),
        ),
    }

    it.pruned_at
        .iter()
        .filter(|_| row.raw.is_some())
        .for_each(|at| out.field("", &format!("the rest of the file was pruned at {at}")));

    let as_delivered = it.delivered.iter().filter(|_| !it.fixes.is_empty()).flat_map(|row| &row.findings);
    as_delivered.for_each(|finding| out.field("found", &format!("{}: {}", finding.code, finding.message)));
    for step in &it.fixes {
        let decision = &step.decision;
        let was = step.before.map_or("added".into(), |state| state.to_string());
        let cause = if step.is_named { "" } else { ", through another row" };
        out.field(
            &format!("revision {}", decision.revision),
            &format!("{was} → {}{cause}  {}", step.after, show::cells(&step.cells)),
        );
        out.field(
            "",
            &format!(
                "proposal {} by {} at {}: {}",
                decision.proposal, decision.proposed_by, decision.proposed_at, decision.summary
            ),
        );
        out.field("", &format!("reason: {}", decision.reason));
        out.field(
            "",
            &format!(
                "approved by {}{} at {}",
                decision.approved_by,
                if decision.is_self { " with --self" } else { "" },
                decision.approved_at
            ),
        );
    }

    row.findings
        .iter()
        .for_each(|finding| out.field(finding.standing.label(), &format!("{}: {}", finding.code, finding.message)));
    if let Some((release, cells)) = &it.earlier_release {
        out.field(
            &format!("since v{release}"),
            &if cells.is_empty() { "unchanged".into() } else { show::cells(cells) },
        );
    }

    let times = [
        ("observed", it.observed.clone()),
        ("available", Some(it.available_at.clone())),
        ("published", it.published_at.map(|at| at.to_string())),
    ];
    out.field(
        "times",
        &format!(
            "{}; dates are in {}",
            list(times.iter().filter_map(|(what, at)| Some(format!("{what} {}", at.as_ref()?)))),
            it.timezone
        ),
    );
}

pub fn log(args: &LogArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    if args.format == LogFormat::Openlineage {
        let stream = out.stream();
        return desk.openlineage(args.batch.as_ref(), |event| Ok(writeln!(stream, "{event}")?));
    }

    let events = desk.events(args.batch.as_ref())?;
    if out.is_json {
        let with_hash = |(mut event, hash): (Event, String)| {
            event.detail.insert("hash".into(), hash.into());
            json_line(&event)
        };
        return Ok(events.into_iter().try_for_each(|it| out.stream().write_all(with_hash(it).as_bytes()))?);
    }

    let mut table = Table::new(out.stream(), [">#", "at (UTC)", "actor", "event", "batch", "what"]);
    for (event, _) in &events {
        let batch = event.batch.as_ref().map(ToString::to_string).unwrap_or_default();
        table.row([
            event.seq.to_string(),
            event.at.strftime("%Y-%m-%d %H:%M:%S").to_string(),
            event.actor.clone(),
            event.kind.to_string(),
            batch,
            event.story(),
        ])?;
    }
    table.finish().map(drop)
}

pub fn diff(args: &DiffArgs, desk: &Desk, out: &mut Out) -> Result<()> {
    let is_json = out.is_json;
    let stream = out.stream();
    if is_json {
        let difference = desk.diff(&args.a, &args.b, |row| {
            Ok((!args.summary).then(|| stream.write_all(json_line(&row).as_bytes())).transpose().map(drop)?)
        })?;
        let mut summary = json!(difference);
        summary["from"] = args.a.to_string().into();
        summary["to"] = args.b.to_string().into();
        out.json(&summary);
        return Ok(());
    }

    let mut table = Table::new(stream, ["change", ">row", "key", "what"]);
    let difference =
        desk.diff(&args.a, &args.b, |row| if args.summary { Ok(()) } else { table.row(difference_cells(row)) })?;
    table.finish()?;

    let counts = format!(
        ": {} added · {} removed · {} changed",
        count(difference.added),
        count(difference.removed),
        count(difference.changed)
    );
    out.styled(&[(BOLD, &format!("{} → {}", args.a, args.b)), (PLAIN, &counts)]);
    difference.columns_added.iter().for_each(|name| out.field("new column", name));
    difference.columns_removed.iter().for_each(|name| out.field("lost column", name));
    show::impact(out, "accepted", &difference.impact);
    Ok(())
}

fn difference_cells(it: RowDifference) -> [String; 4] {
    let row = it.after.or(it.before).map(|(row, _)| row.to_string()).unwrap_or_default();
    let what = it.describe();
    [it.change.into(), row, it.key, what]
}
