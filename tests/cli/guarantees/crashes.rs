//! A crash or an I/O error at any step leaves the old state or the new, and a retry finishes the job once.

use super::{CURRENT, Probe, files, positions, published};
use crate::support::{ONE_BAD_ROW, POSITIONS, Sandbox};
use serde_json::Value;
use std::path::PathBuf;
use std::time::Instant;

/// A command, and the state in which it is about to be run.
pub struct Job {
    pub start: Sandbox,
    pub line: &'static str,
    old: Seen,
    new: Seen,
    finished: Finished,
}

/// What users and readers see. The store and `current/` change one after the other, each in one step.
struct Seen {
    store: Vec<Value>,
    current: Option<Vec<u8>>,
}

/// What a job leaves, however often it was tried: its events, and nothing staged or half written.
#[derive(Debug, PartialEq)]
struct Finished {
    events: String,
    files: Vec<PathBuf>,
    deliveries_parts_and_free_pages: [i64; 3],
}

fn seen(sandbox: &Sandbox) -> Seen {
    let run = sandbox.run("status positions/day --json");
    assert!(matches!(run.code, Some(0 | 2 | 3)), "{}", run.stderr);
    let facts = |status: &Value| ["revision", "state", "rows", "totals"].map(|key| status[key].clone());
    Seen { store: run.objects().iter().flat_map(facts).collect(), current: std::fs::read(sandbox.path(CURRENT)).ok() }
}

fn finished(sandbox: &Sandbox) -> Finished {
    let events = "SELECT group_concat(body ->> 'summary', '; ' ORDER BY seq) FROM event";
    let events: String = sandbox.database().query_row(events, [], |row| row.get(0)).unwrap();
    let counts = ["SELECT count(*) FROM delivery", "SELECT count(data) FROM part", "PRAGMA freelist_count"];
    Finished {
        events: events.replace(sandbox.folder().to_str().unwrap(), ""),
        deliveries_parts_and_free_pages: counts.map(|sql| sandbox.number(sql)),
        files: files(sandbox.folder()).into_keys().collect(),
    }
}

impl Job {
    fn new(start: Sandbox, line: &'static str) -> Self {
        let done = start.duplicate();
        done.run(line).exits(0);
        Self { old: seen(&start), new: seen(&done), finished: finished(&done), start, line }
    }

    /// Checks what a run that was cut off has left in a copy of the start, and what a retry makes of it.
    pub fn recover(&self, sandbox: &Sandbox) {
        let now = seen(sandbox);
        let states = [&self.old, &self.new];
        assert!(states.iter().any(|it| it.store == now.store), "a mixed state: {:?}", now.store);
        assert!(states.iter().any(|it| it.current == now.current), "current/ has a partial file");
        if self.line.starts_with("retract") && now.store == self.new.store && now.current.is_some() {
            sandbox.run("verify").exits(1).says("run `lazaret retract` again");
        } else if sandbox.path("lazaret.db").exists() {
            sandbox.run("verify").exits(0);
        }
        if !sandbox.path("copy.db").exists() {
            sandbox.run(self.line).exits(0);
        }
        let end = seen(sandbox);
        assert!(end.store == self.new.store && end.current == self.new.current, "not finished: {:?}", end.store);
        assert_eq!(finished(sandbox), self.finished);
        let store = if self.line.starts_with("backup") { "copy.db" } else { "lazaret.db" };
        sandbox.run(&format!("verify --store {store}")).exits(0);
    }

    fn fail_at_every_step(&self) {
        for (how, code) in [("crash", None), ("error", Some(1))] {
            for step in 1.. {
                println!("{how} at step {step} of {}", self.line);
                let sandbox = self.start.duplicate();
                let mut command = sandbox.command(self.line);
                let run = command.env("LAZARET_FAIL_AT", format!("{step}:{how}")).output().unwrap();
                if run.status.success() {
                    assert!(step > 3, "the program has no fail points");
                    break;
                }
                assert_eq!(run.status.code(), code, "{run:?}");
                self.recover(&sandbox);
            }
        }
    }
}

/// The six jobs that write, on a file of so many rows.
pub fn jobs(rows: u32) -> impl Iterator<Item = Job> {
    let mut sandbox = Sandbox::with(&format!("{POSITIONS}retention.raw = 'none'"));
    sandbox.now = Some("2027-01-01T00:00:00Z");
    sandbox.write("day.csv", positions(rows, 1));
    let lines = [
        "import day.csv -c c.toml",
        "approve 1 --as reviewer",
        "publish positions/day",
        "backup copy.db",
        "prune --yes",
        "retract positions/day --reason wrong",
    ];
    lines.into_iter().map(move |line| {
        if line.starts_with("approve") {
            sandbox.run("propose positions/day --where 'qty < 500' --set qty=500 --reason checked").exits(0);
        }
        let job = Job::new(sandbox.duplicate(), line);
        if !line.starts_with("backup") {
            sandbox.run(line).exits(0);
        }
        job
    })
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn each_step_of_each_command_can_fail() {
    jobs(20).for_each(|job| job.fail_at_every_step());
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no fail points")]
fn each_step_of_a_redelivery_that_is_published_over_a_release_can_fail() {
    let mut sandbox = published();
    sandbox.now = Some("2200-01-01T00:00:00Z");
    sandbox.write("day.csv", ONE_BAD_ROW.replace("bad", "1").replace("r3,3", "r3,4"));
    let line = "import day.csv -c c.toml --revise --reason restated";
    Job::new(sandbox.duplicate(), line).fail_at_every_step();
    sandbox.run(line).exits(0);
    Job::new(sandbox, "publish positions/day --as reviewer").fail_at_every_step();
}

#[test]
#[ignore = "takes a minute"]
fn each_command_can_be_killed_at_any_moment() {
    let mut rng = fastrand::Rng::with_seed(1);
    for job in jobs(40_000) {
        let timed = job.start.duplicate();
        let began = Instant::now();
        timed.run(job.line).exits(0);
        let whole = began.elapsed();
        let mut killed = 0;
        for _ in 0..12 {
            let sandbox = job.start.duplicate();
            let mut child = sandbox.start(job.line);
            std::thread::sleep(whole * rng.u32(..100) / 100);
            child.kill().unwrap();
            killed += u32::from(child.wait().unwrap().code().is_none());
            job.recover(&sandbox);
        }
        println!("{}: killed {killed} times", job.line);
        assert!(killed > 0);
    }
}

#[test]
fn only_a_debug_build_has_fail_points() {
    let program = std::fs::read(crate::support::BINARY).unwrap();
    assert_eq!(memchr::memmem::find(&program, b"LAZARET_FAIL_AT").is_some(), cfg!(debug_assertions));
}
