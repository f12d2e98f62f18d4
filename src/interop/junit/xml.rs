//! Test cases as XML, in the form that the schema of Jenkins's xUnit plugin allows.

use crate::support::visible;
use std::collections::HashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Passed,
    /// It holds the batch.
    Failed,
    /// It blocks nothing, and is no pass either.
    Warned,
    /// It could not be tested, on some rows or on all.
    NotRun,
    /// The check itself could not be made.
    Error,
}

#[derive(Debug)]
pub(super) struct Case {
    /// `columns`, `rules` and so on.
    pub group: &'static str,
    pub name: String,
    pub outcome: Outcome,
    pub message: String,
    /// Lines that follow the message.
    pub details: Vec<String>,
}

/// XML 1.0 has no way to write most control characters, so they become signs, as on a terminal.
fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in visible(text).chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\u{fffe}' | '\u{ffff}' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(c),
        }
    }
    out
}

pub(super) fn document(dataset: &str, suite: &str, properties: &[(&str, String)], cases: &[Case]) -> String {
    let count = |outcomes: &[Outcome]| cases.iter().filter(|case| outcomes.contains(&case.outcome)).count();
    let counts = format!(
        r#"tests="{}" failures="{}" errors="{}""#,
        cases.len(),
        count(&[Outcome::Failed]),
        count(&[Outcome::Error])
    );
    let skipped = count(&[Outcome::Warned, Outcome::NotRun]);

    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml += &format!("<testsuites name=\"lazaret check\" {counts}>\n");
    xml += &format!("  <testsuite name=\"{}\" {counts} skipped=\"{skipped}\" time=\"0\">\n", escaped(suite));
    xml += "    <properties>\n";
    for (name, value) in properties {
        xml += &format!("      <property name=\"{name}\" value=\"{}\"/>\n", escaped(value));
    }
    xml += "    </properties>\n";

    // GitLab keeps only the first case of a name.
    let mut seen = HashMap::<(&str, String), u32>::new();
    for case in cases {
        let name = escaped(&case.name);
        let times = seen.entry((case.group, name.clone())).and_modify(|times| *times += 1).or_insert(1);
        let name = if *times == 1 { name } else { format!("{name} ({times})") };
        xml += &format!("    <testcase classname=\"{}.{}\" name=\"{name}\" time=\"0\"", escaped(dataset), case.group);
        xml += &result(case).map_or("/>\n".into(), |result| format!(">\n      {result}\n    </testcase>\n"));
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

fn result(case: &Case) -> Option<String> {
    let (element, kind) = match case.outcome {
        Outcome::Passed => return None,
        Outcome::Failed => ("failure", "held"),
        Outcome::Warned => ("skipped", "warning"),
        Outcome::NotRun => ("skipped", "not_run"),
        Outcome::Error => ("error", "error"),
    };
    // Some servers show only the attribute, and some only the text.
    let lines: Vec<String> = [&case.message].into_iter().chain(&case.details).map(|line| escaped(line)).collect();
    Some(format!("<{element} type=\"{kind}\" message=\"{}\">{}</{element}>", lines[0], lines.join("\n")))
}
