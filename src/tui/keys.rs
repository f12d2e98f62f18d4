//! The one table of actions. Keys, the footer, help, the palette and the manual's page all come from it.

use super::paint::Move;
use super::screens::Screen::{self, Approvals, Batches, History, Release, Triage};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Go(Screen),
    Move(Move),
    NextPane,
    PreviousPane,
    Open,
    Back,
    Filter,
    Next,
    Mark,
    Copy,
    Help,
    Palette,
    Mouse,
    SwitchRole,
    Suspend,
    Quit,
    Fix(Fixing),
    MarkAll,
    Sort,
    Columns(isize),
    Revision(i32),
    Approve,
    Decline,
    Withdraw,
    Publish,
    Retract,
    Lineage,
}

/// What changes a draft.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fixing {
    Suggestion,
    AllSuggestions,
    Edit,
    Replace,
    Add,
    Exclude,
    Dismiss,
    Waive,
    Keep,
    Recheck,
    Undo,
    Discard,
    BringBack,
    Propose,
}

pub struct Binding {
    pub command: Command,
    /// `None` for every screen.
    pub screen: Option<Screen>,
    /// Their names, apart by spaces.
    keys: &'static str,
    /// Its word in the footer; empty if it is not shown there.
    pub label: &'static str,
    pub help: &'static str,
}

const fn on(screen: Screen, keys: &'static str, command: Command, label: &'static str, help: &'static str) -> Binding {
    Binding { command, screen: Some(screen), keys, label, help }
}

const fn fix(keys: &'static str, fixing: Fixing, label: &'static str, help: &'static str) -> Binding {
    on(Triage, keys, Command::Fix(fixing), label, help)
}

const fn anywhere(keys: &'static str, command: Command, label: &'static str, help: &'static str) -> Binding {
    Binding { command, screen: None, keys, label, help }
}

/// In the order in which they earn a place in the footer.
const BINDINGS: &[Binding] = &[
    on(Batches, "Enter", Command::Open, "open", "Open the batch where its next step is"),
    on(Batches, "n", Command::Next, "next to do", "Go to the next batch that is held or ready"),
    on(Batches, "/", Command::Filter, "filter", "Filter by name or state"),
    fix("s", Fixing::Suggestion, "suggestion", "Take the suggestion, or choose among several"),
    fix("S", Fixing::AllSuggestions, "all", "Take the suggestion of every listed row that has just one"),
    fix("e", Fixing::Edit, "edit", "Edit cells, checked as you type"),
    fix("K", Fixing::Keep, "keep one", "Keep one row of a key conflict, and dismiss the others"),
    fix("p", Fixing::Propose, "propose", "Propose the draft for approval, with a reason"),
    fix("u", Fixing::Undo, "undo", "Undo the draft's last step"),
    fix("x", Fixing::Exclude, "exclude", "Exclude: leave a real record out"),
    fix("w", Fixing::Waive, "waive", "Waive the rule, check or gate"),
    fix("d", Fixing::Dismiss, "dismiss", "Dismiss: the row was never a record"),
    fix("A", Fixing::Add, "add row", "Add a row that the delivery lacks"),
    fix("E", Fixing::Replace, "", "Replace the whole line"),
    fix("C", Fixing::Recheck, "", "Check the gates again, against the dataset as it is now"),
    fix("b", Fixing::BringBack, "", "Bring a declined proposal back into the draft"),
    fix("U", Fixing::Discard, "", "Discard the whole draft"),
    on(Triage, "Space", Command::Mark, "mark", "Mark the row; fixes then go to all marked rows"),
    on(Triage, "a", Command::MarkAll, "", "Mark all listed rows"),
    on(Triage, "/", Command::Filter, "filter", "Search the lines, or filter by a condition: price > 100"),
    on(Triage, "o", Command::Sort, "sort", "Sort by line, by money at stake, or by raw value"),
    on(Triage, "n", Command::Next, "", "Go to the next open reject"),
    on(Triage, "Enter", Command::Open, "details", "Go to the rows; on a row, show all of it and its lineage"),
    on(Triage, ">", Command::Columns(1), "", "Scroll the columns right"),
    on(Triage, "<", Command::Columns(-1), "", "Scroll the columns left"),
    on(Triage, "[", Command::Revision(-1), "", "Show the revision before"),
    on(Triage, "]", Command::Revision(1), "", "Show the revision after"),
    on(Approvals, "a", Command::Approve, "approve", "Approve the proposal, which makes a revision"),
    on(Approvals, "d", Command::Decline, "decline", "Decline it, with a reason for its author"),
    on(Approvals, "w", Command::Withdraw, "withdraw", "Withdraw your own proposal"),
    on(Approvals, "Enter", Command::Open, "read", "Go into the proposal, to scroll through its changes"),
    on(Release, "p P", Command::Publish, "publish", "Sign off and publish the revision that is shown"),
    on(Release, "Enter", Command::Open, "go there", "Go to where the selected item is dealt with"),
    on(Release, "X", Command::Retract, "retract", "Retract the batch, with a reason"),
    on(History, "Enter", Command::Open, "open", "Open the revision's rows, or the proposal"),
    on(History, "Space", Command::Mark, "compare", "Mark a revision, to compare any other with it"),
    on(History, "L", Command::Lineage, "lineage", "Trace a row by its id, key or number"),
    anywhere("R", Command::SwitchRole, "switch role", "In the demo, switch between steward and reviewer"),
    anywhere("Tab l Right", Command::NextPane, "", "Go to the next pane"),
    anywhere("Shift-Tab h Left", Command::PreviousPane, "", "Go to the pane before"),
    anywhere("j Down", Command::Move(Move::By(1)), "", "Move down"),
    anywhere("k Up", Command::Move(Move::By(-1)), "", "Move up"),
    anywhere("PgDn Ctrl-D", Command::Move(Move::Pages(1)), "", "Move a page down"),
    anywhere("PgUp Ctrl-U", Command::Move(Move::Pages(-1)), "", "Move a page up"),
    anywhere("g Home", Command::Move(Move::To(0)), "", "Move to the top"),
    anywhere("G End", Command::Move(Move::To(usize::MAX)), "", "Move to the bottom"),
    anywhere("1", Command::Go(Batches), "", "Show Batches"),
    anywhere("2", Command::Go(Triage), "", "Show Triage"),
    anywhere("3", Command::Go(Approvals), "", "Show Approvals"),
    anywhere("4", Command::Go(Release), "", "Show Release"),
    anywhere("5", Command::Go(History), "", "Show History"),
    anywhere("Esc", Command::Back, "", "Cancel work, clear marks or the filter, or go back"),
    anywhere("y", Command::Copy, "", "Copy the selected line or name to the clipboard"),
    anywhere("M", Command::Mouse, "", "Turn the mouse on or off"),
    anywhere(":", Command::Palette, "commands", "Find an action by name"),
    anywhere("?", Command::Help, "", "Show the keys"),
    anywhere("Ctrl-Z", Command::Suspend, "", "Suspend to the shell"),
    anywhere("q Ctrl-C", Command::Quit, "quit", "Quit; the draft is kept"),
];

