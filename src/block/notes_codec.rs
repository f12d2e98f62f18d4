//! A block's notes as bytes.

use super::note::Note;
use crate::model::Finding;
use crate::stored;
use crate::stored::{Packed, Stored};
use crate::support::{Error, Result};
use foldhash::HashMap;

pub(super) fn pack_notes(notes: &[Note]) -> Result<Vec<u8>> {
    let mut form = stored::Notes::default();
    let mut kinds = HashMap::default();
    for note in notes {
        let index = note.index() as u32;
        for Finding { cause, standing, value, reason } in &note.findings {
            let kind = *kinds.entry((cause, standing, reason)).or_insert_with(|| {
                form.kinds.push(stored::FindingKind {
                    cause: cause.to_stored(),
                    standing: standing.to_stored(),
                    reason: reason.to_stored(),
                });
                form.kinds.len() as u32 - 1
            });
            form.findings.push((index, kind, value.clone()));
        }
        if note.edit.is_some() || note.changed_by.is_some() {
            let edit = note.edit.as_deref().map(Stored::to_stored);
            form.fixed.push(stored::FixedRow { index, edit, changed_by: note.changed_by });
        }
    }
    form.to_bytes()
}

pub(super) fn unpack_notes(bytes: &[u8]) -> Result<Vec<Note>> {
    let form = stored::Notes::from_bytes(bytes)?;
    let kinds: Vec<Finding> = form.kinds.into_iter().map(without_value).collect();
    let mut notes: Vec<Note> = Vec::with_capacity(form.findings.len());
    for (index, kind, value) in form.findings {
        let kind = kinds.get(kind as usize).ok_or_else(|| Error::damaged("a finding has no reason"))?;
        let finding = Finding { value, ..kind.clone() };
        match notes.last_mut() {
            Some(note) if note.index() == index as usize => note.findings.push(finding),
            _ => notes.push(Note::with(index as usize, finding)),
        }
    }

    let with_findings = notes.len();
    for fixed in form.fixed {
        let at =
            notes[..with_findings].binary_search_by_key(&(fixed.index as usize), Note::index).unwrap_or_else(|_| {
                notes.push(Note::new(fixed.index as usize));
                notes.len() - 1
            });
        notes[at].edit = fixed.edit.map(|edit| Box::new(Stored::from_stored(edit)));
        notes[at].changed_by = fixed.changed_by;
    }
    notes.sort_by_key(Note::index);
    Ok(notes)
}

fn without_value(kind: stored::FindingKind) -> Finding {
    Finding::from_stored(stored::Finding {
        cause: kind.cause,
        standing: kind.standing,
        value: String::new(),
        reason: kind.reason,
    })
}
