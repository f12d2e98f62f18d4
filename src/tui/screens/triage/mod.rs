//! Triage: a batch's rejects by cause, then by value, then by row. This file is its state, and what it reads.

mod commands;
mod detail;
mod fixing;
mod view;

use crate::model::{BatchName, BatchRef, Gate, RowState, Standing, State};
use crate::ops::BatchLine;
use crate::tui::jobs::{Query, Round, Workers};
use crate::tui::paint::{Cursor, Move};
use crate::value::Code;
use crate::views::{Entry, Filter, Listing, Order, Pick, Scope, Values, Workbench};
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

const CAUSES: usize = 0;
const VALUES: usize = 1;
const ROWS: usize = 2;
/// Rows are read three screens at a time, and a screen counts as at least this many.
const LEAST_PAGE: usize = 24;
/// In a batch of more rows than this, values are grouped only once the cursor has lingered on their cause.
const MANY_ROWS: u64 = 200_000;
const LINGER: std::time::Duration = std::time::Duration::from_millis(200);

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
    staged_values: Query<(u64, Scope), HashMap<String, u64>>,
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
    pub fn queries(&mut self) -> [&mut dyn Round; 6] {
        [
            &mut self.bench,
            &mut self.listing,
            &mut self.page,
            &mut self.values,
            &mut self.staged_values,
            &mut self.rivals,
        ]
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
        self.listing.fresh().map_or(0, |head| head.0.count())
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
            filter if self.all_marked.is_some() || focus == VALUES => Some((Pick::Listing(filter), self.len())),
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
            self.topic = topic;
            self.value = None;
            self.anchor = None;
            self.is_seeking = true;
        }
    }

    /// The first topic that still needs something, from the cursor on.
    fn next_topic(&self, bench: &Workbench) -> Option<Topic> {
        let later = self.topics.iter().skip(self.cursors[CAUSES].at);
        let earlier = self.topics.iter();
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

    fn sync_rows(&mut self, workers: &Workers, bench: &Arc<Workbench>, filter: Filter) {
        let shared = bench.clone();
        let anchor = self.anchor;
        let scope = filter.scope;
        self.all_marked.take_if(|marked| Filter { order: filter.order, ..marked.clone() } != filter);
        self.listing.want(workers, (bench.base.name(), filter.clone()), move |desk| {
            let listing = desk.listing(&shared, &filter)?;
            let at = anchor.map_or(Ok(0), |row| listing.position(&shared, row))?;
            Ok((listing, at))
        });

        let Some(head) = self.listing.fresh().cloned() else { return };
        if std::mem::replace(&mut self.placed_in, self.listing.serial) != self.listing.serial {
            self.cursors[ROWS].go(Move::To(head.1), head.0.count());
        }

        self.want_page(workers, bench, &head);
        if self.is_seeking && !self.page.is_pending() {
            let at = self.cursors[ROWS].at;
            let open = self.open_from(at).or_else(|| self.open_from(self.page.last()?.0.2.start));
            self.cursors[ROWS].at = open.unwrap_or(at);
            self.is_seeking = false;
            self.want_page(workers, bench, &head);
        }

        self.anchor = self.entry().map(|entry| entry.now.row).or(self.anchor);
        if let Some(row) = self.entry().filter(|entry| is_conflict(entry)).map(|entry| entry.now.row) {
            let bench = bench.clone();
            self.rivals.want(workers, (self.bench.serial, row), move |desk| desk.rivals(&bench, row));
        }

        // Grouping reads every block, so the rows come first.
        if self.has_values() && self.page.last().is_some() {
            let shared = bench.clone();
            let is_long = bench.base.status.rows.all() > MANY_ROWS;
            self.values.want(workers, (bench.base.name(), scope), move |desk| {
                if is_long {
                    std::thread::sleep(LINGER);
                }
                desk.values(&shared, scope)
            });
            let shared = bench.clone();
            self.staged_values
                .want(workers, (self.bench.serial, scope), move |desk| desk.staged_values(&shared, scope));
        }
    }

    /// The first open reject from a position on, as far as the rows have been read.
    fn open_from(&self, from: usize) -> Option<usize> {
        let scope = self.scope().filter(|scope| scope.is_rejects())?;
        let mut read = (from..).map_while(|at| Some((at, self.entry_at(at)?)));
        read.find(|(_, entry)| entry.proposal.is_none() && entry.open_finding(scope).is_some()).map(|(at, _)| at)
    }

    fn want_page(&mut self, workers: &Workers, bench: &Arc<Workbench>, head: &Arc<(Listing, usize)>) {
        let cursor = &self.cursors[ROWS];
        let bench = bench.clone();
        let head = head.clone();
        let step = cursor.height().max(LEAST_PAGE).next_multiple_of(LEAST_PAGE);
        let start = (cursor.at / step).saturating_sub(1) * step;
        let range = start..start + 3 * step;
        self.page.want(workers, (self.bench.serial, self.listing.serial, range.clone()), move |_| {
            bench.page(&head.0, range)
        });
    }

    /// The raw values of the selected cause, once they are counted.
    fn values(&self) -> Option<&Values> {
        let ((batch, scope), values) = self.values.last()?;
        (Some(*scope) == self.scope() && *batch == self.bench.last()?.1.base.name()).then_some(values)
    }

    /// How many of the cause's rows with a raw value the draft deals with.
    fn staged_with(&self, value: &str) -> u64 {
        let last = self.staged_values.last().filter(|((_, scope), _)| Some(*scope) == self.scope());
        last.and_then(|(_, staged)| staged.get(value).copied()).unwrap_or(0)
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
                self.value = chosen.map(|(value, _)| value.clone());
                self.anchor = None;
                self.is_seeking = true;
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
