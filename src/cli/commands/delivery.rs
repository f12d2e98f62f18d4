//! The options that `import` and `check` share.

use crate::cli::parsers::parsed;
use crate::model::{ControlTotal, Controls};
use crate::ops::Import;
use crate::support::Result;
use crate::validate::load_contract;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(clap::Args)]
pub struct DeliveryArgs {
    /// The contract
    #[arg(long, short, value_name = "C")]
    contract: PathBuf,
    /// The batch's name, instead of the one that the contract gives
    #[arg(long, value_name = "NAME")]
    batch: Option<String>,
    /// The source's count of records
    #[arg(long, value_name = "N")]
    expect_rows: Option<u64>,
    /// The source's total of a column; repeat it for each column or currency
    #[arg(long, value_name = "COL[:UNIT]=AMOUNT", value_parser = parsed::<ControlTotal>)]
    expect_total: Vec<ControlTotal>,
    /// The source's hash of the file
    #[arg(long, value_name = "H")]
    expect_sha256: Option<String>,
}

impl DeliveryArgs {
    pub(super) fn import(&self, file: &Path) -> Result<Import> {
        let controls =
            Controls { rows: self.expect_rows, totals: self.expect_total.clone(), sha256: self.expect_sha256.clone() };
        Ok(Import {
            batch: self.batch.clone(),
            controls,
            ..Import::new(file, Arc::new(load_contract(&self.contract)?))
        })
    }
}
