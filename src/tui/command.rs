//! What a key can ask for.

use super::paint::Move;
use crate::model::State;
use crate::ops::Allowance;
use std::fmt;

/// A screen, by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Inbox,
    Batches,
    Triage,
    Approvals,
    Release,
    History,
}

impl Tab {
    /// Where the next step is for a batch in some state.
    pub fn for_state(state: State) -> Self {
        if state == State::Ready { Self::Release } else { Self::Triage }
    }
}

impl fmt::Display for Tab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Go(Tab),
    Move(Move),
    NextPane,
    PreviousPane,
    Open,
    Back,
    Filter,
    Next,
    Mark,
    Copy,
    Contract,
    Help,
    Palette,
    Mouse,
    SwitchRole,
    Suspend,
    Quit,
    Fix(FixCommand),
    Inbox(InboxCommand),
    WriteOut,
    MarkAll,
    Sort,
    Columns(isize),
    Revision(i32),
    Approve,
    Decline,
    Withdraw,
    HoldBack,
    Note,
    Publish,
    PublishReady,
    PublishEverywhere,
    Allow(Allowance),
    Retract,
    RetractNeverDue,
    MendContract,
    Lineage,
    Skipped,
    StandingFixes,
}

/// What only the Inbox does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InboxCommand {
    Assign,
    Due,
    Unassign,
    Excuse,
    Summary,
}

/// What changes a draft.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FixCommand {
    Suggestion,
    AllSuggestions,
    Edit,
    Formula,
    Replace,
    Add,
    Exclude,
    Park,
    Include,
    Patch,
    Absent,
    Dismiss,
    Waive,
    Keep,
    Recheck,
    Undo,
    Unstage,
    Discard,
    BringBack,
    TakeOver,
    Propose,
    Stand,
}

/// Why a command cannot be used now; `None` if it can.
pub type Unavailable = Option<String>;

pub fn unless(is_possible: bool, why: &str) -> Unavailable {
    (!is_possible).then(|| why.into())
}
