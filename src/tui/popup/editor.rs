//! Editing cells or a record. Every key is tried as a real fix, so what is shown is what approval would do.

use super::{Popup, type_into};
use crate::model::{Action, RowState};
use crate::revision::CellText;
use crate::support::{clip, plural};
use crate::tui::app::App;
use crate::tui::jobs::Query;
use crate::tui::paint::{Canvas, Cursor, Move, cell_changes, labelled, outcome, refusal, trouble, width};
use crate::views::{Entry, Intent, Pick, Trial, Workbench};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use std::sync::Arc;
use tui_input::Input;

const MAX_FIELDS_IN_VIEW: usize = 9;
const VERDICT_ROWS: usize = 7;

/// The editor's text as a fix, by the editor's serial.
pub type Trials = Query<(u64, Pick, Intent), Trial>;

struct Field {
    name: String,
    /// What it takes.
    kind: String,
    original: String,
    input: Input,
}

pub struct Editor {
    bench: Arc<Workbench>,
    /// Tells this editor's trials from an earlier one's.
    serial: u64,
    /// The rows that it can go to, each with its name; the first is chosen.
    picks: Vec<(Pick, String)>,
    /// What makes a fix of a whole record; `None` for cells.
    of_record: Option<fn(String) -> Action>,
    fields: Vec<Field>,
    cursor: Cursor,
    /// Until a key is pressed in a cell, typing replaces its text.
    is_selected: bool,
}

impl Editor {
    /// Edits a row's cells, starting at a column.
    pub fn cells(bench: Arc<Workbench>, picks: Vec<(Pick, String)>, entry: &Entry, column: usize) -> Self {
        let field = |((_, field, _), cell): ((_, &crate::contract::Field, _), &CellText)| Field {
            name: field.name.clone(),
            kind: field.kind.name().into(),
            original: cell.text.clone(),
            input: cell.text.clone().into(),
        };
        let fields: Vec<Field> = bench.contract().inputs().zip(entry.cells.iter().flatten()).map(field).collect();
        let mut cursor = Cursor::default();
        cursor.go(Move::To(column), fields.len());
        Self { bench, serial: 0, picks, of_record: None, fields, cursor, is_selected: true }
    }

    /// Edits one record, as the delivery writes them.
    pub fn record(bench: Arc<Workbench>, pick: (Pick, String), text: &str, action: fn(String) -> Action) -> Self {
        let fields =
            vec![Field { name: "line".into(), kind: String::new(), original: text.into(), input: text.into() }];
        let picks = vec![pick];
        let cursor = Cursor::default();
        Self { bench, serial: 0, picks, of_record: Some(action), fields, cursor, is_selected: false }
    }

    /// The changed cells or, while there are none, the one under the cursor.
    fn intent(&self) -> Intent {
        let is_changed = |field: &Field| field.input.value() != field.original;
        let is_untouched = !self.fields.iter().any(is_changed);
        let action = |field: &Field| match (self.of_record, field.input.value().to_owned()) {
            (Some(action), record) => action(record),
            (None, text) => Action::Set { column: field.name.clone(), text },
        };
        let fields = self.fields.iter().enumerate();
        let meant = fields.filter(|(at, field)| is_changed(field) || (is_untouched && *at == self.cursor.at));
        Intent::Do(meant.map(|(_, field)| action(field)).collect())
    }

    pub(super) fn input(&mut self, is_typing: bool) -> Option<&mut Input> {
        let input = &mut self.fields.get_mut(self.cursor.at)?.input;
        if std::mem::take(&mut self.is_selected) && is_typing {
            input.reset();
        }
        Some(input)
    }

    pub(super) fn keys(&self) -> String {
        let cells = if self.fields.len() > 1 { "`↑↓` other cells  " } else { "" };
        let other = if self.picks.len() > 1 { "`Tab` one row or all alike  " } else { "" };
        format!("`Enter` stage  {cells}{other}`Esc` cancel")
    }

    fn verdict(&self, trials: &Trials) -> Vec<Line<'static>> {
        // The last verdict stays while the next is on its way, so that typing does not flicker.
        let last = trials.last().filter(|((serial, ..), _)| *serial == self.serial).map(|(_, trial)| trial);
        let is_blank = self.of_record.is_some() && self.fields.iter().all(|field| field.input.value().is_empty());
        let trial = match (trials.error(), last) {
            _ if is_blank => return vec![spans!["Type or paste the record as the delivery would write it.".dim()]],
            (Some(error), _) => {
                // The title already says which line it is, and a row's number is another figure.
                let own =
                    error.message.strip_prefix("row ").and_then(|rest| rest.split_once(": ")).filter(|(row, _)| {
                        row.parse()
                            .is_ok_and(|row| self.picks.first().is_some_and(|(pick, _)| *pick == Pick::Rows(vec![row])))
                    });
                return vec![own.map_or_else(|| trouble(error), |(_, why)| refusal(why.into()))];
            }
            (None, None) => return vec![spans!["checking…".dim()]],
            (None, Some(trial)) => trial,
        };

