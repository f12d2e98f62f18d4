//! The one table of actions. Keys, the footer, help, the palette and the manual's page all come from it.

use super::command::Tab::{Approvals, Batches, History, Inbox, Release, Triage};
use super::command::{Command, FixCommand, InboxCommand, Tab};
use super::paint::Move;
use crate::ops::Allowance;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

pub struct Binding {
    pub command: Command,
    /// `None` for every screen.
    pub tab: Option<Tab>,
    /// Their names, apart by spaces.
    keys: &'static str,
    /// Its word in the footer, if it is shown there.
    pub label: Option<&'static str>,
    pub help: &'static str,
}

const fn on(tab: Tab, keys: &'static str, command: Command, help: &'static str) -> Binding {
    Binding { command, tab: Some(tab), keys, label: None, help }
}

const fn fix(keys: &'static str, fix: FixCommand, help: &'static str) -> Binding {
    on(Triage, keys, Command::Fix(fix), help)
}

const fn inbox(keys: &'static str, command: InboxCommand, help: &'static str) -> Binding {
    on(Inbox, keys, Command::Inbox(command), help)
}

const fn anywhere(keys: &'static str, command: Command, help: &'static str) -> Binding {
    Binding { command, tab: None, keys, label: None, help }
}

/// In the order in which they earn a place in the footer.
#[rustfmt::skip]
const BINDINGS: &[Binding] = &[
    on(Inbox, "Enter", Command::Open, "Go to where the item is dealt with").footer("go there"),
    inbox("x", InboxCommand::Excuse, "Excuse a late day whose delivery will never come").footer("excuse"),
    inbox("a", InboxCommand::Assign, "Assign the item to an owner").footer("assign"),
    inbox("d", InboxCommand::Due, "Give the item a due date").footer("due"),
    on(Inbox, "o", Command::Sort, "Sort by age, money, due date, kind, owner or batch").footer("sort"),
    on(Inbox, "/", Command::Filter, "Filter by text, kind, owner, age, money or due date").footer("filter"),
    inbox("s", InboxCommand::Summary, "Show or hide the summary of how each dataset has fared").footer("summary"),
    on(Inbox, "S", Command::StandingFixes, "List the standing fixes, and end one").footer("fixes"),
    inbox("u", InboxCommand::Unassign, "Clear the owner and due date that were assigned").footer("unassign"),
    on(Batches, "Enter", Command::Open, "Open the batch where its next step is, or show why a day was excused").footer("open"),
    on(Batches, "n", Command::Next, "Go to the next batch that is held or ready").footer("next to do"),
    on(Batches, "/", Command::Filter, "Filter by name or state").footer("filter"),
    fix("s", FixCommand::Suggestion, "Take the suggestion, or choose among several").footer("suggestion"),
    fix("S", FixCommand::AllSuggestions, "Take the suggestion of every listed row that has just one").footer("all"),
    fix("e", FixCommand::Edit, "Edit cells, checked as you type").footer("edit"),
    fix("K", FixCommand::Keep, "Keep one row of a key conflict, and dismiss the others").footer("keep one"),
    fix("p", FixCommand::Propose, "Propose the draft for approval, with a reason").footer("propose"),
    fix("u", FixCommand::Undo, "Undo the draft's last step").footer("undo"),
    fix("Backspace", FixCommand::Unstage, "Take the row out of the draft").footer("unstage"),
    fix("x", FixCommand::Exclude, "Exclude: leave a real record out").footer("exclude"),
    fix("f", FixCommand::Formula, "Work cells out with a formula, with a preview of every row").footer("formula"),
    fix("w", FixCommand::Waive, "Waive the rule, check or gate").footer("waive"),
    fix("d", FixCommand::Dismiss, "Dismiss: the row was never a record").footer("dismiss"),
    fix("P", FixCommand::Park, "Park: leave the row out while a question about it is open").footer("park"),
    on(Triage, "W", Command::WriteOut, "Write the marked rows, the rejects or the parked rows to a file for the source").footer("write out"),
    fix("L", FixCommand::Patch, "Load a patch: the source's corrected rows").footer("load patch"),
    fix("I", FixCommand::Include, "Include: bring back an excluded, parked or dismissed row").footer("include"),
    fix("O", FixCommand::Absent, "List the parked rows that the delivery lacks, to keep or give up").footer("absent rows"),
    fix("A", FixCommand::Add, "Add a row that the delivery lacks").footer("add row"),
    on(Triage, "c", Command::MendContract, "Try the contract line that may mend the batch, and write it to a file").footer("mend contract"),
    fix("E", FixCommand::Replace, "Replace the whole line"),
    fix("C", FixCommand::Recheck, "Check gates and lookups again, against the store as it is now"),
    fix("m", FixCommand::Stand, "Make it stand: propose the draft for later deliveries too").footer("make it stand"),
    fix("b", FixCommand::BringBack, "Bring a declined proposal, or held-back rows, into the draft"),
    fix("T", FixCommand::TakeOver, "Look at a colleague's draft, and take it over"),
    on(Triage, "N", Command::Note, "Leave a note on the row; on a gate, on the batch"),
    fix("U", FixCommand::Discard, "Discard the whole draft"),
    on(Triage, "Space", Command::Mark, "Mark the row; fixes then go to all marked rows").footer("mark"),
    on(Triage, "a", Command::MarkAll, "Mark all listed rows"),
    on(Triage, "/", Command::Filter, "Search the lines, or filter by a condition: price > 100").footer("filter"),
    on(Triage, "o", Command::Sort, "Sort by line, by money at stake, or by raw value").footer("sort"),
    on(Triage, "n", Command::Next, "Go to the next open reject"),
    on(Triage, "Enter", Command::Open, "Go to the rows; on a row, show all of it and its lineage").footer("details"),
    on(Triage, "i", Command::Skipped, "Show the lines that were skipped, and why"),
    on(Triage, ">", Command::Columns(1), "Scroll the columns right"),
    on(Triage, "<", Command::Columns(-1), "Scroll the columns left"),
    on(Triage, "[", Command::Revision(-1), "Show the revision before"),
    on(Triage, "]", Command::Revision(1), "Show the revision after"),
    on(Approvals, "a", Command::Approve, "Approve the proposal, or the marked ones; each makes a revision").footer("approve"),
    on(Approvals, "d", Command::Decline, "Decline it, with a reason for its author").footer("decline"),
    on(Approvals, "Enter", Command::Open, "Go to the proposal's rows; on a row, show all of it and its lineage").footer("read"),
    on(Approvals, "x", Command::HoldBack, "Hold the row back from the approval, or let it through again").footer("hold back"),
    on(Approvals, "Space", Command::Mark, "Mark the proposal, to approve several at once").footer("mark"),
    on(Approvals, "w", Command::Withdraw, "Withdraw your own proposal").footer("withdraw"),
    on(Approvals, "S", Command::StandingFixes, "Show or end the standing fix that the proposal applies, or else list them all"),
    on(Approvals, "A", Command::MarkAll, "Mark all proposals that wait"),
    on(Approvals, "N", Command::Note, "Leave a note on the row, or else on the batch").footer("note"),
    on(Release, "p P", Command::Publish, "Sign off and publish the revision that is shown").footer("publish"),
    on(Release, "Enter", Command::Open, "Go to where the selected item is dealt with").footer("go there"),
    on(Release, "A", Command::PublishReady, "Publish all ready batches of the dataset, after a preview").footer("all ready"),
    on(Release, "E", Command::PublishEverywhere, "Publish the ready batches of every dataset, after a preview").footer("every dataset"),
    on(Release, "X", Command::Retract, "Retract the batch, with a reason").footer("retract"),
    on(Release, "D", Command::RetractNeverDue, "Retract it as never due: its name was a mistake (--never-due)"),
    on(Release, "N", Command::Note, "Leave a note on the batch").footer("note"),
    on(Release, "m", Command::Allow(Allowance::MixedTypes), "Allow a type that differs from earlier releases (--mixed-types)"),
    on(Release, "u", Command::Allow(Allowance::PastUnknown), "Allow it after releases that the store does not know (--past-unknown)"),
    on(Release, "s", Command::Allow(Allowance::Shared), "Allow it into a folder that another store made (--shared)"),
    on(History, "Enter", Command::Open, "Open the revision's rows, or the proposal").footer("open"),
    on(History, "Space", Command::Mark, "Mark a revision, to compare any other with it").footer("compare"),
    on(History, "L", Command::Lineage, "Trace a row by its id, key or number").footer("lineage"),
    on(History, "N", Command::Note, "Leave a note on the batch").footer("note"),
    anywhere("R", Command::SwitchRole, "In the demo, switch between steward and reviewer").footer("switch role"),
    anywhere("Tab l Right", Command::NextPane, "Go to the next pane"),
    anywhere("Shift-Tab h Left", Command::PreviousPane, "Go to the pane before"),
    anywhere("j Down", Command::Move(Move::By(1)), "Move down"),
    anywhere("k Up", Command::Move(Move::By(-1)), "Move up"),
    anywhere("PgDn Ctrl-D", Command::Move(Move::Pages(1)), "Move a page down"),
    anywhere("PgUp Ctrl-U", Command::Move(Move::Pages(-1)), "Move a page up"),
    anywhere("g Home", Command::Move(Move::To(0)), "Move to the top"),
    anywhere("G End", Command::Move(Move::End), "Move to the bottom"),
    anywhere("0", Command::Go(Inbox), "Show the Inbox"),
    anywhere("1", Command::Go(Batches), "Show Batches"),
    anywhere("2", Command::Go(Triage), "Show Triage"),
    anywhere("3", Command::Go(Approvals), "Show Approvals"),
    anywhere("4", Command::Go(Release), "Show Release"),
    anywhere("5", Command::Go(History), "Show History"),
    anywhere("Esc", Command::Back, "Cancel work, clear marks or the filter, or go back"),
    anywhere("V", Command::Contract, "View the contract of the current batch"),
    anywhere("y", Command::Copy, "Copy the selected line or name to the clipboard"),
    anywhere("M", Command::Mouse, "Turn the mouse on or off"),
    anywhere(":", Command::Palette, "Find an action by name").footer("commands"),
    anywhere("?", Command::Help, "Show the keys"),
    anywhere("Ctrl-Z", Command::Suspend, "Suspend to the shell"),
    anywhere("q Ctrl-C", Command::Quit, "Quit; the draft is kept").footer("quit"),
];

