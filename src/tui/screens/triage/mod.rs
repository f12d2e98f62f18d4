//! Triage: a batch's rejects by cause, then by value, then by row. This file is its state and its movement.

mod detail;
mod fixing;
mod view;

use super::Screen;
use crate::model::{BatchName, BatchRef, Code, Gate, Pin, RowState, Standing, State, plural};
use crate::ops::browse::{Entry, Filter, Listing, Order, Overview, Pick, Scope, Values, Workbench};
use crate::ops::{BatchLine, RowRef};
use crate::tui::app::App;
use crate::tui::commands::{Hindrance, unless};
use crate::tui::jobs::{Crew, Query, Round};
use crate::tui::keys::Command;
use crate::tui::paint::{Cursor, Move};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

const CAUSES: usize = 0;
const VALUES: usize = 1;
const ROWS: usize = 2;
/// Rows are read three screens at a time, and a screen counts as at least this many.
const LEAST_PAGE: usize = 24;

/// An item of the first pane.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Topic {
    Rows(Scope),
    /// By its full name.
    Gate(String),
}

#[derive(Default)]
pub struct Triage {
    /// By the batch, the revision asked for, the count of its proposals, and the actor.
    pub bench: Query<(BatchLine, Option<u32>, usize, String), Workbench>,
    /// With the position in it of the row that the cursor was on.
    listing: Query<(BatchRef, Filter), (Listing, usize)>,
    /// By the serials of the bench and the listing.
    page: Query<(u64, u64, Range<usize>), Vec<Entry>>,
    values: Query<(BatchRef, Scope), Values>,
    rivals: Query<(u64, u64), (Vec<Entry>, Vec<u64>)>,
    pub search: String,
    /// An earlier revision to show.
    pub pin: Option<u32>,
    /// What all else here is about: the batch, and the delivery whose rows are meant.
    subject: Option<(BatchName, Option<u32>)>,
    topics: Vec<Topic>,
    topic: Option<Topic>,
    value: Option<String>,
    order: Order,
    marks: BTreeSet<u64>,
    /// The listing whose rows are all marked.
    all_marked: Option<Filter>,
    cursors: [Cursor; 3],
    /// The row under the cursor, which it stays on when the listing changes.
    anchor: Option<u64>,
    /// The serial of the listing that the cursor has been placed in.
    placed_in: u64,
    /// Whether the cursor moves on to an open reject once the rows have come.
    is_seeking: bool,
    first_column: usize,
}

fn topics(bench: &Workbench) -> Vec<Topic> {
    let status = &bench.base.status;
    let causes = |is_open: bool| {
        let groups = bench.groups.iter().filter(move |group| (group.standing == Standing::Open) == is_open);
        groups.map(|group| Topic::Rows(Scope::Cause(group.standing, group.cause)))
    };
    let gates = status.gates.iter().filter(|gate| !gate.passed).map(|gate| Topic::Gate(gate.full_name()));
    let states = [RowState::Quarantined, RowState::Accepted, RowState::Excluded, RowState::Dismissed];
    let states = states.into_iter().filter(|&state| status.rows.of(state) > 0).map(Scope::State);
    causes(true).chain(gates).chain(causes(false)).chain(states.chain([Scope::Raw]).map(Topic::Rows)).collect()
}

/// A gate as the draft leaves it.
fn drafted_gate<'a>(bench: &'a Workbench, name: &str) -> Option<&'a Gate> {
    bench.drafted().gates.iter().chain(&bench.base.status.gates).find(|gate| gate.full_name() == name)
}

/// How many of a topic's rejects nobody has dealt with.
fn open_rows(bench: &Workbench, scope: Scope) -> u64 {
    match scope {
        Scope::State(RowState::Quarantined) => bench.open_rejects(),
        _ => bench
            .groups
            .iter()
            .find(|it| scope.is_rejects() && scope == Scope::Cause(it.standing, it.cause))
            .map_or(0, |it| it.open),
    }
}

impl Triage {
    pub fn queries(&mut self) -> [&mut dyn Round; 5] {
        [&mut self.bench, &mut self.listing, &mut self.page, &mut self.values, &mut self.rivals]
    }

