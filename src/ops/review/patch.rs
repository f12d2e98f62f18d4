//! The round trip with the source: some rows go out in its own format, and come back corrected.

use crate::fix::{Patch, Question, Written, read_patch};
use crate::ops::read::Snapshot;
use crate::revision::Selection;
use crate::source::Delivered;
use crate::support::{Error, Result, count, plural};
use std::io::Write;

/// How many rows a refusal names. `--partial` names them all.
const MAX_NAMED: usize = 200;

impl Snapshot {
    /// Writes the selected rows as the delivery has them, under its header. CSV stands in for a format that cannot be written.
    pub fn write_for_source(&self, selection: &Selection, out: &mut dyn Write) -> Result<Written> {
        let mut question = Question::start(&self.reader, self.validator()?, out)?;
        question.add(&self.reader, self.validator()?, selection)?;
        for absent in self.select_absent(selection)? {
            question.add(&absent.origin.reader, absent.origin.validator()?, &absent.selection())?;
        }
        question.finish()
    }

    /// What a file of corrected rows comes to. It fails if that is neither a fix nor a fault.
    pub(crate) fn read_patch(&self, file: &Delivered) -> Result<Patch> {
        let patch = read_patch(&self.reader, self.validator()?, file)?;
        if patch.faults.is_empty() && patch.fixes.is_empty() {
            let message = format!("{} changes nothing: {} has its rows already", file.label(), self.name());
            return Err(Error::unfit(message, "check that it is the source's answer"));
        }
        Ok(patch)
    }

    /// Likewise, but unless `is_partial` it fails if any row cannot be taken.
    pub(crate) fn patch(&self, file: &Delivered, is_partial: bool) -> Result<Patch> {
        let patch = self.read_patch(file)?;
        if patch.faults.is_empty() || (is_partial && !patch.fixes.is_empty()) {
            return Ok(patch);
        }

        let mut message = format!("{} of {} cannot be taken", plural(patch.faults.len() as u64, "row"), file.label());
        message.extend(patch.faults.iter().take(MAX_NAMED).map(|fault| format!("\n  {fault}")));
        if patch.faults.len() > MAX_NAMED {
            message += &format!("\n  and {} more", count((patch.faults.len() - MAX_NAMED) as u64));
        }
        let hint = match patch.fixes.is_empty() {
            true => "ask the source again, or mend the file",
            false => "mend the file, or take only its other rows with --partial",
        };
        Err(Error::unfit(message, hint))
    }
}
