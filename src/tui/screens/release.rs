//! Release: the checklist that whoever publishes a batch signs.

use super::triage::Topic;
use super::{Screen, absence};
use crate::gates::Blocker;
use crate::model::{Impact, Pin, RowState, Standing, State, Status};
use crate::ops::BatchLine;
use crate::support::{count, list, plural};
use crate::tui::app::App;
use crate::tui::commands::{Unavailable, unless};
use crate::tui::jobs::Query;
use crate::tui::keys::Command;
use crate::tui::paint::{Canvas, Column, Cursor, gap, labelled, moment, refusal, trouble};
use crate::tui::popup::Dialog;
use crate::views::{Scope, SignOff, Signing};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

#[derive(Default)]
pub struct Release {
    pub sign_off: Query<(BatchLine, String), (SignOff, Vec<Check>)>,
    cursor: Cursor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Blocks,
    /// It blocks nothing, but a signer should know.
    Notice,
    Good,
    Fact,
}

/// Where an item is dealt with.
#[derive(Clone)]
enum Place {
    Triage(Option<Topic>),
    Proposal(u64),
    History,
}

pub struct Check {
    mark: Mark,
    name: String,
    text: String,
    place: Place,
}

impl Check {
    fn glyph(&self) -> Span<'static> {
        match self.mark {
            Mark::Blocks => "✗".red().bold(),
            Mark::Notice => "!".magenta().bold(),
            Mark::Good => "✓".green(),
            Mark::Fact => "·".dim(),
        }
    }
}

fn checklist(sign_off: &SignOff) -> Vec<Check> {
    let status = &sign_off.status;
    let mut checks = Vec::new();
    let mut add = |mark, name: &str, text: String, place| checks.push(Check { mark, name: name.into(), text, place });
    let rows = status.rows;
    let quality = status.quality;
    let triage = || Place::Triage(None);
    let rows_in = |state| Place::Triage(Some(Topic::Rows(Scope::State(state))));
    let good_or = |is_good: bool, otherwise| if is_good { Mark::Good } else { otherwise };
    let open = if rows.quarantined == 0 { "none open".into() } else { format!("{} open", count(rows.quarantined)) };
    add(good_or(rows.quarantined == 0, Mark::Blocks), "rejects", open, triage());
    for &number in &sign_off.waiting {
        let (mark, what) = match status.awaiting.contains(&number) {
            true => (Mark::Blocks, "came back with the redelivery, and must be answered"),
            false => (Mark::Notice, "waits for a reviewer, and is not in this revision"),
        };
        add(mark, "proposal", format!("{number} {what}"), Place::Proposal(number));
    }

    for gate in status.gates.iter().filter(|gate| !gate.passed) {
        let text = if gate.difference.is_some() { format!("{}: {}", gate.gate, gap(gate)) } else { gate.failure() };
        let (mark, name) = if gate.waived { (Mark::Notice, "waived gate") } else { (Mark::Blocks, "gate") };
        add(mark, name, text, Place::Triage(Some(Topic::Gate(gate.full_name()))));
    }

    let mut passed: Vec<&str> = status.gates.iter().filter(|gate| gate.passed).map(|gate| gate.gate.as_str()).collect();
    passed.dedup();
    add(Mark::Good, "gates", format!("passed: {}", list(passed)), triage());
    let reconciliation = match status.gates.iter().any(|gate| gate.is_control()) {
        _ if status.reconciled => format!("reconciled by {}", list(&status.reconciled_by)),
        true => "the source's control figures do not match".into(),
        false => "the source gave no control count or total".into(),
    };
    add(good_or(status.reconciled, Mark::Notice), "reconciliation", reconciliation, triage());

    let left_out = [(rows.excluded, "excluded"), (rows.dismissed, "dismissed"), (rows.added, "added")];
    let left_out: String =
        left_out.iter().filter(|it| it.0 > 0).map(|(rows, word)| format!(", {} {word}", count(*rows))).collect();
    let whole = if status.complete { "complete" } else { "not complete" };
    let coverage = format!("{whole}: {} of {} accepted{left_out}", count(rows.accepted), count(rows.all()));
    let missing = if rows.excluded > 0 { RowState::Excluded } else { RowState::Accepted };
    add(good_or(status.complete, Mark::Notice), "coverage", coverage, rows_in(missing));
    for (standing, name, rows) in
        [(Standing::Waived, "waivers", quality.waived), (Standing::Warning, "warnings", quality.warnings)]
    {
        let causes = list(status.causes.iter().filter(|it| it.standing == standing).map(|it| it.subject()));
        let text = if rows == 0 { "on no row".into() } else { format!("on {}: {causes}", plural(rows, "row")) };
        add(good_or(rows == 0, Mark::Notice), name, text, triage());
    }

    if quality.rounded_cells > 0 {
        add(
            Mark::Notice,
            "rounding",
            format!("{} rounded on reading", plural(quality.rounded_cells, "cell")),
            triage(),
        );
    }

    for (purpose, lacks) in &status.unmet {
        let text = if lacks.is_empty() {
            format!("fit for {purpose}")
        } else {
            format!("not fit for {purpose}: {}", list(lacks))
        };
        add(good_or(lacks.is_empty(), Mark::Notice), "purpose", text, triage());
    }

    for it in &sign_off.decisions {
        let by = if it.is_self {
            format!("{} alone", it.proposed_by)
        } else {
            format!("{} and {}", it.proposed_by, it.approved_by)
        };
        let text = format!("{}, by {by}: {} ({})", plural(it.rows, "row"), it.reason, moment(it.approved_at));
        add(
            if it.is_self { Mark::Notice } else { Mark::Fact },
            &format!("proposal {}", it.proposal),
            text,
            Place::Proposal(it.proposal),
        );
    }

    let moved = |all: &[Impact]| Some(Impact::brief(all)).filter(|text| !text.is_empty()).unwrap_or("nothing".into());
    match &sign_off.restatement {
        Some(it) => {
            let text = format!(
                "{} moved; by the source {}, by fixes {}",
                moved(&it.total),
                moved(&it.vendor),
                moved(&it.ours)
            );
            add(Mark::Notice, &format!("since v{}", it.since), text, Place::History);
        }
        None => add(Mark::Fact, "last release", "there is no earlier one".into(), Place::History),
    }
    checks
}

