//! Triage following the current batch, and its commands that change no draft.

use super::{ROWS, Topic, VALUES, open_rows};
use crate::model::{Pin, State};
use crate::ops::RowRef;
use crate::support::plural;
use crate::tui::app::App;
use crate::tui::commands::{Unavailable, unless};
use crate::tui::keys::Command;
use crate::tui::paint::{Move, refusal};
use crate::tui::screens::Screen;
use crate::views::{Order, Overview, Workbench};
use std::collections::BTreeSet;
use std::sync::Arc;

impl App {
    /// The current batch as Triage last read it.
    pub(in crate::tui) fn bench(&self) -> Option<&Arc<Workbench>> {
        self.triage.bench.last().filter(|((line, ..), _)| Some(&line.batch) == self.batch.as_ref()).map(|(_, it)| it)
    }

    /// Opens Triage on the current batch, at a revision and a topic.
    pub(in crate::tui) fn show_rows(&mut self, revision: Option<u32>, topic: Option<Topic>) {
        self.show(Screen::Triage);
        self.follow_batch();
        self.triage.pin = revision.filter(|&it| self.line().is_some_and(|line| it < line.revision));
        self.triage.select(topic);
    }

    /// Starts afresh when another batch has become the current one.
    fn follow_batch(&mut self) {
        let triage = &mut self.triage;
        if triage.subject.as_ref().map(|(batch, _)| batch) != self.batch.as_ref() {
            while triage.narrow_less() {}
            triage.subject = self.batch.clone().map(|batch| (batch, None));
            triage.pin = None;
            triage.order = Order::Line;
            triage.first_column = 0;
            triage.select(None);
        }
    }

    pub(in crate::tui) fn sync_triage(&mut self, overview: &Overview) {
        self.follow_batch();
        let Some(line) = self.line().cloned() else { return };
        let actor = self.actor();
        let triage = &mut self.triage;
        let wanted = line.batch.at(Pin::Revision(triage.pin.unwrap_or(line.revision)));
        let proposals = overview.proposals.iter().filter(|it| it.batch == line.batch).count();
        triage.bench.want(&self.workers, (line, triage.pin, proposals, actor), move |desk| desk.workbench(&wanted));

        let Some(bench) = self.bench().cloned() else { return self.triage.is_seeking = false };
        let triage = &mut self.triage;
        if triage.subject.as_mut().is_some_and(|(_, it)| it.replace(bench.delivery()) != Some(bench.delivery())) {
            // Another delivery has other rows under the same numbers.
            triage.marks = BTreeSet::new();
            triage.all_marked = None;
            triage.anchor = None;
            triage.is_seeking = true;
        }

        if triage.bench.fresh().is_some() {
            triage.sync_topics(&bench);
        }
        triage.filter().into_iter().for_each(|filter| triage.sync_rows(&self.workers, &bench, filter));
        triage.is_seeking &= triage.listing.is_pending() || triage.page.is_pending();

        let chosen =
            triage.values().and_then(|all| all.counts.iter().position(|(it, _)| Some(it) == triage.value.as_ref()));
        triage.cursors[VALUES].at = chosen.map_or(0, |at| at + 1);
    }

    pub(in crate::tui) fn why_not_in_triage(&self, command: Command) -> Unavailable {
        let triage = &self.triage;
        let shown = self.bench().map_or(1, |bench| bench.base.status.revision);
        match command {
            Command::Fix(fixing) => self.why_not_fix(fixing),
            Command::Mark | Command::MarkAll | Command::Open => unless(triage.entry().is_some(), "no row is listed"),
            Command::Filter | Command::Sort | Command::Columns(_) => {
                unless(triage.scope().is_some(), "a gate has no rows")
            }
            Command::Next => unless(self.bench().is_some_and(|bench| bench.open_rejects() > 0), "no reject is open"),
            Command::Revision(..0) => unless(shown > 1, "this is the first revision"),
            Command::Revision(_) => unless(triage.pin.is_some(), "this is the latest revision"),
            _ => None,
        }
    }