    pub fn is_pending(&self, is_move: bool, focus: usize) -> bool {
        let rows = self.listing.is_pending() || (self.page.is_pending() && self.fresh_entry().is_none());
        let values = focus == VALUES && self.values.is_pending();
        self.bench.is_pending()
            || values
            || if is_move {
                focus == ROWS && self.listing.is_pending() && self.order == Order::Line
            } else {
                rows || self.is_seeking
            }
    }

    pub fn panes(&self) -> Vec<usize> {
        match self.scope() {
            Some(_) if self.has_values() => vec![CAUSES, VALUES, ROWS],
            Some(_) => vec![CAUSES, ROWS],
            None => vec![CAUSES],
        }
    }

    fn scope(&self) -> Option<Scope> {
        if let Some(Topic::Rows(scope)) = self.topic { Some(scope) } else { None }
    }

    fn has_values(&self) -> bool {
        self.scope().and_then(Scope::cause).is_some_and(|cause| cause.column.is_some() || cause.rule.is_some())
    }

    fn filter(&self) -> Option<Filter> {
        Some(Filter { scope: self.scope()?, value: self.value.clone(), search: self.search.clone(), order: self.order })
    }

    fn len(&self) -> usize {
        self.listing.fresh().map_or(0, |listed| listed.0.count())
    }

    /// A row of the listing, if it has been read. After a step it may for a moment be as it was before.
    fn entry_at(&self, at: usize) -> Option<&Entry> {
        let ((_, listing, range), entries) = self.page.last()?;
        entries
            .get(at.checked_sub(range.start)?)
            .filter(|_| *listing == self.listing.serial && self.listing.fresh().is_some())
    }

    pub(super) fn entry(&self) -> Option<&Entry> {
        self.entry_at(self.cursors[ROWS].at)
    }

    fn fresh_entry(&self) -> Option<&Entry> {
        self.entry().filter(|_| self.page.last().is_some_and(|((bench, ..), _)| *bench == self.bench.serial))
    }

    fn is_marked(&self, entry: &Entry) -> bool {
        self.all_marked.is_some() || self.marks.contains(&entry.now.row)
    }

    /// The rows that a fix goes to, and how many they are at most.
    fn pick(&self, focus: usize) -> Option<(Pick, usize)> {
        match self.filter()? {
            _ if !self.marks.is_empty() => Some((Pick::Rows(self.marks.iter().copied().collect()), self.marks.len())),
            filter if self.all_marked.is_some() || focus == VALUES => Some((Pick::Listed(filter), self.len())),
            _ => Some((Pick::Rows(vec![self.entry()?.now.row]), 1)),
        }
    }

    /// Undoes the last narrowing, and says whether there was one.
    pub fn narrow_less(&mut self) -> bool {
        self.all_marked.take().is_some()
            || !std::mem::take(&mut self.marks).is_empty()
            || !std::mem::take(&mut self.search).is_empty()
            || (self.listing.is_pending() && std::mem::take(&mut self.order) != Order::Line)
            || self.value.take().is_some()
    }

    fn select(&mut self, topic: Option<Topic>) {
        if self.topic != topic {
            (self.topic, self.value, self.anchor, self.is_seeking) = (topic, None, None, true);
        }
    }

    /// The first topic that still needs something, from the cursor on.
    fn next_topic(&self, bench: &Workbench) -> Option<Topic> {
        let (later, earlier) = (self.topics.iter().skip(self.cursors[CAUSES].at), self.topics.iter());
        let has_rejects =
            |topic: &&Topic| matches!(topic, Topic::Rows(scope @ Scope::Cause(..)) if open_rows(bench, *scope) > 0);
        let blocks =
            |topic: &&Topic| matches!(topic, Topic::Gate(name) if drafted_gate(bench, name).is_some_and(Gate::blocks));
        later.chain(earlier).find(has_rejects).or_else(|| self.topics.iter().find(blocks)).cloned()
    }

    /// Moves on from what has just been dealt with.
    fn move_on(&mut self, bench: &Workbench) {
        self.is_seeking = true;
        if self.scope().is_some_and(|scope| scope.is_rejects() && open_rows(bench, scope) == 0) {
            self.select(self.next_topic(bench).or(self.topic.clone()));
        }
    }

