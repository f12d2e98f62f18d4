//! Editing cells or a record. Every key is tried as a real fix, so what is shown is what approval would do.

use super::staging::offer_step;
use crate::model::{Action, RowState};
use crate::support::{Error, ErrorDetail, clip, plural};
use crate::tui::command::Command;
use crate::tui::jobs::Workers;
use crate::tui::loader::{AnyLoader, Loader};
use crate::tui::paint::{Canvas, ListCursor, Move, cell_changes, good, labelled, outcome, refusal, trouble, width};
use crate::tui::popup::type_into;
use crate::tui::request::{Popup, PopupReply, Request};
use crate::views::{DraftView, Entry, Intent, Pick, StepPreview};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use std::sync::Arc;
use tui_input::Input;

const MAX_FIELDS_IN_VIEW: usize = 9;
const VERDICT_ROWS: usize = 7;

/// The rows that an edit can go to.
pub(super) struct EditTarget {
    pub pick: Pick,
    pub name: String,
}

struct EditField {
    name: String,
    /// What it takes.
    kind: &'static str,
    original: String,
    input: Input,
}

impl EditField {
    fn new(name: &str, kind: &'static str, text: &str) -> Self {
        Self { name: name.into(), kind, original: text.into(), input: text.into() }
    }

    fn is_changed(&self) -> bool {
        self.input.value() != self.original
    }
}

pub(super) struct Editor {
    draft: Arc<DraftView>,
    /// The first is chosen.
    targets: Vec<EditTarget>,
    /// What makes a fix of a whole record; `None` for cells.
    of_record: Option<fn(String) -> Action>,
    fields: Vec<EditField>,
    cursor: ListCursor,
    /// Until a key is pressed in a cell, typing replaces its text.
    is_selected: bool,
    /// What the text would do as a step.
    step: Loader<(Pick, Intent), StepPreview>,
}

impl Editor {
    /// Opens it on a row's cells, starting at a column.
    pub fn cells(draft: Arc<DraftView>, targets: Vec<EditTarget>, entry: &Entry, column: usize) -> Request {
        let cells = draft.contract().inputs().zip(entry.cells.iter().flatten());
        let fields: Vec<_> =
            cells.map(|((_, it, _), cell)| EditField::new(&it.name, it.kind.name(), &cell.text)).collect();
        let mut cursor = ListCursor::default();
        cursor.go(Move::To(column), fields.len());

        let step = Loader::default();
        Request::Open(Box::new(Self { draft, targets, of_record: None, fields, cursor, is_selected: true, step }))
    }

    /// Opens it on one record, as the delivery writes them.
    pub fn record(draft: Arc<DraftView>, target: EditTarget, text: &str, action: fn(String) -> Action) -> Request {
        Request::Open(Box::new(Self {
            draft,
            targets: vec![target],
            of_record: Some(action),
            fields: vec![EditField::new("line", "", text)],
            cursor: ListCursor::default(),
            is_selected: false,
            step: Loader::default(),
        }))
    }

    fn pick(&self) -> Option<&Pick> {
        self.targets.first().map(|target| &target.pick)
    }

    /// The changed cells or, while there are none, the one under the cursor.
    fn intent(&self) -> Intent {
        let mut meant: Vec<&EditField> = self.fields.iter().filter(|field| field.is_changed()).collect();
        if meant.is_empty() {
            meant.extend(self.fields.get(self.cursor.at));
        }

        let action = |field: &EditField| match self.of_record {
            Some(action) => action(field.input.value().into()),
            None => Action::Set { column: field.name.clone(), text: field.input.value().into() },
        };
        Intent::Do(meant.into_iter().map(action).collect())
    }

    fn input(&mut self, is_typing: bool) -> Option<&mut Input> {
        let input = &mut self.fields.get_mut(self.cursor.at)?.input;
        if std::mem::take(&mut self.is_selected) && is_typing {
            input.reset();
        }
        Some(input)
    }

    fn verdict(&self) -> Vec<Line<'static>> {
        if self.of_record.is_some() && self.fields.iter().all(|field| field.input.value().is_empty()) {
            return vec![spans!["Type or paste the record as the delivery would write it.".dim()]];
        }
        if let Some(error) = self.step.error() {
            return vec![self.refusal_line(error)];
        }

