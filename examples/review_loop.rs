//! Takes a file with one bad row from delivery to release, through the library.
//!
//! `cargo run --example review_loop`

use lazaret::{Action, Actor, Desk, Import, Remedy, Selection, load_contract};
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let folder = tempfile::tempdir()?;
    let desk = |name: &str| Desk::new(folder.path().join("lazaret.db"), Actor::current(Some(name.into())));

    let contract = load_contract(&examples.join("positions.toml"))?;
    let held = desk("importer").import(&Import::new(examples.join("2026-12-31.csv"), contract.into()))?.status;
    println!("{} is {}: {}", held.batch, held.state, held.causes[0].example);

    let row = Selection { ids: vec!["r2".into()], ..Selection::default() };
    let fix = Remedy::Actions(row, vec![Action::Set { column: "qty".into(), text: "1".into() }]);
    let proposal = desk("steward").propose(&held.batch.latest(), &fix, "confirmed by the desk")?.proposal;

    let reviewer = desk("reviewer");
    reviewer.approve(proposal.number, false)?;
    let published = reviewer.publish(&held.batch.latest(), false, false)?;
    let total = rust_decimal::Decimal::try_from(published.totals[0].sum)?;
    println!("{} is {}, and adds up to {total}", published.batch, published.state);
    Ok(())
}
