//! What a fix does, what to suggest, and how fixes carry to a redelivery.
//!
//! [`apply`] is the one function from a revision and some fixes to their outcome.

mod additions;
mod apply;
mod approved;
mod breaks;
mod carried_over;
mod carry_over;
mod changes;
mod columns;
mod corrections;
mod dismissal;
mod fate;
mod formula;
mod grouping;
mod held_back;
mod kept_cells;
mod looked_up;
mod matching;
mod net;
mod parking;
mod patch;
mod redelivery;
mod respell;
mod row_actions;
mod standing;
mod successors;
mod suggest;
mod unapproved;
mod waive;

pub use additions::place_at_gap;
pub use apply::{Outcome, apply};
pub use breaks::check_only_explains;
pub use carried_over::{CarriedFix, FixFate, KeptFixes, Lapse};
pub use carry_over::{CarriedOver, carry_over};
pub use changes::{Change, Changes, review, review_up_to, unnamed_cause};
pub use columns::{fields_at_fault, inputs_behind};
pub use fate::{Carried, Fate};
pub use formula::{formulas, work_out};
pub use grouping::{grouped, in_a_line, in_a_line_with};
pub use held_back::{first_unseen_row, split_fixes};
pub use looked_up::{looked_up, looked_up_by};
pub use net::{net_steps, without_rows};
pub use patch::{Patch, PatchFault, PatchProblem, Question, Written, read_patch};
pub use redelivery::{reconcile, reconcile_parked};
pub use respell::Respelling;
pub use standing::{Answers, Binding, LaterUse, Reach, StandingFix, rows_that_can_stand};
pub use suggest::{Precedents, Suggester};