fn totals(status: &Status) -> impl Iterator<Item = Line<'static>> {
    status.totals.iter().map(|total| match status.state {
        State::Held => labelled(
            "subtotal",
            spans![format!("{} {}", total.column, total.money()), "  accepted rows only; not final".dim()],
        ),
        _ => labelled("total", spans![format!("{} ", total.column), total.money().bold()]),
    })
}

impl App {
    fn sign_off(&self) -> Option<&(SignOff, Vec<Check>)> {
        self.release
            .sign_off
            .last()
            .filter(|((line, _), _)| Some(&line.batch) == self.batch.as_ref())
            .map(|(_, it)| &**it)
    }

    pub(super) fn release_path(&self) -> Option<String> {
        self.sign_off()?.0.status.release.as_ref().map(|release| release.path.display().to_string())
    }

    pub(super) fn sync_release(&mut self) {
        let Some(line) = self.line().cloned() else { return };
        let batch = line.batch.clone();
        let key = (line, self.actor());
        self.release.sign_off.want(&self.workers, key, move |desk| {
            desk.sign_off(&batch).map(|sign_off| (checklist(&sign_off), sign_off)).map(|(checks, it)| (it, checks))
        });

        let len = self.sign_off().map_or(0, |(_, checks)| checks.len());
        let cursor = self.release.cursor.at;
        let blocker = self.sign_off().and_then(|(_, checks)| checks.iter().position(|it| it.mark == Mark::Blocks));
        // A batch that has just been opened starts at what blocks it.
        self.release.cursor.at = if cursor < len {
            cursor
        } else if len == 0 {
            usize::MAX
        } else {
            blocker.unwrap_or(0)
        };
    }

    pub(super) fn why_not_in_release(&self, command: Command) -> Unavailable {
        if !matches!(command, Command::Publish | Command::Retract) {
            return None;
        }
        let Some((sign_off, _)) = self.sign_off() else { return Some("no checklist is shown".into()) };
        match (command, &sign_off.signing, sign_off.status.state) {
            (Command::Publish, _, State::Published) => Some("this revision is already published".into()),
            (Command::Publish, Signing::Refused(why), _) => Some(why.message.clone()),
            (Command::Publish, ..) => None,
            (_, _, state) => {
                unless(state != State::Retracted, "it is already retracted").or(sign_off.no_retracting.clone())
            }
        }
    }

