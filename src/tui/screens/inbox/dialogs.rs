//! The dialogs that assign an item, and that close a late day.

use super::view::details;
use crate::ops::{AssignmentChange, Item};
use crate::tui::paint::key_hint;
use crate::tui::popup::{Dialog, read_day};
use crate::tui::request::Request;
use jiff::Timestamp;
use ratatui::text::Line;

fn title(item: &Item) -> String {
    format!("{} {}", item.id.kind, item.id.batch)
}

fn dialog(title: String, item: &Item, now: Timestamp, how: &str) -> Dialog {
    let mut lines = details(item, now);
    lines.extend([Line::default(), key_hint(how)]);
    Dialog::new(title, lines)
}

pub(super) fn ask_for_owner(item: &Item, now: Timestamp) -> Request {
    let dialog = dialog(format!("Assign {}", title(item)), item, now, "Name a person or a team, or type `me`.");
    let item = item.clone();
    dialog.ask("assign", "Owner", move |text| {
        let item = item.clone();
        Request::task(move |desk| {
            let owner = if text.eq_ignore_ascii_case("me") { desk.actor.name().into() } else { text };
            let news = format!("Assigned {} to {owner}.", title(&item));
            desk.assign(&item.id.batch, Some(item.id.kind), AssignmentChange { owner: Some(owner), due: None })?;
            Ok(Request::announce(news))
        })
    })
}

pub(super) fn ask_for_due_date(item: &Item, now: Timestamp) -> Request {
    let how = "Give the last day as a date, `today`, `tomorrow`, or `+3` for so many days from now.";
    let dialog = dialog(format!("Due date of {}", title(item)), item, now, how);
    let item = item.clone();
    dialog.ask("set", "Due", move |text| {
        let item = item.clone();
        Request::task(move |desk| {
            let due = read_day(&text, desk.today_in(item.id.batch.dataset())?)?;
            desk.assign(&item.id.batch, Some(item.id.kind), AssignmentChange { owner: None, due: Some(due) })?;
            Ok(Request::announce(format!("Made {} due on {due}.", title(&item))))
        })
    })
}

pub(super) fn unassign(item: &Item) -> Request {
    let item = item.clone();
    Request::task(move |desk| {
        desk.assign(&item.id.batch, Some(item.id.kind), AssignmentChange::default())?;
        Ok(Request::announce(format!("Cleared what was assigned for {}.", title(&item))))
    })
}

pub(super) fn ask_to_excuse(item: &Item, now: Timestamp) -> Request {
    let how = "Importing its file closes this. If the file will never come, a reviewer can excuse the day here. \
               It then leaves the inbox, and stays a hole to an export.";
    let day = item.id.batch.clone();
    dialog(format!("{day} is late"), item, now, how).ask("excuse the day", "Why it will not come", move |reason| {
        let day = day.clone();
        Request::task(move |desk| {
            desk.excuse(&day, None, &reason)?;
            Ok(Request::announce(format!("Excused {day}.")))
        })
    })
}