impl Binding {
    const fn footer(self, label: &'static str) -> Self {
        Self { label: Some(label), ..self }
    }

    pub fn keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.keys.split(' ')
    }

    /// The key that is shown where there is room for one.
    pub fn key(&self) -> &'static str {
        self.keys().next().unwrap_or_default()
    }
}

/// The screens in the order of their tabs, each with its key.
pub fn tabs() -> impl Iterator<Item = (Tab, &'static str)> {
    BINDINGS.iter().filter_map(|it| if let Command::Go(tab) = it.command { Some((tab, it.key())) } else { None })
}

/// The actions of a screen, its own first.
pub fn bindings(tab: Tab) -> impl Iterator<Item = &'static Binding> {
    BINDINGS.iter().filter(move |binding| binding.tab.is_none_or(|own| own == tab))
}

pub fn command_for(tab: Tab, key: KeyEvent) -> Option<Command> {
    let name = match key.code {
        _ if key.modifiers.contains(KeyModifiers::ALT) => return None,
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => format!("Ctrl-{}", c.to_uppercase()),
        KeyCode::Enter => "Enter".into(),
        KeyCode::Backspace => "Backspace".into(),
        KeyCode::BackTab => "Shift-Tab".into(),
        KeyCode::PageDown => "PgDn".into(),
        KeyCode::PageUp => "PgUp".into(),
        other => other.to_string(),
    };
    bindings(tab).find(|binding| binding.keys().any(|it| it == name)).map(|binding| binding.command)
}

/// The manual's page of keys, in Markdown.
pub fn keys_page() -> String {
    let mut page =
        "# Keys\n\n<!-- Made from src/tui/keys.rs by `UPDATE_DOCS=1 cargo test --test cli screens::generated`. -->\n\n\
        On screen, `?` lists the same keys and says why any of them cannot be used now. In a dialog, Enter confirms\n\
        and Esc cancels. [The review screens](screens.md) describes each screen.\n"
            .to_owned();
    for tab in [None].into_iter().chain(tabs().map(|(tab, _)| Some(tab))) {
        let heading = tab.map_or("Everywhere".into(), |tab| tab.to_string());
        page += &format!("\n## {heading}\n\n| Keys | Action |\n|---|---|\n");
        for binding in BINDINGS.iter().filter(|binding| binding.tab == tab) {
            let keys: Vec<String> = binding.keys().map(|key| format!("`{key}`")).collect();
            page += &format!("| {} | {} |\n", keys.join(" "), binding.help);
        }
    }
    page
}
