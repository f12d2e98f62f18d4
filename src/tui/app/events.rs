//! Keys, pastes and clicks: when each is taken, and who gets it.

use super::state::{App, Overlay, TerminalRequest};
use crate::model::Role;
use crate::support::clip;
use crate::tui::command::Command;
use crate::tui::keys::{command_for, tabs};
use crate::tui::paint::{Hit, Move};
use crate::tui::popup::{Palette, help, paste_into, show_contract, type_into};
use crate::tui::request::{Destination, PopupReply, Request};
use crate::tui::screen::Need;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use std::time::{Duration, Instant};

/// A longer paste is no cell, line or reason.
const MAX_PASTE_CHARS: usize = 8_000;

impl App {
    /// Takes a key, a paste or a click. A key whose subject is still being read waits for it.
    pub fn handle(&mut self, event: Event) {
        let is_waiting = self.task.is_some() || !self.typed.is_empty();
        match &event {
            Event::Key(key) if key.kind == KeyEventKind::Release => return,
            Event::Key(key) => match command_for(self.cx.tab, *key) {
                // Ctrl-C and Ctrl-Z wait for nothing, but a `q` may be part of a text.
                Some(command @ (Command::Quit | Command::Suspend)) if key.code != KeyCode::Char('q') => {
                    return self.run(command);
                }
                Some(Command::Back) if is_waiting => {
                    self.typed.clear();
                    return self.task.iter().for_each(|task| task.job.handle.cancel());
                }
                _ => {}
            },
            Event::Paste(_) => {}
            Event::Mouse(mouse) if !is_waiting => self.point(*mouse),
            _ => return,
        }
        self.typed.push_back(event);
        self.advance();
    }

    /// Waits until all that was asked for is done and on screen.
    pub fn settle(&mut self) {
        while !self.settle_by(Instant::now() + Duration::from_secs(1)) {}
    }

    /// Says whether all was done in time.
    pub(in crate::tui) fn settle_by(&mut self, deadline: Instant) -> bool {
        self.advance();
        while self.is_busy() && self.finished.recv_deadline(deadline).is_ok() {
            self.advance();
        }
        !self.is_busy()
    }

    /// Takes in finished jobs, and then as many of the typed events as need not wait.
    fn advance(&mut self) {
        self.finish_task();
        self.sync();
        while let Some(event) = self.typed.pop_front() {
            if self.must_wait(&event) {
                return self.typed.push_front(event);
            }
            match event {
                Event::Key(key) => self.press(key),
                Event::Paste(text) => self.paste(&text),
                _ => {}
            }
            self.sync();
        }
    }

    fn must_wait(&self, event: &Event) -> bool {
        if self.task.is_some() {
            return true;
        }
        let Event::Key(key) = event else { return false };

        let is_loading = |need: Need| self.cx.overview.is_pending() || self.screen().is_loading(need, &self.cx);
        match &self.overlay {
            Some(Overlay::Popup(popup)) => key.code == KeyCode::Enter && popup.is_loading(),
            Some(Overlay::Palette(_)) => key.code == KeyCode::Enter && is_loading(Need::Act),
            Some(Overlay::Filter(_)) => false,
            None => match command_for(self.cx.tab, *key) {
                None | Some(Command::Back | Command::Quit | Command::Help | Command::Palette) => false,
                Some(Command::Go(_)) => self.cx.overview.is_pending(),
                Some(
                    Command::Move(_) | Command::NextPane | Command::PreviousPane | Command::Sort | Command::Filter,
                ) => is_loading(Need::Move),
                Some(_) => is_loading(Need::Act),
            },
        }
    }

    /// An overlay is put back unless the key closes it.
    fn press(&mut self, key: KeyEvent) {
        self.message = None;
        let command = command_for(self.cx.tab, key);
        match (self.overlay.take(), key.code) {
            (None, _) => command.into_iter().for_each(|command| self.run(command)),
            (Some(Overlay::Filter(_)), KeyCode::Esc) => self.set_search(String::new()),
            (Some(Overlay::Filter(_)), KeyCode::Enter) | (Some(_), KeyCode::Esc) => {}
            (Some(Overlay::Filter(mut input)), _) => {
                type_into(&mut input, key);
                self.set_search(input.value().into());
                self.overlay = Some(Overlay::Filter(input));
            }
            (Some(Overlay::Palette(palette)), KeyCode::Enter) => {
                palette.chosen().into_iter().for_each(|command| self.run(command));
            }
            (Some(Overlay::Palette(mut palette)), _) => {
                palette.press(key);
                self.overlay = Some(Overlay::Palette(palette));
            }
            (Some(Overlay::Popup(mut popup)), _) => match popup.press(key, command) {
                PopupReply::Stay(request) => self.apply(Request::Open(popup).and(request)),
                PopupReply::Close(request) => self.apply(request),
                PopupReply::Submit(request) => {
                    self.apply(request);
                    if let Some(task) = &mut self.task {
                        task.retry = Some(popup);
                    }
                }
            },
        }
    }

