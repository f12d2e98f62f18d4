//! A disk that runs out of room stops a command with a message, and loses nothing.

use super::crashes::jobs;
use super::{Probe, copy_files};
use crate::support::{Run, Sandbox};
use std::fs;

/// Whether the run failed, as it then must: by its own choice, and naming the cause.
fn ran_out(run: Run) -> bool {
    let names_the_cause = ["disk", "space", "too large"].iter().any(|word| run.stderr.contains(word));
    assert!(run.code == Some(0) || (run.code == Some(1) && names_the_cause), "{:?}: {}", run.code, run.stderr);
    assert!(!run.stderr.contains("damaged"), "{}", run.stderr);
    run.code == Some(1)
}

#[test]
fn files_that_may_not_grow_lose_nothing() {
    for job in jobs(2_000) {
        let failures = [0, 40, 100, 300, 600].into_iter().filter(|kilobytes| {
            println!("{} within {kilobytes} KB", job.line);
            let sandbox = job.start.duplicate();
            let has_failed = ran_out(sandbox.shell(&format!(
                "ulimit -f {kilobytes}; LAZARET_NOW={} lazaret {}",
                sandbox.now.unwrap(),
                job.line
            )));
            job.recover(&sandbox);
            has_failed
        });
        assert!(failures.count() >= 2, "{}", job.line);
    }
}

/// A sandbox that is a small file system of its own.
struct Mounted(Sandbox);

impl Drop for Mounted {
    fn drop(&mut self) {
        std::process::Command::new("umount").arg(self.0.folder()).status().ok();
    }
}

#[test]
#[ignore = "needs root, to mount a tmpfs"]
fn a_full_disk_loses_nothing() {
    for job in jobs(5_000) {
        let mut failures = 0;
        for free_kilobytes in (0..).map(|step: u64| step * 24) {
            let mut disk = Mounted(Sandbox::new());
            disk.0.now = job.start.now;
            disk.0.shell("mount -t tmpfs -o size=16m tmpfs \"$PWD\"").exits(0);
            copy_files(job.start.folder(), disk.0.folder());
            let room = rustix::fs::statvfs(disk.0.folder()).map(|it| it.f_bavail * it.f_frsize).unwrap();
            disk.0.write("ballast", vec![1; (room - free_kilobytes * 1024) as usize]);
            let has_failed = ran_out(disk.0.run(job.line));
            fs::remove_file(disk.0.path("ballast")).unwrap();
            job.recover(&disk.0);
            if !has_failed {
                break;
            }
            failures += 1;
        }
        println!("{}: ran out of room at {failures} sizes", job.line);
        assert!(failures > 0);
    }
}
