//! Help and the palette: the table of actions to read, and to search.

use super::dialog::Dialog;
use super::typing::type_into;
use crate::tui::command::{Command, Tab, Unavailable};
use crate::tui::keys::{Binding, bindings};
use crate::tui::paint::{Canvas, ListCursor, Move};
use crate::tui::request::Request;
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use tui_input::Input;

type WhyNot<'a> = &'a dyn Fn(Command) -> Unavailable;

fn described(binding: &Binding, keys: String, why_not: WhyNot<'_>) -> Line<'static> {
    match why_not(binding.command) {
        Some(why) => spans![keys.dim(), binding.help.dim(), format!(" ({why})").dim().italic()],
        None => spans![keys.cyan().bold(), binding.help],
    }
}

/// Opens a screen's help: its own keys, and then those that work everywhere.
pub fn help(tab: Tab, purpose: &'static str, why_not: WhyNot<'_>) -> Request {
    let mut lines = vec![spans![purpose]];
    for (heading, owner, room) in [(tab.to_string(), Some(tab), 6), ("Everywhere".into(), None, 16)] {
        lines.extend([Line::default(), spans![heading.bold()]]);
        for binding in bindings(tab).filter(|binding| binding.tab == owner) {
            let keys = Vec::from_iter(binding.keys()).join(" ");
            lines.push(described(binding, format!("{keys:<room$}  "), why_not));
        }
    }
    Dialog::new("Keys", lines).tell()
}

/// Finds an action of a screen by its name.
pub struct Palette {
    tab: Tab,
    pub input: Input,
    cursor: ListCursor,
}

impl Palette {
    pub fn new(tab: Tab) -> Self {
        Self { tab, input: Input::default(), cursor: ListCursor::default() }
    }

    /// The actions that have every typed word, those that begin with the text first.
    fn found(&self) -> Vec<&'static Binding> {
        let typed = self.input.value().to_lowercase();
        let text = |it: &Binding| format!("{} {}", it.label.unwrap_or_default(), it.help).trim().to_lowercase();
        let mut found: Vec<_> = bindings(self.tab)
            .filter(|it| !matches!(it.command, Command::Move(_) | Command::Palette))
            .filter(|it| typed.split_whitespace().all(|word| text(it).contains(word)))
            .collect();
        found.sort_by_key(|it| !text(it).starts_with(&typed));
        found
    }

    pub fn chosen(&self) -> Option<Command> {
        self.found().get(self.cursor.at).map(|binding| binding.command)
    }

    pub fn press(&mut self, key: KeyEvent) {
        let len = self.found().len();
        match key.code {
            KeyCode::Down | KeyCode::Tab => self.cursor.go(Move::By(1), len),
            KeyCode::Up | KeyCode::BackTab => self.cursor.go(Move::By(-1), len),
            _ => {
                type_into(&mut self.input, key);
                self.cursor.at = 0;
            }
        }
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, over: Rect, why_not: WhyNot<'_>) {
        let inner = canvas.popup(over, 14, "Commands".into());
        let [field, rule, list] =
            Layout::vertical([Constraint::Length(1), Constraint::Length(1), Constraint::Fill(1)]).areas(inner);
        canvas.field(field, ": ".cyan().bold(), &self.input, false);
        canvas.divider(rule);

        let found = self.found();
        let item = |at: usize| described(found[at], format!("{:<9}  ", found[at].key()), why_not);
        canvas.list(list, &self.cursor, found.len(), &item);
    }
}
