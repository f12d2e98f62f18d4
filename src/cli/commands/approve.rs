//! `approve`.

use super::reapplication::show_reapplied;
use super::status::show_status;
use crate::cli::exit::{DONE, Exit, worse};
use crate::cli::out::Out;
use crate::cli::show;
use crate::ops::{Approval, Desk};
use crate::support::{Error, ErrorKind, Result, rows_in_words};

#[derive(clap::Args)]
pub struct ApproveArgs {
    /// The proposal's number; several are approved in turn, and one that is refused does not stop the others
    #[arg(required = true, value_name = "N")]
    numbers: Vec<u64>,
    /// Holds a row back, by its number: its fixes return to the author. Repeat it, or use commas, for several
    #[arg(long = "except-row", value_name = "ROW", value_delimiter = ',')]
    held_back: Vec<u64>,
    /// Why, for the author and the log
    #[arg(long, value_name = "R", allow_hyphen_values = true)]
    reason: Option<String>,
    /// Approves your own proposal; the log and the manifest will say so
    #[arg(long = "self")]
    allow_self: bool,
}

pub fn approve(args: &ApproveArgs, desk: &Desk, out: &mut Out) -> Result<Exit> {
    let held_back = args.held_back.iter().copied().collect();
    let approval = Approval { allow_self: args.allow_self, held_back, reason: args.reason.clone() };
    match args.numbers.as_slice() {
        [number] => approve_one(*number, &approval, desk, out).map(|()| DONE),
        _ if !args.held_back.is_empty() => Err(Error::usage(
            "--except-row speaks of one proposal, and there are several",
            "approve that one on its own",
        )),
        numbers => approve_several(numbers, &approval, desk, out),
    }
}

fn approve_one(number: u64, approval: &Approval, desk: &Desk, out: &mut Out) -> Result<()> {
    let status = desk.approve_with(number, approval)?;
    if show_reapplied(&desk.proposal(number)?, desk, out)? {
        return Ok(());
    }
    let mut remark = format!("proposal {number} approved");
    if !approval.held_back.is_empty() {
        remark += &format!(", with {} held back", rows_in_words(&Vec::from_iter(approval.held_back.clone())));
    }
    out.either(&status, |out, status| show_status(out, status, &remark));
    Ok(())
}

fn approve_several(numbers: &[u64], approval: &Approval, desk: &Desk, out: &mut Out) -> Result<Exit> {
    // A slip of the finger is found before anything is signed.
    numbers.iter().try_for_each(|&number| desk.proposal(number).map(drop))?;

    let mut exit = DONE;
    for &number in numbers {
        match desk.approve_with(number, approval) {
            Ok(_) if show_reapplied(&desk.proposal(number)?, desk, out)? => {}
            Ok(status) => out.either(&status, |out, status| {
                show::headline(out, status, &format!("proposal {number} approved  {}", show::counts(status)));
            }),
            Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
            Err(error) => {
                let message = format!("{number} is not approved: {error}");
                exit = worse(exit, out.error(&Error { message, ..error }));
            }
        }
    }
    Ok(exit)
}
