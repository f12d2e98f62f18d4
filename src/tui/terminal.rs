//! The real terminal: taking it over, the event loop, and giving it back whatever happens.

use super::app::{App, TerminalRequest};
use crate::support::Result;
use crossbeam_channel::{select, tick, unbounded};
use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, terminal};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGTSTP};
use std::io::{self, BufWriter, Stdout, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How often the store is asked whether it has changed, and progress is drawn.
const TICK: Duration = Duration::from_millis(150);
/// How long a frame waits for what it shows, so that quick reads never flicker.
const GRACE: Duration = Duration::from_millis(4);

type RawTerminal = Terminal<CrosstermBackend<BufWriter<Stdout>>>;

/// Gives the terminal back when it is dropped.
struct GiveBackOnDrop;

impl Drop for GiveBackOnDrop {
    fn drop(&mut self) {
        give_back();
    }
}

fn take(with_mouse: bool) -> io::Result<RawTerminal> {
    terminal::enable_raw_mode()?;
    execute!(stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableBracketedPaste)?;
    set_mouse(with_mouse)?;
    Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, stdout())))
}

fn set_mouse(is_on: bool) -> io::Result<()> {
    if is_on { execute!(stdout(), EnableMouseCapture) } else { execute!(stdout(), DisableMouseCapture) }
}

/// Once is enough: leaving the alternate screen again would move the cursor over a panic's message.
fn give_back() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        execute!(stdout(), DisableMouseCapture, DisableBracketedPaste, LeaveAlternateScreen, cursor::Show).ok();
        terminal::disable_raw_mode().ok();
    }
}

pub fn run(mut app: App) -> Result<()> {
    app.has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let is_ended = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, is_ended.clone())?;
    }
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        give_back();
        report_panic(panic);
    }));
    let _taken = GiveBackOnDrop;
    let result = serve(&mut app, &is_ended);
    app.stop();
    result
}

fn serve(app: &mut App, is_ended: &AtomicBool) -> Result<()> {
    let mut screen = take(false)?;
    let (sender, events) = unbounded();
    let finished = app.finished_jobs();
    std::thread::spawn(move || while event::read().is_ok_and(|event| sender.send(event).is_ok()) {});

    let ticks = tick(TICK);
    let minutes = tick(Duration::from_secs(60));
    let mut is_stale = true;
    while !is_ended.load(Ordering::Relaxed) {
        if is_stale {
            app.settle_by(Instant::now() + GRACE);
            if app.has_quit() {
                break;
            }
            do_requests(app, &mut screen)?;
            // A job that panics gives the terminal back, and its message must stay readable.
            if terminal::is_raw_mode_enabled()? {
                screen.draw(|frame| app.draw(frame))?;
            }
            // The frame has shown how many rows there is room for.
            app.sync();
        }
        is_stale = select! {
            recv(events) -> event => {
                let Ok(event) = event else { break };
                std::iter::once(event).chain(events.try_iter()).for_each(|event| app.handle(event));
                true
            }
            recv(finished) -> _ => true,
            recv(ticks) -> _ => app.look_for_changes() || app.is_busy(),
            // Ages move on by themselves.
            recv(minutes) -> _ => true,
        };
    }
    Ok(())
}

fn do_requests(app: &mut App, screen: &mut RawTerminal) -> Result<()> {
    for request in app.take_terminal_requests() {
        match request {
            TerminalRequest::Copy(text) => execute!(stdout(), CopyToClipboard::to_clipboard_from(text))?,
            TerminalRequest::Mouse => set_mouse(app.has_mouse())?,
            TerminalRequest::Suspend => {
                give_back();
                signal_hook::low_level::raise(SIGTSTP)?;
                *screen = take(app.has_mouse())?;
            }
        }
    }
    Ok(())
}
