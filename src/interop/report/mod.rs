//! One page about a revision, to read or to file.

mod chart;

use crate::gates::Blocker;
use crate::model::{BatchRef, Event, Gate, Impact, State, Status, signed_money};
use crate::ops::{Desk, Snapshot, VERSION, decisions_behind, restatement_of};
use crate::release::{Decision, DeliveryInfo, Restatement};
use crate::store::{Release, Retraction};
use crate::support::{Error, Result, count, list, plural, visible};
use askama::Template;
use chart::Chart;
use jiff::Timestamp;

#[derive(Template)]
#[template(path = "report.html", config = "assets/askama.toml")]
struct Page<'a> {
    name: String,
    status: &'a Status,
    /// Whether the totals could still move without a new delivery, or must not be used.
    is_provisional: bool,
    /// What has overtaken this revision.
    notices: Vec<String>,
    checklist: Vec<Check>,
    decisions: Vec<Decision>,
    restatement: Option<Restatement>,
    charts: Vec<Chart>,
    /// The days on the dataset's calendar that have no batch, and so no bar.
    missing_days: String,
    events: Vec<Event>,
    delivery: DeliveryInfo,
    hashes: Vec<(String, String)>,
    made_at: Timestamp,
}

struct Check {
    is_met: bool,
    what: String,
    detail: String,
}

fn time(at: &Timestamp) -> String {
    at.strftime("%Y-%m-%d %H:%M:%S").to_string()
}

impl Page<'_> {
    fn number(&self, n: &u64) -> String {
        count(*n)
    }

    fn time(&self, at: &Timestamp) -> String {
        time(at)
    }

    fn change(&self, impact: &Impact) -> String {
        signed_money(None, impact.change)
    }

    /// The share of `whole` that stands among `parts`.
    fn share(&self, parts: &[Impact], whole: &Impact) -> String {
        let part = parts.iter().find(|it| it.column == whole.column && it.unit == whole.unit);
        part.map_or_else(|| "0".into(), |part| self.change(part))
    }

    fn verdict(&self, gate: &Gate) -> &'static str {
        match (gate.passed, gate.waived) {
            (true, _) => "passed",
            (_, true) => "waived",
            _ => "failed",
        }
    }
}

fn checklist(status: &Status, release: Option<&Release>) -> Vec<Check> {
    let check = |is_met, what: &str, detail: String| Check { is_met, what: what.into(), detail };
    let gates = |test: fn(&Gate) -> bool, label: &str| {
        let names: Vec<String> = status.gates.iter().filter(|gate| test(gate)).map(Gate::full_name).collect();
        (!names.is_empty()).then(|| format!("{label}: {}", list(names)))
    };
    let failed = gates(Gate::blocks, "failed");
    let waived = gates(|gate| gate.waived, "waived");
    let rows_in =
        |rows: u64, state: &str| if rows > 0 { format!("{} {state}", plural(rows, "row")) } else { String::new() };
    let reconciled = match status.gates.iter().any(Gate::is_control) {
        _ if status.reconciled => format!("by {}", list(&status.reconciled_by)),
        true => "a control figure from the source does not match".into(),
        false => "the source gave no control figure".into(),
    };
    let signed = release.map(|Release { signoff: it, .. }| {
        let alone = if it.is_self { ", with --self" } else { "" };
        format!("as v{}, by {} at {}{alone}", it.number, it.by, time(&it.at))
    });

    let mut checks = vec![
        check(status.rows.quarantined == 0, "Every reject resolved", rows_in(status.rows.quarantined, "quarantined")),
        check(
            failed.is_none(),
            "Every gate passed or waived",
            failed.into_iter().chain(waived).collect::<Vec<_>>().join("; "),
        ),
        check(status.complete, "Complete", rows_in(status.rows.excluded, "excluded")),
        check(status.reconciled, "Reconciled with the source", reconciled),
    ];

    let returned = |number: &u64| check(false, "Earlier fix answered", Blocker::Returned(*number).to_string());
    checks.extend(status.awaiting.iter().map(returned));
    for (purpose, lacks) in &status.unmet {
        checks.push(check(lacks.is_empty() && status.awaiting.is_empty(), &format!("Fit for {purpose}"), list(lacks)));
    }
    checks.push(check(signed.is_some(), "Signed off and published", signed.unwrap_or_default()));
    checks
}

