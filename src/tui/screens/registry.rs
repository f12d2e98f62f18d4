//! Which type each tab shows.

use super::approvals::ApprovalsScreen;
use super::batches::BatchesScreen;
use super::history::HistoryScreen;
use super::inbox::InboxScreen;
use super::release::ReleaseScreen;
use super::triage::TriageScreen;
use crate::tui::command::Tab;
use crate::tui::screen::Screen;

pub fn new_screen(tab: Tab) -> Box<dyn Screen> {
    match tab {
        Tab::Inbox => Box::<InboxScreen>::default(),
        Tab::Batches => Box::<BatchesScreen>::default(),
        Tab::Triage => Box::<TriageScreen>::default(),
        Tab::Approvals => Box::<ApprovalsScreen>::default(),
        Tab::Release => Box::<ReleaseScreen>::default(),
        Tab::History => Box::<HistoryScreen>::default(),
    }
}