    fn sync_topics(&mut self, bench: &Workbench) {
        self.topics = topics(bench);
        if !self.topic.as_ref().is_some_and(|topic| self.topics.contains(topic)) {
            self.cursors[CAUSES].at = 0;
            let accepted = Some(Topic::Rows(Scope::State(RowState::Accepted))).filter(|it| self.topics.contains(it));
            let at_rest = accepted.filter(|_| bench.base.status.state != State::Held).or(self.topics.first().cloned());
            self.select(self.next_topic(bench).or(at_rest));
        }
        self.cursors[CAUSES].at = self.topics.iter().position(|it| Some(it) == self.topic.as_ref()).unwrap_or(0);
    }

    fn sync_rows(&mut self, crew: &Crew, bench: &Arc<Workbench>, filter: Filter) {
        let (shared, anchor, scope) = (bench.clone(), self.anchor, filter.scope);
        self.all_marked.take_if(|marked| Filter { order: filter.order, ..marked.clone() } != filter);
        self.listing.want(crew, (bench.base.name(), filter.clone()), move |desk| {
            let listing = desk.listing(&shared, &filter)?;
            let at = anchor.map_or(Ok(0), |row| listing.position(&shared, row))?;
            Ok((listing, at))
        });
        let Some(listed) = self.listing.fresh().cloned() else { return };
        if std::mem::replace(&mut self.placed_in, self.listing.serial) != self.listing.serial {
            self.cursors[ROWS].go(Move::To(listed.1), listed.0.count());
        }
        self.want_page(crew, bench, &listed);
        if self.is_seeking && !self.page.is_pending() {
            let (at, start) = (self.cursors[ROWS].at, self.page.last().map_or(0, |((.., range), _)| range.start));
            let read = (at..).take_while(|&at| self.entry_at(at).is_some()).chain(start..at);
            let is_open = |entry: &Entry| entry.proposal.is_none() && entry.open_finding(scope).is_some();
            let open = read.into_iter().find(|&at| scope.is_rejects() && self.entry_at(at).is_some_and(is_open));
            (self.cursors[ROWS].at, self.is_seeking) = (open.unwrap_or(at), false);
            self.want_page(crew, bench, &listed);
        }
        self.anchor = self.entry().map(|entry| entry.now.row).or(self.anchor);
        if let Some(row) = self.entry().filter(|entry| is_conflict(entry)).map(|entry| entry.now.row) {
            let bench = bench.clone();
            self.rivals.want(crew, (self.bench.serial, row), move |desk| desk.rivals(&bench, row));
        }
        // Grouping reads every block, so the rows come first.
        if self.has_values() && self.page.last().is_some() {
            let shared = bench.clone();
            self.values.want(crew, (bench.base.name(), scope), move |desk| desk.values(&shared, scope));
        }
    }

    fn want_page(&mut self, crew: &Crew, bench: &Arc<Workbench>, listed: &Arc<(Listing, usize)>) {
        let (cursor, bench, listed) = (&self.cursors[ROWS], bench.clone(), listed.clone());
        let step = cursor.height().max(LEAST_PAGE).next_multiple_of(LEAST_PAGE);
        let start = (cursor.at / step).saturating_sub(1) * step;
        let range = start..start + 3 * step;
        self.page
            .want(crew, (self.bench.serial, self.listing.serial, range.clone()), move |_| bench.page(&listed.0, range));
    }

    /// The raw values of the selected cause, once they are counted.
    fn values(&self) -> Option<&Values> {
        let ((batch, scope), values) = self.values.last()?;
        (Some(*scope) == self.scope() && *batch == self.bench.last()?.1.base.name()).then_some(values)
    }