        let changes = &trial.after.effect.changes;
        let mut lines = Vec::new();
        if let Some(change) = changes.largest.iter().find(|change| change.is_named) {
            let state = match changes.named {
                1 if change.after == RowState::Accepted => {
                    spans!["✓ ".green().bold(), "the row is accepted"]
                }
                1 => refusal("the row is still a reject, for another cause".into()),
                rows => spans!["✓ ".green().bold(), format!("it changes {}, such as this one", plural(rows, "row"))],
            };
            lines.extend([state, labelled("reads as", cell_changes(&change.cells))]);
        }
        lines.extend(outcome(&trial.before, &trial.after.status));
        if trials.is_pending() { lines.into_iter().map(Stylize::dim).collect() } else { lines }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas<'_>, over: Rect, trials: &Trials) {
        let header = Some(self.bench.header()).filter(|header| self.of_record.is_some() && !header.is_empty());
        let note = header.map(|header| spans!["like  ".dim(), header.to_owned().dim()]).or_else(|| {
            self.picks.get(1).map(|(_, other)| spans!["Tab".cyan().bold(), format!(" changes {other} instead")])
        });
        let notes = usize::from(note.is_some());
        let fields = self.fields.len().min(MAX_FIELDS_IN_VIEW);
        let title = self.picks.first().map(|(_, name)| name.as_str()).unwrap_or_default();
        let title = if self.of_record.is_some() { title.into() } else { format!("Edit {title}") };
        let inner = canvas.popup(over, notes + fields + 1 + VERDICT_ROWS, title.into());
        let [form, hint, rule, verdict] =
            Layout::vertical([fields, notes, 1, VERDICT_ROWS].map(|rows| Constraint::Length(rows as u16))).areas(inner);
        let window = self.cursor.window(self.fields.len(), form.height.into());
        let names = self.fields.iter().map(|field| width(&clip(&field.name, 24).into())).max().unwrap_or(0);
        let kinds =
            self.fields.iter().map(|field| field.kind.len() + usize::from(!field.kind.is_empty())).max().unwrap_or(0);

        for (at, row) in window.zip(form.rows()) {
            let field = &self.fields[at];
            let text = self.fields[at].input.value();
            let label = format!("{:<names$}{:>kinds$}  ", clip(&field.name, 24), field.kind);
            if at == self.cursor.at {
                canvas.field(row, label.cyan().bold(), &field.input, self.is_selected);
            } else {
                canvas.line(
                    row,
                    &spans![label.dim(), if text == field.original { text.into() } else { text.green().bold() }],
                );
            }
        }

        canvas.line(hint, &note.unwrap_or_default());
        canvas.divider(rule);
        canvas.text(verdict, &self.verdict(trials));
    }
}

impl App {
    pub(in crate::tui) fn open_editor(&mut self, editor: Editor) {
        self.trials.replace(None);
        self.popup = Some(Popup::Editor(Box::new(Editor { serial: self.trials.serial, ..editor })));
    }

    pub(in crate::tui) fn sync_editor(&mut self) {
        let Some(Popup::Editor(editor)) = &self.popup else { return };
        let Some((pick, _)) = editor.picks.first().cloned() else { return };
        let bench = editor.bench.clone();
        let intent = editor.intent();
        let key = (editor.serial, pick.clone(), intent.clone());
        self.trials.want(&self.workers, key, move |desk| desk.try_step(&bench, &pick, &intent));
    }

    pub(super) fn key_in_editor(&mut self, mut editor: Box<Editor>, key: KeyEvent) {
        match key.code {
            KeyCode::Enter => {
                if let Some((trial, (pick, _))) = self.trials.fresh().cloned().zip(editor.picks.first()) {
                    return self.offer_step(editor.bench.clone(), pick, trial);
                }
            }
            KeyCode::Tab if editor.picks.len() > 1 => editor.picks.rotate_left(1),
            KeyCode::Up | KeyCode::Down | KeyCode::Tab | KeyCode::BackTab => {
                let step = if matches!(key.code, KeyCode::Up | KeyCode::BackTab) { -1 } else { 1 };
                editor.cursor.go(Move::By(step), editor.fields.len());
                editor.is_selected = editor.of_record.is_none();
            }
            code => {
                let is_typing = matches!(code, KeyCode::Char(_)) && !key.modifiers.contains(KeyModifiers::CONTROL);
                editor.input(is_typing).into_iter().for_each(|input| type_into(input, key));
            }
        }
        self.popup = Some(Popup::Editor(editor));
    }
}
