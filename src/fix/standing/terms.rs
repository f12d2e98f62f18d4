//! What a standing fix applies to, and until when.

use crate::block::Block;
use crate::contract::Contract;
use crate::fix::respell::Meaning;
use crate::model::Action;
use crate::revision::Selection;
use crate::stored;
use crate::support::{clip, list};
use jiff::civil::Date;
use serde::{Serialize, Serializer};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// The terms on which a proposal also applies to later deliveries of its dataset.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct StandingFix {
    /// The last day on which it applies.
    pub until: Date,
    /// What it does, and to which rows.
    #[serde(rename = "terms")]
    pub steps: Vec<StandingStep>,
    /// How many rows it was approved for.
    #[serde(rename = "approved_rows")]
    pub rows: u64,
    /// The hash of the contract that it was made under.
    #[serde(skip)]
    pub(crate) contract: String,
    /// The columns that it reads or writes.
    #[serde(skip)]
    pub(super) columns: BTreeSet<String>,
    /// The rules that it waives.
    #[serde(skip)]
    pub(super) rules: BTreeSet<String>,
}
stored_as!(struct StandingFix => stored::StandingFix { until, steps, rows, contract, columns, rules });

/// Some actions, and all that a row must meet to get them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StandingStep {
    pub(super) actions: Vec<Action>,
    /// It names no rows and no ids, which mean nothing in another delivery.
    pub(super) selection: Selection,
    pub(super) keys: Option<Keys>,
    /// By column, the cells that a `Set` replaced. Any other is a new question.
    pub(super) replaces: BTreeMap<String, BTreeSet<String>>,
    /// The very records that were dismissed.
    pub(super) records: Option<BTreeSet<String>>,
}
stored_as!(struct StandingStep => stored::StandingStep { actions, selection, keys, replaces, records });

/// The keys that a step is bound to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Keys {
    pub columns: Vec<String>,
    pub values: BTreeSet<Vec<String>>,
}
stored_as!(struct Keys => stored::Keys { columns, values });

/// A cell's value in canonical text, or the text that could not be read.
pub(super) fn cell_text(contract: &Contract, block: &Block, index: usize, column: usize) -> String {
    match Meaning::in_block(contract, block, index, column) {
        Meaning::Empty => String::new(),
        Meaning::Value(text) | Meaning::Unreadable(text) => text,
    }
}

impl StandingStep {
    fn conditions(&self) -> Vec<String> {
        let quoted = |text: &String| format!("{:?}", clip(text, 80));
        let selection = &self.selection;
        if selection.code.is_some_and(|code| code.is_break()) {
            return vec!["these very breaks are still there, with the same differences".into()];
        }
        let mut parts = Vec::new();
        if let Some(keys) = &self.keys {
            let values = list(keys.values.iter().map(|key| key.join("/")));
            parts.push(format!("{} is {values}", keys.columns.join("/")));
        }
        parts.extend(self.records.iter().map(|records| format!("the record is {}", list(records.iter().map(quoted)))));
        let cells =
            |(column, texts): (&String, &BTreeSet<String>)| format!("{column} is {}", list(texts.iter().map(quoted)));
        parts.extend(self.replaces.iter().map(cells));
        parts.extend(selection.condition.clone());

        // A value that the step also replaces has just been named.
        let is_new = |value: &&String| !self.replaces.values().any(|texts| texts.contains(value.trim()));
        let finding = [
            selection.code.map(|code| format!(" as {code}")),
            selection.finding.as_ref().map(|name| format!(" by {name}")),
            selection.column.as_ref().map(|column| format!(" for {column}")),
            selection.value.as_ref().filter(is_new).map(|value| format!(" with the value {}", quoted(value))),
        ];
        let finding: String = finding.into_iter().flatten().collect();
        match selection.state {
            _ if !finding.is_empty() => parts.push(format!("the row is rejected{finding}")),
            Some(state) => parts.push(format!("the row is {state}")),
            None => {}
        }
        parts
    }
}

impl fmt::Display for StandingStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let actions = Vec::from_iter(self.actions.iter().map(ToString::to_string)).join(" and ");
        write!(f, "{actions} where {}", self.conditions().join(" and "))
    }
}

impl Serialize for StandingStep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl StandingFix {
    /// `set ccy=USD where ccy is "UDS"`.
    pub fn in_a_line(&self) -> String {
        list(&self.steps)
    }

    /// Whether this is one of its actions.
    pub(crate) fn does(&self, action: &Action) -> bool {
        self.steps.iter().any(|step| step.actions.contains(action))
    }

    /// What it will do to later deliveries, in a line for each step.
    pub fn in_words(&self) -> Vec<String> {
        self.steps.iter().map(|step| format!("in later deliveries until {}, {step}", self.until)).collect()
    }

    /// The same terms under the contract in force, for longer.
    pub(crate) fn renewed(&self, contract: &Contract, until: Date) -> Self {
        Self { until, contract: contract.hash.clone(), ..self.clone() }
    }
}
