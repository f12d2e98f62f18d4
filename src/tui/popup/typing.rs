//! Getting text into a field.

use crossterm::event::{Event, KeyEvent};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

pub fn type_into(input: &mut Input, key: KeyEvent) {
    input.handle_event(&Event::Key(key));
}

/// A field has one line, so line breaks become spaces.
pub fn paste_into(input: &mut Input, text: &str) {
    for c in text.chars() {
        input.handle(InputRequest::InsertChar(if matches!(c, '\r' | '\n') { ' ' } else { c }));
    }
}