        // The last verdict stays while the next is on its way, so that typing does not flicker.
        match self.step.last() {
            None => vec![spans!["checking…".dim()]],
            Some((_, step)) if self.step.is_pending() => step_lines(step).into_iter().map(Stylize::dim).collect(),
            Some((_, step)) => step_lines(step),
        }
    }

    /// The title already says which line it is, and a row's number is another figure, so that is left out.
    fn refusal_line(&self, error: &Error) -> Line<'static> {
        match error.detail.as_deref() {
            Some(ErrorDetail::RefusedRow { row, why }) if self.pick() == Some(&Pick::Rows(vec![*row])) => {
                refusal(why.clone())
            }
            _ => trouble(error),
        }
    }

    /// How a record is written, or else what Tab does.
    fn note(&self) -> Option<Line<'static>> {
        let header = self.draft.header();
        if self.of_record.is_some() && !header.is_empty() {
            return Some(spans!["like  ".dim(), header.to_owned().dim()]);
        }
        self.targets.get(1).map(|other| spans!["Tab".cyan().bold(), format!(" changes {} instead", other.name)])
    }

    fn draw_fields(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let widest = |measure: fn(&EditField) -> usize| self.fields.iter().map(measure).max().unwrap_or(0);
        let name_width = widest(|field| width(&clip(&field.name, 24).into()));
        let kind_width = widest(|field| field.kind.len() + usize::from(!field.kind.is_empty()));

        for (at, row) in self.cursor.window(self.fields.len(), area.height.into()).zip(area.rows()) {
            let field = &self.fields[at];
            let label = format!("{:<name_width$}{:>kind_width$}  ", clip(&field.name, 24), field.kind);
            if at == self.cursor.at {
                canvas.field(row, label.cyan().bold(), &field.input, self.is_selected);
            } else {
                let text = field.input.value();
                canvas.line(
                    row,
                    &spans![label.dim(), if field.is_changed() { text.green().bold() } else { text.into() }],
                );
            }
        }
    }
}

fn step_lines(step: &StepPreview) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    if let Some(change) = step.rows.listed().iter().find(|change| change.is_named) {
        lines.push(match step.rows.changes.named {
            1 if change.after == RowState::Accepted => good("the row is accepted".into()),
            1 => refusal("the row is still a reject, for another cause".into()),
            rows => good(format!("it changes {}, such as this one", plural(rows, "row"))),
        });
        lines.push(labelled("reads as", cell_changes(&change.cells)));
    }
    lines.extend(outcome(&step.status));
    lines
}

impl Popup for Editor {
    fn keys(&self) -> String {
        let cells = if self.fields.len() > 1 { "`↑↓` other cells  " } else { "" };
        let other = if self.targets.len() > 1 { "`Tab` one row or all alike  " } else { "" };
        format!("`Enter` stage  {cells}{other}`Esc` cancel")
    }

    fn press(&mut self, key: KeyEvent, _command: Option<Command>) -> PopupReply {
        match key.code {
            KeyCode::Enter => {
                if let Some((step, pick)) = self.step.fresh().zip(self.pick()) {
                    return PopupReply::Close(offer_step(self.draft.clone(), pick, step.clone()));
                }
            }
            KeyCode::Tab if self.targets.len() > 1 => self.targets.rotate_left(1),
            KeyCode::Up | KeyCode::Down | KeyCode::Tab | KeyCode::BackTab => {
                let step = if matches!(key.code, KeyCode::Up | KeyCode::BackTab) { -1 } else { 1 };
                self.cursor.go(Move::By(step), self.fields.len());
                self.is_selected = self.of_record.is_none();
            }
            code => {
                let is_typing = matches!(code, KeyCode::Char(_)) && !key.modifiers.contains(KeyModifiers::CONTROL);
                if let Some(input) = self.input(is_typing) {
                    type_into(input, key);
                }
            }
        }
        PopupReply::Stay(Request::Nothing)
    }

    fn paste_target(&mut self) -> Option<&mut Input> {
        self.input(true)
    }

    fn draw(&self, canvas: &mut Canvas<'_>, over: Rect) {
        let name = self.targets.first().map(|target| target.name.as_str()).unwrap_or_default();
        let title = if self.of_record.is_some() { name.into() } else { format!("Edit {name}") };
        let note = self.note();

        let heights = [self.fields.len().min(MAX_FIELDS_IN_VIEW), usize::from(note.is_some()), 1, VERDICT_ROWS];
        let inner = canvas.popup(over, heights.iter().sum(), title.into());
        let [form, hint, rule, verdict] =
            Layout::vertical(heights.map(|rows| Constraint::Length(rows as u16))).areas(inner);

        self.draw_fields(canvas, form);
        canvas.line(hint, &note.unwrap_or_default());
        canvas.divider(rule);
        canvas.text(verdict, &self.verdict());
    }

    fn loader(&mut self) -> Option<&mut dyn AnyLoader> {
        Some(&mut self.step)
    }

    fn load(&mut self, workers: &Workers) {
        let Some(pick) = self.pick().cloned() else { return };
        let draft = self.draft.clone();
        let intent = self.intent();
        self.step.want(workers, (pick.clone(), intent.clone()), move |desk| draft.try_step(desk, &pick, &intent));
    }

    fn is_loading(&self) -> bool {
        self.step.is_pending()
    }
}
