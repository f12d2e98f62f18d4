//! Batches: every batch and missing day, and how a dataset's deliveries have been going.

use super::Screen;
use crate::model::{BatchName, Counts, State};
use crate::ops::BatchLine;
use crate::support::{count, list, plural};
use crate::tui::app::App;
use crate::tui::commands::{Unavailable, unless};
use crate::tui::jobs::Query;
use crate::tui::keys::Command;
use crate::tui::paint::{Canvas, Column, Cursor, age, key_hint, labelled, sparkline, state_badge};
use crate::value::Amount;
use crate::views::Overview;
use jiff::civil::Date;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

const TREND_BATCHES: usize = 30;

#[derive(Clone, PartialEq, Eq)]
enum Item {
    /// A position in the overview.
    Batch(usize),
    /// A run of due days with no batch: its dataset, its first day and how many they are.
    Missing(String, Date, usize),
}

#[derive(Default)]
pub struct Batches {
    pub search: String,
    pub arrivals: Query<Vec<BatchName>, Vec<Counts>>,
    items: Vec<Item>,
    /// The overview's serial and the search that the items were made for.
    made_for: (u64, String),
    cursor: Cursor,
    /// The missing days that the cursor is on, if it is on no batch.
    hole: Option<Item>,
}

fn items(overview: &Overview, search: &str) -> Vec<Item> {
    let search = search.to_lowercase();
    let mut items = Vec::new();
    let fits = |text: String| search.split_whitespace().all(|word| text.to_lowercase().contains(word));
    for (at, line) in overview.batches.iter().enumerate() {
        items.extend(fits(format!("{} {}", line.batch, line.state)).then_some(Item::Batch(at)));
        let dataset = line.batch.dataset();
        let earlier = overview.batches.get(at + 1).filter(|it| it.batch.dataset() == dataset);
        if let Some(missing) = overview.missing.get(dataset).filter(|missing| !missing.is_empty())
            && let Some((from, to)) = earlier.and_then(|it| it.batch.date()).zip(line.batch.date())
            && let Some(run @ [first, ..]) =
                missing.get(missing.partition_point(|&day| day <= from)..missing.partition_point(|&day| day < to))
            && fits(format!("{dataset}/{first} missing"))
        {
            items.push(Item::Missing(dataset.into(), *first, run.len()));
        }
    }
    items
}

fn needs_work(line: &BatchLine) -> bool {
    matches!(line.state, State::Held | State::Ready) || line.open_proposals > 0
}

/// What stands between a batch and its release.
fn to_do(line: &BatchLine) -> Line<'static> {
    let gates = (!line.failed_gates.is_empty()).then(|| format!("gate {}", list(&line.failed_gates)));
    match line.state {
        _ if line.open_proposals > 0 => {
            spans![format!("{} waiting", plural(line.open_proposals, "proposal")).magenta()]
        }
        State::Held if line.rows.quarantined > 0 => spans!["triage"],
        State::Held => spans![gates.unwrap_or_default().red()],
        State::Ready => spans!["publish"],
        State::Published | State::Retracted => Line::default(),
    }
}

