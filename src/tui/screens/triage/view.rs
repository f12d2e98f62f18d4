//! Drawing Triage's lists.

use super::detail::{draw_gate, offer_word};
use super::{CAUSES, ROWS, Topic, VALUES, drafted_gate, open_rows};
use crate::model::{Impact, RowState, Standing, State, signed_money};
use crate::support::{clip, count, plural};
use crate::tui::app::App;
use crate::tui::paint::{Canvas, Column, gap, key_hint, refusal, width, wrap};
use crate::tui::screens::absence;
use crate::value::Code;
use crate::views::{Entry, Filter, Group, Order, Scope, Workbench};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

/// No screen has room for more columns than this, so no more are measured.
const MAX_COLUMNS: usize = 40;

fn fault(code: Code) -> &'static str {
    match code {
        Code::Type => "unreadable",
        Code::Scale => "too precise",
        Code::Unit => "wrong unit",
        Code::Range => "out of range",
        Code::Pattern => "wrong form",
        Code::NotAllowed => "not allowed",
        Code::Identifier => "invalid",
        Code::Rule => "broken",
        Code::KeyConflict => "conflict",
        other => other.name(),
    }
}

fn group(bench: &Workbench, scope: Scope) -> Option<&Group> {
    bench.groups.iter().find(|group| scope == Scope::Cause(group.standing, group.cause))
}

/// A scope's name, and how many rows it has.
fn named(bench: &Workbench, scope: Scope) -> (Line<'static>, u64) {
    let rows = bench.base.status.rows;
    match (group(bench, scope), scope) {
        (Some(it), _) => {
            let what = if it.standing == Standing::Open { fault(it.cause.code) } else { it.standing.label() };
            (spans![it.subject.clone().bold(), " ", what], it.rows)
        }
        (None, Scope::State(RowState::Quarantined)) => ("all rejects".into(), rows.quarantined),
        (None, Scope::State(state)) => (state.to_string().into(), rows.of(state)),
        (None, _) => ("raw lines".into(), rows.all()),
    }
}

fn topic_cells(bench: &Workbench, topic: &Topic) -> Vec<Line<'static>> {
    match topic {
        Topic::Gate(name) => {
            let Some(gate) = drafted_gate(bench, name) else { return Vec::new() };
            let mark = if gate.blocks() { "gate".red() } else { "✓".green() };
            let is_total = gate.is_control() && gate.column.is_some();
            let has_others = bench.drafted().gates.iter().filter(|it| it.gate == gate.gate).count() > 1;
            let unit = gate
                .unit
                .as_ref()
                .or(gate.column.as_ref())
                .filter(|_| has_others)
                .map(|it| format!("{it} "))
                .unwrap_or_default();
            vec![mark.into(), if is_total { format!("{unit}control total").into() } else { gate.gate.clone().into() }]
        }
        Topic::Rows(scope) => match (named(bench, *scope), open_rows(bench, *scope), scope) {
            ((name, _), 0, Scope::Cause(Standing::Open, _)) => vec![spans!["✓".green()], name],
            ((name, _), open, Scope::Cause(Standing::Open, _)) => vec![spans![count(open).red().bold()], name],
            ((name, rows), _, Scope::Cause(..)) => vec![spans![count(rows).magenta()], name],
            ((name, rows), ..) => vec![spans![count(rows).dim()], name.dim()],
        },
    }
}

/// The totals as the draft leaves them, and how far they are from the source's.
fn money_line(bench: &Workbench, room: usize) -> Line<'static> {
    let status = bench.drafted();
    let mut parts = Vec::new();
    let kind = match status.state {
        _ if bench.effect.is_some() => "with draft ",
        State::Held => "subtotal ",
        _ => "total ",
    };

    for it in Impact::between(&bench.base.status.totals, &status.totals) {
        let mut part = spans![kind.dim(), crate::model::money(it.unit.as_deref(), it.after).bold()];
        part.extend(
            (status.totals.iter().any(|other| other.column != it.column)).then(|| format!(" {}", it.column).dim()),
        );
        parts.push((parts.len() * 2, part));
        parts.extend(
            (!it.change.is_zero()).then(|| (parts.len() * 2 + 1, spans![signed_money(None, it.change).cyan()])),
        );
    }

    parts.extend(
        status
            .gates
            .iter()
            .filter(|gate| gate.is_control())
            .map(|gate| (usize::from(gate.passed) + 1, spans!["control ".dim(), gap(gate)])),
    );

    while parts.len() > 1 && parts.iter().map(|(_, part)| width(part) + 3).sum::<usize>() > room + 3 {
        let least_needed = parts.iter().enumerate().max_by_key(|(_, (rank, _))| *rank).map_or(0, |(at, _)| at);
        parts.remove(least_needed);
    }

    parts
        .into_iter()
        .enumerate()
        .flat_map(|(at, (_, part))| (at > 0).then(|| " · ".dim()).into_iter().chain(part))
        .collect()
}

