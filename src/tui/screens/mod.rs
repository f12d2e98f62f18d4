//! The five screens. Each says what it wants read, what its commands do, and how it is drawn.

mod approvals;
mod batches;
mod history;
mod lineage;
mod release;
mod triage;

pub use approvals::Approvals;
pub use batches::Batches;
pub use history::History;
pub use release::Release;
pub use triage::Triage;

use super::app::App;
use super::commands::Unavailable;
use super::keys::{Binding, Command};
use super::paint::{Canvas, trouble};
use crate::model::State;
use crate::support::Error;
use crate::views::Overview;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

/// From this many columns on, a list and its details stand side by side.
const WIDE: u16 = 150;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    Batches,
    Triage,
    Approvals,
    Release,
    History,
}

impl Screen {
    pub const ALL: [Self; 5] = [Self::Batches, Self::Triage, Self::Approvals, Self::Release, Self::History];

    pub fn name(self) -> &'static str {
        ["Batches", "Triage", "Approvals", "Release", "History"][self as usize]
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Batches => {
                "A held batch has rejects or a failed gate. A steward fixes it in Triage, a second person approves the fixes, and then it can be published."
            }
            Self::Triage => {
                "A fix goes to the selected row, to the marked rows or, in the Values pane, to all listed rows. Fixes gather in your draft, and change nothing until they are proposed and approved."
            }
            Self::Approvals => "A proposal changes nothing until a second person approves it.",
            Self::Release => "Publishing releases the revision that is shown, once nothing holds it.",
            Self::History => "Every act on the batch, and what each revision changed.",
        }
    }

    /// Where the next step is for a batch in some state.
    pub fn for_state(state: State) -> Self {
        if state == State::Ready { Self::Release } else { Self::Triage }
    }
}

/// The areas of a list of `len` rows and of its details.
fn list_and_details(area: Rect, len: usize) -> [Rect; 2] {
    if area.width >= WIDE {
        return Layout::horizontal([Constraint::Percentage(45), Constraint::Fill(1)]).areas(area);
    }
    let rows = (len.max(1) + 3).min(usize::from(area.height) * 2 / 5) as u16;
    Layout::vertical([Constraint::Length(rows), Constraint::Fill(1)]).areas(area)
}

/// What stands in for something that has not come.
fn absence(error: Option<&Error>) -> Line<'static> {
    error.map_or_else(|| spans!["reading…".dim()], trouble)
}

impl App {
    pub(super) fn sync_screen(&mut self, overview: &Overview) {
        match self.screen {
            Screen::Batches => self.sync_batches(overview),
            Screen::Triage => self.sync_triage(overview),
            Screen::Approvals => self.sync_approvals(overview),
            Screen::Release => self.sync_release(),
            Screen::History => self.sync_history(),
        }
        if !self.panes().contains(&self.focus) {
            self.focus = 0;
        }
    }

    /// Whether a key would act on something that has not come yet. Moving needs less than acting.
    pub(super) fn screen_is_pending(&self, is_move: bool) -> bool {
        match self.screen {
            Screen::Batches => false,
            Screen::Triage => self.triage.is_pending(is_move, self.focus),
            Screen::Approvals => !is_move && self.approvals.review.is_pending(),
            Screen::Release => self.release.sign_off.is_pending(),
            Screen::History => self.history.events.is_pending(),
        }
    }

    /// The numbers of the panes that can have the keys.
    pub(super) fn panes(&self) -> Vec<usize> {
        match self.screen {
            Screen::Batches | Screen::Release => vec![0],
            Screen::Triage => self.triage.panes(),
            Screen::Approvals | Screen::History => vec![0, 1],
        }
    }

    pub(super) fn why_not_on_screen(&self, command: Command) -> Unavailable {
        match self.screen {
            Screen::Batches => self.why_not_in_batches(command),
            Screen::Triage => self.why_not_in_triage(command),
            Screen::Approvals => self.why_not_in_approvals(command),
            Screen::Release => self.why_not_in_release(command),
            Screen::History => self.why_not_in_history(command),
        }
    }

    pub(super) fn run_on_screen(&mut self, command: Command) {
        let has_gone_back = command == Command::Back
            && match self.screen {
                Screen::Batches => !std::mem::take(&mut self.batches.search).is_empty(),
                Screen::Triage => self.triage.narrow_less(),
                Screen::History => self.history.marked.take().is_some(),
                Screen::Approvals | Screen::Release => false,
            };

        match self.screen {
            _ if has_gone_back => {}
            _ if command == Command::Back && self.focus > 0 => self.focus = 0,
            _ if command == Command::Back => self.show(Screen::Batches),
            Screen::Batches => self.run_in_batches(command),
            Screen::Triage => self.run_in_triage(command),
            Screen::Approvals => self.run_in_approvals(command),
            Screen::Release => self.run_in_release(command),
            Screen::History => self.run_in_history(command),
        }
    }

    pub(super) fn draw_screen(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let Some(overview) = self.overview() else { return canvas.line(area, &absence(self.overview.error())) };
        match self.screen {
            Screen::Batches => self.draw_batches(canvas, area, overview),
            Screen::Triage => self.draw_triage(canvas, area),
            Screen::Approvals => self.draw_approvals(canvas, area, overview),
            Screen::Release => self.draw_release(canvas, area),
            Screen::History => self.draw_history(canvas, area),
        }
    }

    /// What to do next, with keys in backticks.
    pub(super) fn next_step(&self) -> Option<String> {
        match self.screen {
            Screen::Batches => self.next_step_in_batches(),
            Screen::Triage => self.next_step_in_triage(),
            Screen::Approvals => self.next_step_in_approvals(),
            Screen::Release => self.next_step_in_release(),
            Screen::History => self.next_step_in_history(),
        }
    }

    /// An action's words in the footer.
    pub(super) fn label(&self, binding: &Binding) -> String {
        let counted = (self.screen == Screen::Triage).then(|| self.counted_label(binding)).flatten();
        counted.unwrap_or_else(|| binding.label.into())
    }

    pub(super) fn selected_text(&self) -> Option<String> {
        match self.screen {
            Screen::Triage => self.triage.entry().and_then(|it| it.now.replacement.clone().or(it.now.raw.clone())),
            Screen::Approvals => self.approvals.selected.map(|number| number.to_string()),
            Screen::History => self.revision_in_history().map(|revision| revision.to_string()),
            Screen::Release if self.release_path().is_some() => self.release_path(),
            Screen::Batches | Screen::Release => self.batch.as_ref().map(ToString::to_string),
        }
    }
}
