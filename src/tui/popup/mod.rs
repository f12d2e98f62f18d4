//! What takes the keys from a screen for a while.

mod dialog;
mod editor;
mod palette;

pub use dialog::{Choice, Dialog};
pub use editor::{Editor, Trials};

use super::app::App;
use super::paint::{Canvas, refusal};
use crossterm::event::{Event, KeyCode, KeyEvent};
use palette::Palette;
use ratatui::layout::Rect;
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

/// A longer paste is no cell, line or reason.
const MAX_PASTE_CHARS: usize = 8_000;

pub enum Popup {
    Dialog(Dialog),
    Editor(Box<Editor>),
    Palette(Palette),
    /// The screen's filter, applied as it is typed.
    Filter(Input),
}

impl Popup {
    /// Its footer.
    pub fn keys(&self) -> String {
        match self {
            Self::Dialog(dialog) => dialog.keys(),
            Self::Editor(editor) => editor.keys(),
            Self::Palette(_) => "`Enter` run  `↑↓` choose  `Esc` cancel".into(),
            Self::Filter(_) => "`Enter` keep the filter  `Esc` clear it".into(),
        }
    }
}

fn type_into(input: &mut Input, key: KeyEvent) {
    input.handle_event(&Event::Key(key));
}

impl App {
    /// Each popup puts itself back unless the key closes it.
    pub(super) fn key_in_popup(&mut self, popup: Popup, key: KeyEvent) {
        match (popup, key.code) {
            (Popup::Filter(_), KeyCode::Esc) => self.search().clear(),
            (Popup::Filter(_), KeyCode::Enter) | (_, KeyCode::Esc) => {}
            (Popup::Filter(mut input), _) => {
                type_into(&mut input, key);
                *self.search() = input.value().into();
                self.popup = Some(Popup::Filter(input));
            }
            (Popup::Dialog(dialog), _) => self.key_in_dialog(dialog, key),
            (Popup::Editor(editor), _) => self.key_in_editor(editor, key),
            (Popup::Palette(palette), _) => self.key_in_palette(palette, key),
        }
    }

    /// Pasted text goes into a field, on one line, and is never taken for keys.
    pub(super) fn paste(&mut self, text: &str) {
        let text = text.trim_end_matches(['\r', '\n']);
        let input = match &mut self.popup {
            _ if text.chars().count() > MAX_PASTE_CHARS => {
                self.message = Some(refusal("that is too long to paste here".into()));
                None
            }
            Some(Popup::Dialog(dialog)) => dialog.input(),
            Some(Popup::Editor(editor)) => editor.input(true),
            Some(Popup::Palette(palette)) => Some(&mut palette.input),
            Some(Popup::Filter(input)) => Some(input),
            None => None,
        };

        let Some(input) = input else { return };
        for c in text.chars() {
            input.handle(InputRequest::InsertChar(if matches!(c, '\r' | '\n') { ' ' } else { c }));
        }

        if let Some(Popup::Filter(input)) = &self.popup {
            *self.search() = input.value().into();
        }
    }

    pub(super) fn draw_popup(&self, canvas: &mut Canvas<'_>, over: Rect) {
        match &self.popup {
            Some(Popup::Dialog(dialog)) => dialog.draw(canvas, over),
            Some(Popup::Editor(editor)) => editor.draw(canvas, over, &self.trials),
            Some(Popup::Palette(palette)) => self.draw_palette(palette, canvas, over),
            Some(Popup::Filter(_)) | None => {}
        }
    }
}
