//! The explanation of breaks, as a standing fix.

use super::terms::{StandingFix, StandingStep};
use crate::contract::Contract;
use crate::model::{Action, Fix, same_column};
use crate::revision::Selection;
use crate::value::Code;
use jiff::civil::Date;

impl StandingFix {
    /// It lists no keys: a later break finds its explanation on the same break of an earlier batch.
    ///
    /// `None` if the fixes explain no break.
    pub(crate) fn of_explanation(contract: &Contract, fixes: &[Fix], until: Date) -> Option<Self> {
        let is_waived = |code: &Code| {
            fixes.iter().any(|fix| matches!(&fix.action, Action::Waive(name) if same_column(name, code.name())))
        };
        let step = |code: Code| StandingStep {
            actions: vec![Action::Waive(code.to_string())],
            selection: Selection { code: Some(code), ..Selection::default() },
            keys: None,
            replaces: Default::default(),
            records: None,
        };
        let steps =
            Vec::from_iter([Code::OnlyLeft, Code::OnlyRight, Code::Differs].into_iter().filter(is_waived).map(step));
        let fix = Self {
            until,
            steps,
            rows: fixes.iter().map(|fix| fix.rows.len() as u64).sum(),
            contract: contract.hash.clone(),
            columns: [].into(),
            rules: [].into(),
        };
        Some(fix).filter(|it| !it.steps.is_empty())
    }
}