    fn go(&mut self, focus: usize, step: Move) {
        match focus {
            CAUSES => {
                self.cursors[CAUSES].go(step, self.topics.len());
                self.select(self.topics.get(self.cursors[CAUSES].at).cloned());
            }
            VALUES => {
                let len = self.values().map_or(0, |values| values.counts.len()) + 1;
                self.cursors[VALUES].go(step, len);
                let chosen = self.cursors[VALUES].at.checked_sub(1).and_then(|at| self.values()?.counts.get(at));
                (self.value, self.anchor, self.is_seeking) = (chosen.map(|(value, _)| value.clone()), None, true);
            }
            _ => {
                let len = self.len();
                self.cursors[ROWS].go(step, len);
                self.is_seeking = false;
            }
        }
    }
}

fn is_conflict(entry: &Entry) -> bool {
    entry.now.state == RowState::Quarantined && entry.now.findings.iter().any(|it| it.code == Code::KeyConflict)
}

impl App {
    /// The current batch as Triage last read it.
    pub(in crate::tui) fn bench(&self) -> Option<&Arc<Workbench>> {
        self.triage.bench.last().filter(|((line, ..), _)| Some(&line.batch) == self.batch.as_ref()).map(|(_, it)| it)
    }

    /// Opens Triage on the current batch, at a revision and a topic.
    pub(super) fn show_rows(&mut self, revision: Option<u32>, topic: Option<Topic>) {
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
            (triage.subject, triage.pin) = (self.batch.clone().map(|batch| (batch, None)), None);
            (triage.order, triage.first_column) = (Order::Line, 0);
            triage.select(None);
        }
    }

    pub(super) fn sync_triage(&mut self, overview: &Overview) {
        self.follow_batch();
        let Some(line) = self.line().cloned() else { return };
        let (actor, triage) = (self.actor(), &mut self.triage);
        let wanted = line.batch.at(Pin::Revision(triage.pin.unwrap_or(line.revision)));
        let proposals = overview.proposals.iter().filter(|it| it.batch == line.batch).count();
        triage.bench.want(&self.crew, (line, triage.pin, proposals, actor), move |desk| desk.workbench(&wanted));
        let Some(bench) = self.bench().cloned() else { return self.triage.is_seeking = false };
        let triage = &mut self.triage;
        if triage.subject.as_mut().is_some_and(|(_, it)| it.replace(bench.delivery()) != Some(bench.delivery())) {
            // Another delivery has other rows under the same numbers.
            (triage.marks, triage.all_marked, triage.anchor) = (BTreeSet::new(), None, None);
            triage.is_seeking = true;
        }
        if triage.bench.fresh().is_some() {
            triage.sync_topics(&bench);
        }
        triage.filter().into_iter().for_each(|filter| triage.sync_rows(&self.crew, &bench, filter));
        triage.is_seeking &= triage.listing.is_pending() || triage.page.is_pending();
        let chosen =
            triage.values().and_then(|all| all.counts.iter().position(|(it, _)| Some(it) == triage.value.as_ref()));
        triage.cursors[VALUES].at = chosen.map_or(0, |at| at + 1);
    }

    pub(super) fn why_not_in_triage(&self, command: Command) -> Hindrance {
        let (triage, shown) = (&self.triage, self.bench().map_or(1, |bench| bench.base.status.revision));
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

    pub(super) fn run_in_triage(&mut self, command: Command) {
        let (Some(bench), latest) = (self.bench().cloned(), self.line().map_or(1, |line| line.revision)) else {
            return;
        };
        let (row, triage) = (self.triage.entry().map(|entry| entry.now.row), &mut self.triage);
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
            Command::Next => {
                triage.go(ROWS, Move::By(1));
                if !triage.scope().is_some_and(Scope::is_rejects) {
                    triage.select(triage.next_topic(&bench));
                }
                triage.move_on(&bench);
            }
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

    pub(super) fn next_step_in_triage(&self) -> Option<String> {
        let (bench, triage) = (self.bench()?, &self.triage);
        let (open, is_held) = (bench.open_rejects(), bench.drafted().state == State::Held);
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
            () if is_held => "`A` adds a missing row, `e` corrects an accepted one, `w` waives the gate.".into(),
            () if bench.base.status.state == State::Ready => {
                "Nothing holds this batch. `4` shows its release checklist.".into()
            }
            () => "`e` corrects a row; once approved, that makes a new revision to publish.".into(),
        })
    }
}