    pub(in crate::tui) fn run_in_triage(&mut self, command: Command) {
        let (Some(bench), latest) = (self.bench().cloned(), self.line().map_or(1, |line| line.revision)) else {
            return;
        };
        let row = self.triage.entry().map(|entry| entry.now.row);
        let triage = &mut self.triage;
        match command {
            Command::Move(step) => triage.go(self.focus, step),
            Command::Fix(fixing) => self.fix(fixing, bench),
            Command::Open if self.focus != ROWS => self.focus = ROWS,
            Command::Open => self.trace(bench.base.name(), Vec::from_iter(row.map(RowRef::Number))),
            Command::Mark => {
                if triage.all_marked.take().is_none() && !row.is_some_and(|row| triage.marks.remove(&row)) {
                    triage.marks.extend(row);
                }
                self.focus = ROWS;
                triage.go(ROWS, Move::By(1));
            }
            Command::MarkAll => {
                triage.marks.clear();
                triage.all_marked = triage.filter().filter(|_| triage.all_marked.is_none());
            }
            Command::Sort => {
                triage.order = match triage.order {
                    Order::Line if !bench.contract().totals.is_empty() => Order::Money,
                    Order::Line | Order::Money
                        if triage.scope().is_some_and(|it| it.is_rejects() || it.cause().is_some()) =>
                    {
                        Order::Value
                    }
                    _ => Order::Line,
                };
                triage.anchor = None;
            }
            Command::Next => self.go_to_next_open(bench),
            Command::Columns(step) => {
                triage.first_column =
                    triage.first_column.saturating_add_signed(step).min(bench.contract().visible.saturating_sub(1));
            }
            Command::Revision(step) => {
                triage.pin = Some(bench.base.status.revision.saturating_add_signed(step)).filter(|&it| it < latest);
            }
            _ => {}
        }
    }

    fn go_to_next_open(&mut self, bench: Arc<Workbench>) {
        let triage = &mut self.triage;
        let from = triage.cursors[ROWS].at + 1;
        let head =
            triage.filter().filter(|filter| open_rows(&bench, filter.scope) > 0).zip(triage.listing.fresh().cloned());
        match (triage.open_from(from), head) {
            (Some(at), _) => triage.go(ROWS, Move::To(at)),
            (None, None) => triage.select(triage.next_topic(&bench)),
            (None, Some((filter, head))) => self.act(
                move |desk| desk.next_open(&bench, &head.0, &filter, from),
                |app, at| match at {
                    Some(at) => app.triage.go(ROWS, Move::To(at)),
                    None => app.message = Some(refusal("the filter hides the open rejects; Esc clears it".into())),
                },
            ),
        }
    }

    pub(in crate::tui) fn next_step_in_triage(&self) -> Option<String> {
        let bench = self.bench()?;
        let triage = &self.triage;
        let open = bench.open_rejects();
        let is_held = bench.drafted().state == State::Held;
        let marked = triage.all_marked.as_ref().map_or(triage.marks.len(), |_| triage.len()) as u64;
        Some(match () {
            () if triage.pin.is_some() => "This is an earlier revision, to read only. `]` goes to the next.".into(),
            () if bench.read_only.is_some() => format!("You can only read here: {}.", bench.read_only.as_ref()?),
            () if bench.trouble.is_some() => "`u` undoes the draft's last step, and `U` discards it all.".into(),
            () if marked > 0 => format!("{} marked: the next fix goes to them. `Esc` unmarks.", plural(marked, "row")),
            () if open > 0 && self.focus == VALUES => "A fix now goes to all listed rows, after a preview.".into(),
            () if open > 0 => return self.advice_on_row(),
            () if !bench.steps.is_empty() && !is_held => {
                "Nothing is left open. `p` proposes your draft for approval.".into()
            }
            () if !bench.steps.is_empty() => {
                "No reject is left, but the batch would still be held. `p` proposes the draft.".into()
            }
            () if !bench.waiting.is_empty() => "Fixes wait for a reviewer in Approvals (`3`).".into(),
            () if is_held && triage.scope().is_none() => return None,
            () if is_held => "A gate holds this batch. Select it to see the ways out.".into(),
            () if bench.base.status.state == State::Ready => {
                "Nothing holds this batch. `4` shows its release checklist.".into()
            }
            () => "`e` corrects a row; once approved, that makes a new revision to publish.".into(),
        })
    }
}
