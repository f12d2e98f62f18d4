//! What each command does on every screen, and why one cannot be used now.

use super::app::{App, Request};
use super::keys::Command;
use super::paint::refusal;
use super::popup::Popup;
use super::screens::Screen;
use crate::model::Role;
use crate::support::clip;

/// Why a command cannot be used now.
pub type Unavailable = Option<String>;

pub fn unless(is_possible: bool, why: &str) -> Unavailable {
    (!is_possible).then(|| why.into())
}

impl App {
    pub(super) fn why_not(&self, command: Command) -> Unavailable {
        match command {
            Command::SwitchRole => unless(self.is_demo, "only the demo plays two roles; start lazaret with --as NAME"),
            Command::Go(Screen::Triage | Screen::Release | Screen::History) => {
                unless(self.batch.is_some(), "there is no batch yet")
            }
            Command::Copy => unless(self.selected_text().is_some(), "nothing is selected"),
            _ => self.why_not_on_screen(command),
        }
    }

    pub(super) fn run(&mut self, command: Command) {
        if let Some(why) = self.why_not(command) {
            self.message = Some(refusal(why));
            return;
        }

        match command {
            Command::Go(screen) => self.show(screen),
            Command::NextPane | Command::PreviousPane => {
                let mut panes = self.panes();
                if command == Command::PreviousPane {
                    panes.reverse();
                }
                self.focus = panes.iter().cycle().skip_while(|&&it| it != self.focus).nth(1).copied().unwrap_or(0);
            }
            Command::Help => self.popup = Some(self.help()),
            Command::Palette => self.popup = Some(Popup::Palette(Default::default())),
            Command::Filter => self.popup = Some(Popup::Filter(self.search().clone().into())),
            Command::Copy => self.selected_text().into_iter().for_each(|text| {
                self.announce(format!("Copied {}", clip(&text, 60)));
                self.requests.push(Request::Copy(text));
            }),
            Command::Mouse => {
                self.has_mouse = !self.has_mouse;
                self.announce(format!("The mouse is {}.", if self.has_mouse { "on" } else { "off" }));
                self.requests.push(Request::Mouse);
            }
            Command::SwitchRole => {
                let actor = &mut self.workers.desk.actor;
                let role = if actor.is(&Role::Steward.to_string()) { Role::Reviewer } else { Role::Steward };
                actor.declared = Some(role.to_string());
            }
            Command::Suspend => self.requests.push(Request::Suspend),
            Command::Quit => self.is_quitting = true,
            _ => self.run_on_screen(command),
        }
    }

    pub(super) fn show(&mut self, screen: Screen) {
        if screen == Screen::Approvals && self.screen != screen {
            self.approvals.selected = None;
        }
        self.screen = screen;
        self.focus = 0;
    }

    /// The text that the filter of this screen edits.
    pub(super) fn search(&mut self) -> &mut String {
        if self.screen == Screen::Triage { &mut self.triage.search } else { &mut self.batches.search }
    }

    /// The name that drafts and permissions go by.
    pub(super) fn actor(&self) -> String {
        self.workers.desk.actor.name().into()
    }
}
