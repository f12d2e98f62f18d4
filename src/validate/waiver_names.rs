//! The names by which a user points at the cause of a finding.

use crate::contract::Contract;
use crate::model::{Cause, same_column};

/// The name under which exactly this cause is waived.
pub fn waiver_name(contract: &Contract, cause: Cause) -> String {
    match (cause.rule, cause.column()) {
        (Some(rule), _) => contract.rules[usize::from(rule)].name.clone(),
        (_, Some(column)) => format!("{}.{}", contract.fields[column].name, cause.code),
        _ => cause.code.to_string(),
    }
}

/// Whether `name` is the cause's rule, code or column, or `column.code`.
pub fn answers_to(contract: &Contract, name: &str, cause: Cause) -> bool {
    let column = cause.column().map(|column| contract.fields[column].name.as_str());
    [Some(waiver_name(contract, cause).as_str()), Some(cause.code.name()), column]
        .into_iter()
        .flatten()
        .any(|it| same_column(it, name))
}