impl Binding {
    pub fn keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.keys.split(' ')
    }

    /// The key that is shown where there is room for one.
    pub fn key(&self) -> &'static str {
        self.keys().next().unwrap_or_default()
    }
}

/// The actions of a screen, its own first.
pub fn bindings(screen: Screen) -> impl Iterator<Item = &'static Binding> {
    BINDINGS.iter().filter(move |binding| binding.screen.is_none_or(|own| own == screen))
}

pub fn command_for(screen: Screen, key: KeyEvent) -> Option<Command> {
    let name = match key.code {
        _ if key.modifiers.contains(KeyModifiers::ALT) => return None,
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => format!("Ctrl-{}", c.to_uppercase()),
        KeyCode::Enter => "Enter".into(),
        KeyCode::BackTab => "Shift-Tab".into(),
        KeyCode::PageDown => "PgDn".into(),
        KeyCode::PageUp => "PgUp".into(),
        other => other.to_string(),
    };
    bindings(screen).find(|binding| binding.keys().any(|it| it == name)).map(|binding| binding.command)
}

/// The manual's page of keys, in Markdown.
pub fn keys_page() -> String {
    let mut page =
        "# Keys\n\n<!-- Made from src/tui/keys.rs by `UPDATE_DOCS=1 cargo test --test cli screens::generated`. -->\n\n\
        On screen, `?` lists the same keys and says why any of them cannot be used now. In a dialog, Enter confirms\n\
        and Esc cancels. [The review screens](screens.md) describes each screen.\n"
            .to_owned();
    for screen in [None].into_iter().chain(Screen::ALL.map(Some)) {
        page += &format!("\n## {}\n\n| Keys | Action |\n|---|---|\n", screen.map_or("Everywhere", Screen::name));
        for binding in BINDINGS.iter().filter(|binding| binding.screen == screen) {
            let keys: Vec<String> = binding.keys().map(|key| format!("`{key}`")).collect();
            page += &format!("| {} | {} |\n", keys.join(" "), binding.help);
        }
    }
    page
}
