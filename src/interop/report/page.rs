//! What the page holds, and how it is gathered.

use super::chart;
use super::chart::Chart;
use super::checks::{Claim, claims, time};
use crate::model::{BatchRef, Event, Gate, Impact, State, Status, signed_money};
use crate::ops::{Desk, Snapshot, VERSION, decisions_behind, restatement_of};
use crate::release::{Decision, DeliveryInfo, Restatement};
use crate::store::{Release, Retraction};
use crate::support::{Error, Result, count, list, visible};
use crate::views::checklist;
use askama::Template;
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
    checklist: Vec<Claim>,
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

fn notices(snapshot: &Snapshot, retraction: Option<&Retraction>) -> Vec<String> {
    let batch = &snapshot.batch;
    let revision = snapshot.status.revision;
    let later_release = batch.release.filter(|release| release.revision > revision);
    [
        retraction.map(|it| format!("Retracted by {} at {}: {}", it.by, time(&it.at), it.reason)),
        later_release.map(|it| format!("Superseded: the batch's newest release is v{}.", it.number)),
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
            let history = store.release_history(id)?;
            let release = history.of_revision(status.revision).cloned();
            let dataset = self.dataset_status(status.batch.dataset(), None, None)?;

            let decisions = decisions_behind(self, &snapshot)?;
            let restatement = restatement_of(self, &snapshot)?;
            let items = checklist(status, &status.awaiting, &decisions, restatement.as_ref());

            let page = Page {
                name: match &release {
                    Some(release) => format!("{}@v{}", status.batch, release.signoff.number),
                    None => snapshot.name().to_string(),
                },
                status,
                is_provisional: matches!(status.state, State::Held | State::Retracted),
                notices: notices(&snapshot, history.retraction_of(status.revision)),
                checklist: claims(items, release.as_ref()),
                decisions,
                restatement,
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