    pub(super) fn run_in_release(&mut self, command: Command) {
        let Some(shown) = self.release.sign_off.fresh().cloned() else { return };
        let (sign_off, checks) = &*shown;
        match (command, checks.get(self.release.cursor.at).map(|check| check.place.clone())) {
            (Command::Move(step), _) => self.release.cursor.go(step, checks.len()),
            (Command::Open, Some(Place::Triage(topic))) => self.show_rows(None, topic),
            (Command::Open, Some(Place::Proposal(number))) => self.show_proposal(number),
            (Command::Open, Some(Place::History)) => self.show(Screen::History),
            (Command::Publish, _) => self.ask_to_publish(sign_off, checks),
            (Command::Retract, _) => {
                let batch = sign_off.status.batch.clone();
                let lines = vec![spans![
                    "Its file leaves the current releases, and its waiting proposals lapse. Its history stays. Only a new delivery brings it back."
                ]];
                self.popup =
                    Dialog::new(format!("Retract {batch}?"), lines).ask("retract", "Reason", move |app, reason| {
                        let batch = batch.clone();
                        let reason = reason.to_owned();
                        app.act(
                            move |desk| desk.retract(&batch, &reason),
                            |app, status| app.announce(format!("Retracted {}.", status.batch)),
                        );
                    });
            }
            _ => {}
        }
    }

    pub(super) fn show_proposal(&mut self, number: u64) {
        self.show(Screen::Approvals);
        self.approvals.selected = Some(number);
    }

    fn ask_to_publish(&mut self, sign_off: &SignOff, checks: &[Check]) {
        let status = &sign_off.status;
        let is_own = sign_off.signing == Signing::OnlyAsSelf;
        let shown = status.batch.at(Pin::Revision(status.revision));
        let own = "You delivered this again yourself, so it needs a second person. If you work alone you may sign it, which the log and the manifest will show.";
        let mut lines = Vec::from_iter(is_own.then(|| refusal(own.into())));
        lines.push(labelled("rows", count(status.rows.accepted)));
        lines.extend(totals(status));

        let notices = checks.iter().filter(|check| check.mark == Mark::Notice);
        lines.extend(notices.map(|it| labelled("note", spans![it.glyph(), format!(" {}: {}", it.name, it.text)])));
        lines.push(labelled("signed by", self.actor()));
        let dialog = Dialog::new(format!("Publish {shown}?"), lines);
        self.popup = dialog.demand("publish", if is_own { "self" } else { "publish" }, move |app| {
            let shown = shown.clone();
            app.act(
                move |desk| desk.publish(&shown, is_own, false),
                |app, status| {
                    let number = status.release.map_or(0, |release| release.number);
                    app.announce(format!("Published {}.", status.batch.at(Pin::Release(number))));
                },
            );
        });
    }

    pub(super) fn next_step_in_release(&self) -> Option<String> {
        let (sign_off, _) = self.sign_off()?;
        let text = match (sign_off.status.state, &sign_off.signing) {
            (State::Held, _) => "`Enter` on a ✗ goes to where it is dealt with.",

            (State::Retracted, _) | (State::Ready, Signing::Refused(_)) => return None,
            (State::Ready, _) => "Nothing holds it. `p` signs it off and publishes it.",
            (State::Published, _) => "`y` copies the release's path, and `1` goes back to the batches.",
        };
        Some(text.into())
    }

    pub(super) fn draw_release(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let Some((sign_off, checks)) = self.sign_off() else {
            return canvas.text(area, &[absence(self.release.sign_off.error())]);
        };
        let status = &sign_off.status;
        let cursor = &self.release.cursor;
        let headline = match (status.state, &status.release) {
            (State::Held, _) => {
                spans![format!("Blocked by {}", plural(Blocker::all(status).len() as u64, "item")).red().bold()]
            }
            (State::Retracted, _) => spans!["Retracted".bold()],
            (_, Some(release)) => spans![format!("Published as v{}", release.number).green().bold()],
            _ => spans!["Ready to publish".green().bold()],
        };

        // The selected item is repeated in full, since the checklist may have cut it.
        let selected = checks.get(cursor.at).filter(|it| it.text.chars().count() + 24 > area.width.into());
        let mut lines = Vec::from_iter(selected.map(|it| labelled(&it.name, it.text.clone())));
        if let (State::Ready, Signing::Refused(why)) = (status.state, &sign_off.signing) {
            lines.push(trouble(why));
        }

        lines.extend(totals(status));
        lines.extend(self.release_path().map(|path| labelled("folder", path)));
        let rows = (checks.len() + 2).min(usize::from(area.height).saturating_sub(2 + lines.len().clamp(3, 8)));
        let [top, bottom] = Layout::vertical([Constraint::Length(rows as u16), Constraint::Fill(1)]).areas(area);
        let inner = canvas.pane(top, Some(0), "Checklist".into());
        let cells =
            |at: usize| vec![spans![checks[at].glyph(), " ", checks[at].name.clone()], checks[at].text.clone().into()];
        canvas.table(inner, (cursor, checks.len()), &[Column::text("", 0), Column::text("", 0)], cells);
        let inner = canvas.pane(bottom, None, headline);
        canvas.sheet(inner, &lines, &Default::default());
    }
}