/// What the steward must hear before going on.
fn banner(bench: &Workbench) -> Option<Line<'static>> {
    let stale = bench.trouble.as_ref().map(|error| refusal(format!("Your draft no longer applies: {}", error.message)));
    stale.or_else(|| {
        let proposal = bench.declined.as_ref().filter(|_| bench.steps.is_empty())?;
        let answer = proposal.answer.as_ref()?;
        let mut line = refusal(format!("{} declined proposal {}: ", answer.by, proposal.number));
        line.push_span(answer.reason.clone().unwrap_or_default().bold());
        line.extend(key_hint("  `b` brings it back to rework."));
        Some(line)
    })
}

/// What has been or could be done about a row.
fn remedy(entry: &Entry, scope: Scope) -> Line<'static> {
    let offers = entry.offers_in(scope);

    match (entry.proposal, entry.open_finding(scope), &entry.stored) {
        (Some(number), ..) => spans![format!("proposed #{number}").magenta()],
        (_, Some(finding), _) if offers.is_empty() && scope.cause().is_none() => spans![fault(finding.code).red()],
        (_, Some(_), _) => {
            let words: Vec<String> = offers.iter().map(|it| offer_word(it)).collect();
            spans![words.join(" or ").cyan()]
        }
        (_, None, Some(stored)) => {
            let cell = entry.staged_cells().into_iter().next().filter(|_| stored.replacement == entry.now.replacement);
            spans![format!("→ {}", cell.map_or_else(|| entry.now.state.to_string(), |cell| cell.after)).green()]
        }
        (_, None, None) => {
            spans![entry.now.proposals.last().map(|it| format!("fixed by #{it}")).unwrap_or_default().dim()]
        }
    }
}

impl App {
    pub(in crate::tui) fn draw_triage(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let Some(bench) = self.bench() else { return canvas.text(area, &[absence(self.triage.bench.error())]) };
        let triage = &self.triage;
        let room = usize::from(area.width) - 2;
        let mut head = vec![money_line(bench, room)];
        head.retain(|line| !line.spans.is_empty());
        head.extend(banner(bench).iter().flat_map(|line| wrap(line, room, 2)));

        let [top, body] = Layout::vertical([Constraint::Length(head.len() as u16), Constraint::Fill(1)]).areas(area);
        canvas.text(Rect { x: top.x + 1, width: top.width - 2, ..top }, &head);
        let [left, right] =
            Layout::horizontal([Constraint::Length((area.width / 4).clamp(27, 40)), Constraint::Fill(1)]).areas(body);
        let rows = if triage.has_values() {
            (triage.topics.len() + 2).min(usize::from(left.height) - 5) as u16
        } else {
            left.height
        };
        let [causes, values] = Layout::vertical([Constraint::Length(rows), Constraint::Fill(1)]).areas(left);
        let inner = canvas.pane(causes, Some(CAUSES), "Causes".into());
        let columns = [Column::number("", 0).at_least(4), Column::text("", 0)];
        canvas.table(inner, (&triage.cursors[CAUSES], triage.topics.len()), &columns, |at| {
            topic_cells(bench, &triage.topics[at])
        });

        if triage.has_values() {
            self.draw_values(canvas, values, &columns);
        }
        match (&triage.topic, triage.filter()) {
            (Some(Topic::Gate(name)), _) => draw_gate(canvas, right, bench, name),
            (_, Some(filter)) => {
                let details = (right.height * 2 / 5).clamp(9, 14);
                let [rows, detail] = Layout::vertical([Constraint::Fill(1), Constraint::Length(details)]).areas(right);
                self.draw_rows(canvas, rows, bench, &filter);
                self.draw_detail(canvas, detail, bench, filter.scope);
            }
            _ => {}
        }
    }

    fn draw_values(&self, canvas: &mut Canvas<'_>, area: Rect, columns: &[Column]) {
        let is_cut = self.triage.values().is_some_and(|values| values.is_cut);
        let inner = canvas.pane(area, Some(VALUES), if is_cut { "Values · the first" } else { "Values" }.into());
        let Some(values) = self.triage.values() else {
            return canvas.text(inner, &[absence(self.triage.values.error())]);
        };
        let cells = |at: usize| match at.checked_sub(1).and_then(|at| values.counts.get(at)) {
            Some((value, rows)) => {
                let open = rows.saturating_sub(self.triage.staged_with(value));
                let name = if value.is_empty() { "(empty)".italic() } else { value.clone().into() };
                vec![spans![if open == 0 { "✓".green() } else { count(open).into() }], name.into()]
            }
            None => vec![Line::default(), spans!["any value".dim()]],
        };
        canvas.table(inner, (&self.triage.cursors[VALUES], values.counts.len() + 1), columns, cells);
    }