fn notices(snapshot: &Snapshot, retraction: Option<&Retraction>) -> Vec<String> {
    let batch = &snapshot.batch;
    let revision = snapshot.status.revision;
    let later_release = batch.release.filter(|(_, released)| *released > revision);
    [
        retraction.map(|it| format!("Retracted by {} at {}: {}", it.by, time(&it.at), it.reason)),
        later_release.map(|(number, _)| format!("Superseded: the batch's newest release is v{number}.")),
        (batch.revision > revision).then(|| format!("This is revision {revision}; the latest is {}.", batch.revision)),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Escaping leaves characters that hide or reorder text; here they become signs, as on a terminal.
fn reveal(page: &str) -> String {
    let mut out = String::with_capacity(page.len());
    for c in page.chars() {
        match visible(c.encode_utf8(&mut [0; 4])) {
            std::borrow::Cow::Owned(sign) if c != '\n' => out.push_str(&sign.replace('<', "&lt;")),
            _ => out.push(c),
        }
    }
    out
}

impl Desk {
    /// A self-contained HTML page about a revision. It reads no rows.
    pub fn report(&self, batch: &BatchRef) -> Result<String> {
        let store = self.store()?;
        store.read(|| {
            let snapshot = self.snapshot(batch)?;
            let status = &snapshot.status;
            let id = snapshot.batch.id;
            let is_ours = |it: &Release| it.signoff.revision == status.revision && it.publication.is_some();
            let release = store.releases(id)?.into_iter().find(is_ours);
            let retraction = store.retractions(id)?.into_iter().find(|it| it.revision >= status.revision);
            let dataset = self.dataset_status(status.batch.dataset(), None, None)?;
            let page = Page {
                name: match &release {
                    Some(release) => format!("{}@v{}", status.batch, release.signoff.number),
                    None => snapshot.name().to_string(),
                },
                status,
                is_provisional: matches!(status.state, State::Held | State::Retracted),
                notices: notices(&snapshot, retraction.as_ref()),
                checklist: checklist(status, release.as_ref()),
                decisions: decisions_behind(self, &snapshot)?,
                restatement: restatement_of(self, &snapshot)?,
                charts: chart::history(status, dataset.batches),
                missing_days: list(dataset.missing.iter().rev()),
                events: self.events(Some(&status.batch))?.into_iter().map(|(event, _)| event).collect(),
                delivery: (&*snapshot.reader.delivery).into(),
                hashes: hashes_of(self, &snapshot, release)?,
                made_at: self.now(),
            };
            let cannot = |error| Error::failure(format!("cannot write the page: {error}"), "run it again");
            page.render().map(|page| reveal(&page)).map_err(cannot)
        })
    }
}

fn hashes_of(desk: &Desk, snapshot: &Snapshot, release: Option<Release>) -> Result<Vec<(String, String)>> {
    let (seq, head) = desk.store()?.log_head()?;
    let mut hashes = vec![
        ("Delivery".into(), snapshot.reader.delivery.sha256.clone()),
        ("Contract".into(), snapshot.contract().hash.clone()),
    ];
    if let Some(it) = release.and_then(|release| release.publication) {
        hashes.extend([("Content".into(), it.content_hash), ("Manifest".into(), it.manifest_hash)]);
    }
    hashes.extend([(format!("Log, to event {seq}"), head), ("Store id".into(), desk.store()?.id()?)]);
    Ok(hashes)
}
