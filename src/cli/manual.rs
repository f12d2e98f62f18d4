//! `schema`, `completions` and `man`: what other tools need to know of lazaret.

use super::args::Cli;
use super::out::Out;
use crate::contract::spec::Spec;
use crate::support::{IoContext, Result};
use clap::CommandFactory;
use std::path::Path;

pub fn schema(out: &mut Out) -> Result<()> {
    // Editors' TOML support stops at this draft.
    let schema =
        schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Spec>().to_value();
    if out.is_json {
        out.json(&schema);
        return Ok(());
    }
    Ok(writeln!(out.stream(), "{schema:#}")?)
}

pub fn completions(shell: clap_complete::Shell, out: &mut Out) -> Result<()> {
    // The generator panics if its writer fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "lazaret", &mut script);
    Ok(out.stream().write_all(&script)?)
}

pub fn man(folder: Option<&Path>, out: &mut Out) -> Result<()> {
    match folder {
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
            .context("write to", folder),
        None => Ok(clap_mangen::Man::new(Cli::command()).render(out.stream())?),
    }
}