    fn rows_title(&self, bench: &Workbench, filter: &Filter) -> Line<'static> {
        let (mut title, _) = named(bench, filter.scope);
        let search = match filter.search.trim() {
            "" => None,
            text if filter.is_condition(bench.contract()) => Some(format!("where {text}")),
            text => Some(format!("with \"{text}\"")),
        };
        let order = match filter.order {
            Order::Line => None,
            Order::Money => Some("by money".to_owned()),
            Order::Value => Some("by value".into()),
        };
        title.extend(
            self.triage.listing.fresh().map(|_| format!(" · {}", plural(self.triage.len() as u64, "row")).into()),
        );

        let narrowed = [filter.value.as_ref().map(|value| format!("\"{value}\"")), search, order];
        title.extend(narrowed.into_iter().flatten().flat_map(|text| [" · ".into(), text.cyan()]));
        title
    }

    fn draw_rows(&self, canvas: &mut Canvas<'_>, area: Rect, bench: &Workbench, filter: &Filter) {
        let triage = &self.triage;
        let contract = bench.contract();
        let scope = filter.scope;
        let inner = canvas.pane(area, Some(ROWS), self.rows_title(bench, filter));
        if triage.len() == 0 || triage.page.error().is_some() {
            let is_empty = triage.listing.fresh().is_some() && triage.len() == 0;
            let none = key_hint(if filter.search.is_empty() {
                "No rows."
            } else {
                "No row matches. `Esc` clears the filter."
            });
            return canvas
                .text(inner, &[if is_empty { none } else { absence(triage.listing.error().or(triage.page.error())) }]);
        }

        let cause = scope.cause();
        let culprits = cause.map_or(Vec::new(), |cause| match (cause.column(), cause.rule) {
            (Some(column), _) => vec![column],
            (_, Some(rule)) => contract.rules[usize::from(rule)].reads.clone(),
            _ => contract.key.clone(),
        });
        let is_raw = scope == Scope::Raw || cause.is_some_and(|it| matches!(it.code, Code::Malformed | Code::Encoding));
        let in_view = triage.first_column..triage.first_column + MAX_COLUMNS;
        let shown: Vec<usize> =
            (0..contract.visible).filter(|at| !is_raw && (in_view.contains(at) || culprits.contains(at))).collect();
        let has_stake = filter.order == Order::Money;
        let mut columns = vec![Column::text("", 0).at_least(1), Column::number("line", 0).at_least(5)];
        columns.extend(shown.iter().map(|&at| {
            let field = &contract.fields[at];
            let rank = if culprits.contains(&at) { 1 } else { 4 + at };
            if field.kind.is_number() { Column::number(&field.name, rank) } else { Column::text(&field.name, rank) }
        }));

        columns.extend(is_raw.then(|| Column::text("as delivered", 3)));
        columns.extend(has_stake.then(|| Column::number("at stake", 2)));
        let has_offers = triage.page.last().is_some_and(|(_, entries)| entries.iter().any(|it| !it.offers.is_empty()));
        columns.push(Column::text(if has_offers && scope.is_rejects() { "suggestion" } else { "" }, 2));

        let cells = |at: usize| {
            let Some(entry) = triage.entry_at(at) else { return vec![Line::default(), spans!["…".dim()]] };
            let row = entry.before();
            let mut cells =
                vec![self.row_mark(entry, scope).into(), spans![row.line.map_or("new".into(), count).dim()]];
            cells.extend(shown.iter().map(|&at| {
                let text = clip(row.shown(&contract.fields[at].name), 200).into_owned();
                let is_at_fault = entry.open_finding(Scope::Raw).is_some()
                    && entry.now.findings.iter().any(|it| it.cause.column() == Some(at));
                spans![if is_at_fault { text.red() } else { text.into() }]
            }));
            cells.extend(is_raw.then(|| {
                clip(row.raw.as_ref().or(row.replacement.as_ref()).map_or("(pruned)", |it| it), 600).into_owned().into()
            }));
            let worths = entry.worth.iter().chain(entry.offers.iter().filter_map(|offer| offer.worth.as_ref()));
            let stake = worths.max_by_key(|worth| worth.amount.mantissa.unsigned_abs());
            cells.extend(has_stake.then(|| {
                stake.map_or("unknown".into(), |it| crate::model::money(it.unit.as_deref(), it.amount)).into()
            }));
            cells.push(remedy(entry, scope));
            cells
        };

        let hidden = canvas.table(inner, (&triage.cursors[ROWS], triage.len()), &columns, cells);
        if !is_raw && (hidden > 0 || triage.first_column > 0) {
            canvas.line(Rect { y: inner.bottom(), height: 1, ..inner }, &spans![" < > more columns ".dim()]);
        }
    }

    fn row_mark(&self, entry: &Entry, scope: Scope) -> Span<'static> {
        match (entry.proposal, entry.open_finding(scope), entry.now.state) {
            _ if self.triage.is_marked(entry) => "◆".cyan().bold(),
            (Some(_), ..) => "◷".magenta(),
            (_, None, _) if entry.stored.is_some() => "✓".green(),
            (.., RowState::Quarantined) if !scope.is_rejects() => "✗".red(),
            (.., RowState::Excluded | RowState::Dismissed) => "–".dim(),
            _ => " ".into(),
        }
    }
}
