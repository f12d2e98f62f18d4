//! The options that pick rows.

use crate::model::RowState;
use crate::revision::{ParkedScope, Selection};
use crate::value::Code;

/// The options that pick rows.
#[derive(clap::Args)]
#[command(next_help_heading = "Which rows (joined by AND)")]
pub struct Which {
    /// By number; repeat it, or use commas, for several
    #[arg(long = "row", value_name = "N", value_delimiter = ',')]
    rows: Vec<u64>,
    /// By the source's own id; repeat it for several
    #[arg(long = "id", value_name = "ID", allow_hyphen_values = true)]
    ids: Vec<String>,
    /// Rows with an open finding of this code
    #[arg(long)]
    code: Option<Code>,
    /// Rows with an open finding on this column
    #[arg(long, value_name = "COL")]
    column: Option<String>,
    /// Rows with an open finding whose raw value is this
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    value: Option<String>,
    /// Rows for which a SQL-style condition is true
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    condition: Option<String>,
    /// Rows in this state
    #[arg(long)]
    state: Option<StateArg>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StateArg {
    /// It counts in totals and releases
    Accepted,
    /// It has an open finding
    Quarantined,
    /// A real record, left out by decision
    Excluded,
    /// Never a record, by decision; or one that another batch has
    Dismissed,
    /// Excluded until a question about it is answered
    Parked,
    /// Parked, and not in the latest delivery
    Absent,
}

impl StateArg {
    fn state(self) -> RowState {
        match self {
            Self::Accepted => RowState::Accepted,
            Self::Quarantined => RowState::Quarantined,
            Self::Excluded | Self::Parked | Self::Absent => RowState::Excluded,
            Self::Dismissed => RowState::Dismissed,
        }
    }

    fn parked(self) -> Option<ParkedScope> {
        match self {
            Self::Parked => Some(ParkedScope::All),
            Self::Absent => Some(ParkedScope::Absent),
            _ => None,
        }
    }
}

impl Which {
    /// The selection, of rows in `state` unless another is asked for.
    pub fn selection_in(&self, state: RowState) -> Selection {
        Selection { state: Some(self.state.map_or(state, StateArg::state)), ..self.selection() }
    }

    pub fn selection(&self) -> Selection {
        Selection {
            rows: self.rows.clone(),
            ids: self.ids.clone(),
            code: self.code,
            column: self.column.clone(),
            value: self.value.clone(),
            condition: self.condition.clone(),
            state: self.state.map(StateArg::state),
            parked: self.state.and_then(StateArg::parked),
            finding: None,
        }
    }
}
