//! Asking for a note.

use super::dialog::Dialog;
use crate::model::BatchRef;
use crate::tui::request::Request;

/// `batch` names the revision that is shown, so that the note goes to the row that was seen.
/// `row` is its number and its name.
pub fn ask_for_note(batch: BatchRef, row: Option<(u64, String)>) -> Request {
    let (row, name) = row.unzip();
    let subject = name.map_or(batch.batch.to_string(), |name| format!("{name} of {}", batch.batch));
    let lines = vec!["Everyone sees it, and it stays in the log. It changes no data.".into()];
    Dialog::new(format!("Note on {subject}"), lines).ask("note it", "Note", move |text| {
        let batch = batch.clone();
        Request::task(move |desk| desk.note(&batch, row, &text).map(|_| Request::announce("Noted.")))
    })
}
