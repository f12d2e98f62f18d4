//! Help and the palette: the table of actions to read, and to search.

use super::dialog::Dialog;
use super::{Popup, type_into};
use crate::tui::app::App;
use crate::tui::keys::{Binding, Command, bindings};
use crate::tui::paint::{Canvas, Cursor, Move};
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use tui_input::Input;

#[derive(Default)]
pub struct Palette {
    pub(super) input: Input,
    cursor: Cursor,
}

impl App {
    fn described(&self, binding: &Binding, keys: String) -> Line<'static> {
        match self.why_not(binding.command) {
            Some(why) => spans![keys.dim(), binding.help.dim(), format!(" ({why})").dim().italic()],
            None => spans![keys.cyan().bold(), binding.help],
        }
    }

    pub(in crate::tui) fn help(&self) -> Popup {
        let mut lines = vec![spans![self.screen.purpose()]];
        for (heading, screen, room) in [(self.screen.name(), Some(self.screen), 6), ("Everywhere", None, 16)] {
            lines.extend([Line::default(), spans![heading.bold()]]);
            let own = bindings(self.screen).filter(|binding| binding.screen == screen);
            lines.extend(own.map(|it| self.described(it, format!("{:<room$}  ", Vec::from_iter(it.keys()).join(" ")))));
        }
        Dialog::new("Keys", lines).tell()
    }

    /// The actions that have every typed word, those that begin with the text first.
    fn found(&self, palette: &Palette) -> Vec<&'static Binding> {
        let typed = palette.input.value().to_lowercase();
        let text = |binding: &Binding| format!("{} {}", binding.label, binding.help).trim().to_lowercase();
        let mut found: Vec<_> = bindings(self.screen)
            .filter(|it| !matches!(it.command, Command::Move(_) | Command::Palette))
            .filter(|it| typed.split_whitespace().all(|word| text(it).contains(word)))
            .collect();
        found.sort_by_key(|it| !text(it).starts_with(&typed));
        found
    }

    pub(super) fn key_in_palette(&mut self, mut palette: Palette, key: KeyEvent) {
        let found = self.found(&palette);
        match key.code {
            KeyCode::Enter => return found.get(palette.cursor.at).into_iter().for_each(|it| self.run(it.command)),
            KeyCode::Down | KeyCode::Tab => palette.cursor.go(Move::By(1), found.len()),
            KeyCode::Up | KeyCode::BackTab => palette.cursor.go(Move::By(-1), found.len()),
            _ => {
                type_into(&mut palette.input, key);
                palette.cursor.at = 0;
            }
        }
        self.popup = Some(Popup::Palette(palette));
    }

    pub(super) fn draw_palette(&self, palette: &Palette, canvas: &mut Canvas<'_>, over: Rect) {
        let found = self.found(palette);
        let inner = canvas.popup(over, 14, "Commands".into());
        let [field, rule, list] =
            Layout::vertical([Constraint::Length(1), Constraint::Length(1), Constraint::Fill(1)]).areas(inner);
        canvas.field(field, ": ".cyan().bold(), &palette.input, false);
        canvas.divider(rule);
        canvas.list(list, &palette.cursor, found.len(), |at| {
            self.described(found[at], format!("{:<9}  ", found[at].key()))
        });
    }
}