impl App {
    fn item_line<'a>(&self, overview: &'a Overview, at: usize) -> Option<&'a BatchLine> {
        if let Item::Batch(at) = self.batches.items.get(at)? { overview.batches.get(*at) } else { None }
    }

    fn is_on_batch(&self) -> bool {
        matches!(self.batches.items.get(self.batches.cursor.at), Some(Item::Batch(_)))
    }

    /// The current batch, and those before it in its dataset, oldest first.
    fn trend(&self, overview: &Overview) -> Vec<BatchName> {
        let names =
            overview.batches.iter().map(|line| &line.batch).skip_while(|&name| Some(name) != self.batch.as_ref());
        let own = names.take_while(|name| self.batch.as_ref().is_some_and(|it| it.dataset() == name.dataset()));
        own.take(TREND_BATCHES).cloned().collect::<Vec<_>>().into_iter().rev().collect()
    }

    pub(super) fn sync_batches(&mut self, overview: &Overview) {
        let key = (self.overview.serial, self.batches.search.clone());
        if self.batches.made_for != key {
            self.batches.items = items(overview, &key.1);
            self.batches.made_for = key;
        }
        let first = |test: &dyn Fn(&BatchLine) -> bool| {
            (0..self.batches.items.len()).find(|&at| self.item_line(overview, at).is_some_and(test))
        };
        let hole = self.batches.items.iter().position(|item| Some(item) == self.batches.hole.as_ref());
        let at =
            hole.or_else(|| first(&|line| Some(&line.batch) == self.batch.as_ref())).or_else(|| first(&needs_work));
        self.select_item(overview, at.unwrap_or(0));
        let names = self.trend(overview);
        self.batches.arrivals.want(&self.workers, names.clone(), move |desk| desk.arrivals(&names));
    }

    fn select_item(&mut self, overview: &Overview, at: usize) {
        let name = self.item_line(overview, at).map(|line| line.batch.clone());
        self.batches.hole = self.batches.items.get(at).filter(|_| name.is_none()).cloned();
        self.batches.cursor.at = at;
        self.batch = name.or(self.batch.take());
    }

    fn next_to_do(&self) -> Option<usize> {
        let overview = self.overview()?;
        let at = self.batches.cursor.at;
        (at + 1..self.batches.items.len()).chain(0..at).find(|&at| self.item_line(overview, at).is_some_and(needs_work))
    }

    pub(super) fn why_not_in_batches(&self, command: Command) -> Unavailable {
        match command {
            Command::Open => unless(self.is_on_batch(), "no batch is selected"),
            Command::Next => unless(self.next_to_do().is_some(), "no other batch needs anything"),
            _ => None,
        }
    }

    pub(super) fn run_in_batches(&mut self, command: Command) {
        let Some(overview) = self.overview().cloned() else { return };
        match command {
            Command::Move(step) => {
                self.batches.cursor.go(step, self.batches.items.len());
                self.select_item(&overview, self.batches.cursor.at);
            }
            Command::Next => self.select_item(&overview, self.next_to_do().unwrap_or(0)),
            Command::Open => {
                self.triage.pin = None;
                self.show(self.line().map_or(Screen::Batches, destination));
            }
            _ => {}
        }
    }

    pub(super) fn next_step_in_batches(&self) -> Option<String> {
        if self.batches.hole.is_some() {
            return Some("The calendar expects a batch here, and none was imported.".into());
        }
        let line = self.line().filter(|_| self.is_on_batch())?;
        Some(match (destination(line), line.state) {
            (Screen::Approvals, _) => "`Enter` shows the proposal that waits for a reviewer.".into(),
            (Screen::Release, _) => "Nothing holds this batch. `Enter` shows its release checklist.".into(),
            (_, State::Held) if line.rows.quarantined > 0 => {
                format!("`Enter` shows its {} by cause.", plural(line.rows.quarantined, "reject"))
            }
            (_, State::Held) => "`Enter` shows what holds it.".into(),
            _ => "`Enter` shows its rows, and `5` its history.".into(),
        })
    }

    pub(super) fn draw_batches(&self, canvas: &mut Canvas<'_>, area: Rect, overview: &Overview) {
        let [top, bottom] = Layout::vertical([Constraint::Fill(1), Constraint::Length(5)]).areas(area);
        let search = &self.batches.search;
        let now = (self.workers.desk.clock)();
        let held = overview.batches.iter().filter(|line| line.state == State::Held).count() as u64;
        let filter = if search.is_empty() { String::new() } else { format!(" · with \"{search}\"") };
        let title = format!("{} · {} held{filter}", plural(overview.batches.len() as u64, "batch"), count(held));
        let inner = canvas.pane(top, Some(0), title.into());

        if self.batches.items.is_empty() {
            let empty = "The store is empty. Batches appear here after `lazaret import FILE --contract C`.";
            canvas.text(
                inner,
                &[key_hint(if search.is_empty() { empty } else { "No batch matches. `Esc` clears the filter." })],
            );
            return;
        }

        let columns = [
            Column::text("batch", 0).at_least(22),
            Column::text("state", 1).at_least(11),
            Column::number("rows", 5).at_least(5),
            Column::number("rejects", 2),
            Column::text("to do", 3).at_least(18),
            Column::number("total", 6),
            Column::number("rev", 7),
            Column::number("release", 8),
            Column::number("age", 4),
        ];

        let cells = |at: usize| match (&self.batches.items[at], self.item_line(overview, at)) {
            (Item::Missing(dataset, first, days), _) => {
                let run =
                    if *days > 1 { format!("{} from here on", plural(*days as u64, "day")) } else { String::new() };
                vec![
                    spans![format!("{dataset}/{first}").dim()],
                    spans!["○ missing".red()],
                    "".into(),
                    "".into(),
                    run.into(),
                ]
            }
            (_, None) => Vec::new(),
            (_, Some(line)) => vec![
                spans![format!("{}/", line.batch.dataset()).dim(), line.batch.name().to_owned()],
                state_badge(line.state).into(),
                count(line.rows.all()).into(),
                spans![Some(line.rows.quarantined).filter(|&rows| rows > 0).map(count).unwrap_or_default().red()],
                to_do(line),
                match line.totals.first() {
                    Some(_) if line.state == State::Held => spans!["not final".dim()],
                    Some(total) => spans![if line.totals.len() > 1 { "first: " } else { "" }.dim(), total.money()],
                    None => Line::default(),
                },
                spans![format!("@{}", line.revision).dim()],
                spans![line.last_release.map(|number| format!("v{number}")).unwrap_or_default().dim()],
                spans![age(line.changed_at, now).dim()],
            ],
        };
        canvas.table(inner, (&self.batches.cursor, self.batches.items.len()), &columns, cells);
        self.draw_trend(canvas, bottom, overview);
    }

    fn draw_trend(&self, canvas: &mut Canvas<'_>, area: Rect, overview: &Overview) {
        let Some((names, arrivals)) = self.batches.arrivals.last() else { return };
        let Some((name, last)) = names.last().zip(arrivals.last()) else { return };
        let title = format!(
            "{} · {} up to {}, as first delivered",
            name.dataset(),
            plural(names.len() as u64, "batch"),
            name.name()
        );

        let per_10_000 = |rows: &Counts| (rows.quarantined * 10_000).div_ceil(rows.all().max(1));
        let [volumes, rates] = [&Counts::all as &dyn Fn(&Counts) -> u64, &per_10_000]
            .map(|figure| sparkline(&arrivals.iter().map(figure).collect::<Vec<_>>()));
        let missing = overview.missing.get(name.dataset()).map_or(&[][..], Vec::as_slice);
        let lines = [
            labelled("rows", spans![volumes.cyan(), "  ", count(last.all())]),
            labelled("rejected", spans![rates.red(), format!("  {}%", Amount::new(per_10_000(last).into(), 2))]),
            labelled(
                "missing",
                if missing.is_empty() { spans!["no day"] } else { spans![list(missing.iter().rev()).red()] },
            ),
        ];
        let inner = canvas.pane(area, None, title.into());
        inner.rows().zip(&lines).for_each(|(row, line)| canvas.line(row, line));
    }
}

fn destination(line: &BatchLine) -> Screen {
    if line.open_proposals > 0 { Screen::Approvals } else { Screen::for_state(line.state) }
}
