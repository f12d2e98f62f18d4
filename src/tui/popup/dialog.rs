//! A text to read, and perhaps a question about it.

use super::{Popup, type_into};
use crate::tui::app::App;
use crate::tui::keys::{Command, command_for};
use crate::tui::paint::{Canvas, Cursor, Move, Scroll, refusal, wrap};
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use std::rc::Rc;
use tui_input::Input;

const MAX_CHOICES_IN_VIEW: usize = 8;

/// What Enter does, given the text that was typed.
type Deed = Rc<dyn Fn(&mut App, &str)>;

/// One answer to choose.
pub struct Choice(Line<'static>, Deed);

enum Reply {
    None,
    Confirm(Deed),
    Text { prompt: String, word: Option<&'static str>, input: Input, deed: Deed },
    Choose(Vec<Choice>, Cursor),
}

pub struct Dialog {
    title: String,
    body: Vec<Line<'static>>,
    pub scroll: Scroll,
    /// Enter's word in the footer.
    verb: String,
    reply: Reply,
}

impl Choice {
    pub fn new(line: Line<'static>, deed: impl Fn(&mut App) + 'static) -> Self {
        Self(line, Rc::new(move |app, _| deed(app)))
    }
}

impl Dialog {
    pub fn new(title: impl Into<String>, body: Vec<Line<'static>>) -> Self {
        Self { title: title.into(), body, scroll: Scroll::default(), verb: "close".into(), reply: Reply::None }
    }

    fn with(self, verb: &str, reply: Reply) -> Option<Popup> {
        Some(Popup::Dialog(Self { verb: verb.into(), reply, ..self }))
    }

    pub fn tell(self) -> Popup {
        Popup::Dialog(self)
    }

    pub fn confirm(self, verb: &str, deed: impl Fn(&mut App) + 'static) -> Option<Popup> {
        self.with(verb, Reply::Confirm(Rc::new(move |app, _| deed(app))))
    }

    /// Asks for any text but none.
    pub fn ask(self, verb: &str, prompt: &str, deed: impl Fn(&mut App, &str) + 'static) -> Option<Popup> {
        self.with(
            verb,
            Reply::Text { prompt: format!("{prompt}: "), word: None, input: Input::default(), deed: Rc::new(deed) },
        )
    }

    /// Asks for a word to be typed, so that no stray key can do the deed.
    pub fn demand(self, verb: &str, word: &'static str, deed: impl Fn(&mut App) + 'static) -> Option<Popup> {
        let prompt = format!("Type \"{word}\" to confirm: ");
        let deed: Deed = Rc::new(move |app, _| deed(app));
        self.with(verb, Reply::Text { prompt, word: Some(word), input: Input::default(), deed })
    }

    pub fn choose(self, verb: &str, choices: Vec<Choice>, first: usize) -> Option<Popup> {
        let mut cursor = Cursor::default();
        cursor.go(Move::To(first), choices.len());
        self.with(verb, Reply::Choose(choices, cursor))
    }

    pub(super) fn input(&mut self) -> Option<&mut Input> {
        if let Reply::Text { input, .. } = &mut self.reply { Some(input) } else { None }
    }

    pub(super) fn keys(&self) -> String {
        match self.reply {
            Reply::None => "`↑↓` scroll  `Esc` close".into(),
            Reply::Choose(..) => format!("`Enter` {}  `↑↓` choose  `Esc` cancel", self.verb),
            _ => format!("`Enter` {}  `↑↓` scroll  `Esc` cancel", self.verb),
        }
    }

    pub(super) fn draw(&self, canvas: &mut Canvas<'_>, over: Rect) {
        let columns = Canvas::popup_columns(over);
        let most = usize::from(over.height);
        let body: usize = self.body.iter().take(most).map(|line| wrap(line, columns.into(), most).len()).sum();
        let reply = match &self.reply {
            Reply::None => 0,
            Reply::Choose(choices, _) => 1 + choices.len().min(MAX_CHOICES_IN_VIEW),
            _ => 2,
        };
        let inner = canvas.popup(over, body + reply, self.title.clone().into());

        let [text, rule, answer] = Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(reply.min(1) as u16),
            Constraint::Length(reply.saturating_sub(1) as u16),
        ])
        .areas(inner);
        canvas.divider(rule);
        canvas.sheet(text, &self.body, &self.scroll);
        match &self.reply {
            Reply::None => {}
            Reply::Confirm(_) => canvas.line(answer, &spans!["Enter".cyan().bold(), " to ", self.verb.clone().bold()]),
            Reply::Text { prompt, input, .. } => canvas.field(answer, prompt.as_str().cyan(), input, false),
            Reply::Choose(choices, cursor) => canvas.list(answer, cursor, choices.len(), |at| choices[at].0.clone()),
        }
    }
}

impl App {
    pub(super) fn key_in_dialog(&mut self, mut dialog: Dialog, key: KeyEvent) {
        let is_typed = matches!(key.code, KeyCode::Char(_) | KeyCode::Home | KeyCode::End);
        match (&mut dialog.reply, command_for(self.screen, key)) {
            _ if key.code == KeyCode::Enter => return self.answer(dialog),
            (Reply::Text { .. }, Some(Command::Move(step))) if !is_typed => dialog.scroll.go(step),
            (Reply::Text { input, .. }, _) => type_into(input, key),
            (Reply::Choose(choices, cursor), Some(Command::Move(step))) => cursor.go(step, choices.len()),
            (_, Some(Command::Move(step))) => dialog.scroll.go(step),
            (_, Some(Command::Quit)) | (Reply::None, Some(Command::Help)) => return,
            _ => {}
        }
        self.popup = Some(Popup::Dialog(dialog));
    }

    fn answer(&mut self, dialog: Dialog) {
        match &dialog.reply {
            Reply::None => {}
            Reply::Confirm(deed) => deed(self, ""),
            Reply::Choose(choices, cursor) => choices.get(cursor.at).into_iter().for_each(|choice| choice.1(self, "")),
            Reply::Text { word, input, deed, .. } => {
                let text = input.value().trim();
                if text.is_empty() || word.is_some_and(|word| !text.eq_ignore_ascii_case(word)) {
                    self.message = Some(refusal(format!("type {} first, or press Esc", word.unwrap_or("something"))));
                    self.popup = Some(Popup::Dialog(dialog));
                    return;
                }
                deed(self, text);
                if let Some(act) = &mut self.act {
                    act.retry = Some(Popup::Dialog(dialog));
                }
            }
        }
    }
}