    fn set_search(&mut self, text: String) {
        if let Some(search) = self.screen_mut().0.search() {
            *search = text;
        }
    }

    /// Pasted text goes into a field, and is never taken for keys.
    fn paste(&mut self, text: &str) {
        let text = text.trim_end_matches(['\r', '\n']);
        if text.chars().count() > MAX_PASTE_CHARS {
            return self.apply(Request::refuse("that is too long to paste here"));
        }

        match &mut self.overlay {
            Some(Overlay::Popup(popup)) => popup.paste_target().into_iter().for_each(|input| paste_into(input, text)),
            Some(Overlay::Palette(palette)) => paste_into(&mut palette.input, text),
            Some(Overlay::Filter(input)) => {
                paste_into(input, text);
                let search = input.value().into();
                self.set_search(search);
            }
            None => {}
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let hit = self.hits.iter().rfind(|(area, _)| area.contains(at)).map(|(_, hit)| *hit);
        let wheel = match mouse.kind {
            MouseEventKind::ScrollDown => Some(Move::By(3)),
            MouseEventKind::ScrollUp => Some(Move::By(-3)),
            MouseEventKind::Down(_) => None,
            _ => return,
        };

        match (&mut self.overlay, hit, wheel) {
            (Some(Overlay::Popup(popup)), _, Some(step)) => popup.scroll(step),
            (None, Some(Hit::Tab(at)), None) => {
                if let Some((tab, _)) = tabs().nth(at) {
                    self.run(Command::Go(tab));
                }
            }
            (None, Some(Hit::Pane(pane, row)), _) => {
                self.cx.focus = pane;
                if let Some(step) = wheel.or(row.map(Move::To)) {
                    self.run(Command::Move(step));
                }
            }
            _ => {}
        }
    }

    /// Carries out the commands that mean the same everywhere, and hands the others to the screen.
    fn run(&mut self, command: Command) {
        if let Some(why) = self.why_not(command) {
            return self.apply(Request::refuse(why));
        }

        match command {
            Command::Go(tab) => self.apply(Request::Go(Destination::Tab(tab))),
            Command::Back => self.go_back(),
            Command::NextPane => self.focus_next(self.screen().panes()),
            Command::PreviousPane => self.focus_next(self.screen().panes().into_iter().rev().collect()),
            Command::Help => self.apply(help(self.cx.tab, self.screen().purpose(), &|it| self.why_not(it))),
            Command::Palette => self.overlay = Some(Overlay::Palette(Palette::new(self.cx.tab))),
            Command::Filter => {
                self.overlay = self.screen_mut().0.search().map(|search| Overlay::Filter(search.clone().into()));
            }
            Command::Contract => {
                self.apply(self.cx.batch.as_ref().map_or(Request::Nothing, |batch| show_contract(batch.latest())));
            }
            Command::Copy => {
                if let Some(text) = self.screen().selected_text(&self.cx) {
                    self.apply(Request::announce(format!("Copied {}", clip(&text, 60))));
                    self.terminal_requests.push(TerminalRequest::Copy(text));
                }
            }
            Command::Mouse => {
                self.has_mouse = !self.has_mouse;
                self.apply(Request::announce(if self.has_mouse { "The mouse is on." } else { "The mouse is off." }));
                self.terminal_requests.push(TerminalRequest::Mouse);
            }
            Command::SwitchRole => {
                let actor = &mut self.cx.workers.desk.actor;
                let role = if actor.is(&Role::Steward.to_string()) { Role::Reviewer } else { Role::Steward };
                actor.declared = Some(role.to_string());
            }
            Command::Suspend => self.terminal_requests.push(TerminalRequest::Suspend),
            Command::Quit => self.is_quitting = true,
            _ => {
                let (screen, cx) = self.screen_mut();
                let request = screen.run(command, cx);
                self.apply(request);
            }
        }
    }

    /// One step at a time: out of a mark or filter, to the first pane, and to the list that the user came from.
    fn go_back(&mut self) {
        if self.screen_mut().0.go_back() {
            return;
        }
        self.apply(if self.cx.focus > 0 { Request::Focus(0) } else { Request::Go(Destination::Tab(self.home)) });
    }

    fn focus_next(&mut self, panes: Vec<usize>) {
        let next = panes.iter().skip_while(|&&pane| pane != self.cx.focus).nth(1);
        self.cx.focus = next.or(panes.first()).copied().unwrap_or(0);
    }
}
