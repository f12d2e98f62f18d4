//! What goes on beside a command: its progress bar, and Ctrl-C.

use super::exit::INTERRUPTED;
use crate::support::Progress;
use crossbeam_channel::{RecvTimeoutError, Sender, bounded};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(100);
/// Quick commands show no bar.
const QUIET_TICKS: u32 = 3;
/// How long work has to stop by itself. Every step is atomic, so ending it after that loses nothing.
const GRACE_TICKS: u32 = 15;

pub struct Watch {
    progress: Progress,
    bar: Option<ProgressBar>,
    stop: Sender<()>,
    thread: JoinHandle<()>,
}

impl Watch {
    pub fn start(progress: &Progress) -> Self {
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, progress.cancel_flag()).ok();
        }

        // A file that may not grow is then an error like a full disk, and no sudden death.
        signal_hook::flag::register(SIGXFSZ, Arc::default()).ok();
        let bar =
            std::io::stderr().is_terminal().then(|| ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden()));
        let (stop, stopped) = bounded(0);
        let watched = progress.clone();
        let drawn = bar.clone();

        let thread = std::thread::spawn(move || {
            let mut ticks = 0;
            let mut cancelled_ticks = 0;
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                ticks += 1;
                cancelled_ticks += u32::from(watched.cancel_flag().load(Ordering::Relaxed));
                if cancelled_ticks > GRACE_TICKS {
                    drawn.inspect(ProgressBar::finish_and_clear);
                    std::process::exit(INTERRUPTED.into());
                }
                if let Some(bar) = drawn.as_ref().filter(|_| ticks >= QUIET_TICKS) {
                    draw(bar, &watched, ticks == QUIET_TICKS);
                }
            }
        });
        Self { progress: progress.clone(), bar, stop, thread }
    }

    pub fn bar(&self) -> Option<ProgressBar> {
        self.bar.clone()
    }

    /// Clears the bar, and says whether the command was interrupted.
    pub fn finish(self) -> bool {
        drop(self.stop);
        self.thread.join().ok();
        self.bar.inspect(ProgressBar::finish_and_clear);
        self.progress.cancel_flag().load(Ordering::Relaxed)
    }
}

fn draw(bar: &ProgressBar, progress: &Progress, is_first: bool) {
    if is_first && !bar.is_finished() {
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
    let Some(stage) = progress.stage().filter(|_| !bar.is_finished()) else { return };
    let template =
        if stage.total == 0 { "{spinner} {msg} {elapsed}" } else { "{msg} {wide_bar} {percent:>3}% {elapsed}" };
    bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.set_length(stage.total);
    bar.set_position(stage.done);
    bar.set_message(stage.label);
    bar.tick();
}
