//! The manual says what the program does. `UPDATE_DOCS=1` rewrites what is generated.

use crate::support::Sandbox;
use std::fs;
use std::path::{Path, PathBuf};

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
fn assert_current(page: &str, expected: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(project(page), expected).unwrap();
    }
    assert_eq!(fs::read_to_string(project(page)).unwrap(), expected, "{page} is stale; run `UPDATE_DOCS=1 cargo test`");
}

/// Runs each `$ lazaret …` line of a page's console blocks in `examples/`, and puts its output under it.
#[test]
fn the_examples_in_the_guides_run_as_shown() {
    for page in [
        "README.md",
        "docs/stewards.md",
        "docs/parking.md",
        "docs/reviewers.md",
        "docs/scripting.md",
        "docs/month-end.md",
    ] {
        let mut sandbox = Sandbox::new();
        sandbox.now = Some("2027-01-04T08:00:00Z");
        ["positions.toml", "2026-12-31.csv"]
            .iter()
            .for_each(|name| sandbox.write(name, fs::read(project("examples").join(name)).unwrap()));
        for file in fs::read_dir(project("examples/month-end")).unwrap().map(Result::unwrap) {
            sandbox.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
        }
        let mut expected = String::new();
        let mut is_console = false;
        for line in fs::read_to_string(project(page)).unwrap().lines() {
            is_console = line == "```console" || (is_console && line != "```");
            if !is_console || line.starts_with(['$', '`']) {
                expected.extend([line, "\n"]);
            }
            if let Some(command) = line.strip_prefix("$ lazaret ").filter(|_| is_console) {
                let run = sandbox.run(command);
                assert!(matches!(run.code, Some(0 | 3)), "{command}: {}", run.stderr);
                let folder = sandbox.folder().canonicalize().unwrap();
                expected.push_str(&(run.stdout + &run.stderr).replace(folder.to_str().unwrap(), "…"));
            }
        }
        assert!(expected.contains("$ lazaret "), "{page} has no example");
        assert_current(page, &expected);
    }
}

#[test]
fn the_contract_in_the_reference_is_valid() {
    let page = fs::read_to_string(project("docs/contracts.md")).unwrap();
    let sandbox = Sandbox::with(page.split("```toml").nth(1).unwrap().split("```").next().unwrap());
    let status = sandbox.import(
        "f.csv",
        "id,as of,account,instrument,kind,qty,Price (USD)\np1,31/12/2026,ACC-7,US0378331005,equity,3,250\n",
        "",
        0,
    );
    assert_eq!((&status["batch"], &status["totals"][0]["sum"]), (&"positions/2026-12-31".into(), &"750.00".into()));
}

#[test]
fn the_reference_names_every_key_of_a_contract() {
    let pages = ["contracts", "lookups", "reconcile", "findings", "releases", "teams"]
        .map(|page| fs::read_to_string(project(&format!("docs/{page}.md"))).unwrap())
        .concat();
    let schema = Sandbox::new().json("schema", 0);
    let tables = schema["definitions"]
        .as_object()
        .unwrap()
        .values()
        .chain([&schema])
        .filter_map(|table| table["properties"].as_object());
    let words: Vec<&str> = pages.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    assert_eq!(
        tables.flat_map(|table| table.keys()).filter(|key| !words.contains(&key.as_str())).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn every_command_has_an_example_and_its_place_in_the_reference() {
    let sandbox = Sandbox::new();
    let help = |command: &str| sandbox.run(&format!("{command} -h")).exits(0).stdout;
    let subcommands = |text: &str| -> Vec<String> {
        let listed = text.split("Commands:\n").nth(1).unwrap_or_default().lines().take_while(|line| !line.is_empty());
        listed
            .filter(|line| !line.starts_with("   "))
            .filter_map(|line| line.split_whitespace().next())
            .filter(|name| *name != "help")
            .map(String::from)
            .collect()
    };
    let mut page =
        format!("# Commands\n\nMade from `lazaret -h`; `lazaret man` has the same.\n\n```text\n{}```\n", help(""));
    let mut commands = subcommands(&help(""));
    while !commands.is_empty() {
        let command = commands.remove(0);
        let text = help(&command);
        assert!(text.contains(&format!("Example:\n  lazaret {command}")), "{command} has no example");
        let own: Vec<&str> = text.split("\n\n").filter(|section| !section.starts_with("Global options:")).collect();
        page += &format!(
            "\n## {command}\n\n```text\n{}\n```\n",
            own.join("\n\n").trim_end().replace("  -h, --help", "  -h")
        );
        commands.splice(..0, subcommands(&text).iter().map(|name| format!("{command} {name}")));
    }
    assert_current(
        "docs/commands.md",
        &page
            .lines()
            .filter(|line| !line.starts_with("  -h "))
            .collect::<Vec<_>>()
            .join("\n")
            .replace("Options:\n\n", "")
            .replace("```\n#", "```\n\n#"),
    );
    sandbox.run("completions bash").exits(0).says("--expect-total");
    sandbox.run("man").exits(0).says(".TH lazaret");
}
