//! The state of the screens, and how events and finished jobs change it.

use super::jobs::{Handle, Job, Query, Round, Workers};
use super::keys::{Command, command_for};
use super::paint::{Hit, Move, good, trouble};
use super::popup::{Popup, Trials};
use super::screens::{Approvals, Batches, History, Release, Screen, Triage};
use crate::model::BatchName;
use crate::ops::{BatchLine, Desk};
use crate::support::{ErrorKind, Result};
use crate::views::Overview;
use crossbeam_channel::Receiver;
use crossterm::event::{Event, KeyCode, KeyEventKind, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What only the real terminal can do.
pub(super) enum Request {
    Copy(String),
    Mouse,
    Suspend,
}

/// What happens on screen when an act has succeeded.
type Sequel = Box<dyn FnOnce(&mut App) + Send>;

/// The one thing that the user has asked to be done. Keys wait for it.
pub(super) struct Act {
    job: Job<Sequel>,
    /// The dialog that started it, which comes back with its text if it fails.
    pub retry: Option<Popup>,
}

/// The review screens, apart from any terminal.
pub struct App {
    /// Whether colours are used. Nothing is said by colour alone.
    pub has_colour: bool,
    pub(super) has_mouse: bool,
    pub(super) is_demo: bool,
    pub(super) is_quitting: bool,
    pub(super) workers: Workers,
    finished: Receiver<()>,
    version: i64,
    pub(super) overview: Query<i64, Overview>,
    pub(super) screen: Screen,
    /// Which of the screen's panes has the keys.
    pub(super) focus: usize,
    /// The batch that Triage, Release and History are about.
    pub(super) batch: Option<BatchName>,
    pub(super) batches: Batches,
    pub(super) triage: Triage,
    pub(super) approvals: Approvals,
    pub(super) release: Release,
    pub(super) history: History,
    pub(super) popup: Option<Popup>,
    pub(super) trials: Trials,
    pub(super) act: Option<Act>,
    /// The act, or else the job that was started last.
    pub(super) busy: Option<Handle>,
    /// Keys that were typed ahead of what they act on.
    typed: VecDeque<Event>,
    pub(super) message: Option<Line<'static>>,
    pub(super) requests: Vec<Request>,
    /// What the last frame drew where, for the mouse.
    pub(super) hits: Vec<(Rect, Hit)>,
}

impl App {
    /// Opens a store, at a batch if one is named.
    pub fn new(desk: &Desk, batch: Option<&BatchName>) -> Result<Self> {
        let (workers, finished) = Workers::new(desk.detached());
        let status = batch.map(|batch| workers.desk.status(&batch.latest())).transpose()?;
        let mut app = Self {
            has_colour: true,
            has_mouse: false,
            is_demo: false,
            is_quitting: false,
            version: workers.desk.data_version()?,
            workers,
            finished,
            overview: Query::default(),
            screen: status.as_ref().map_or(Screen::Batches, |status| Screen::for_state(status.state)),
            focus: 0,
            batch: status.map(|status| status.batch),
            batches: Batches::default(),
            triage: Triage::default(),
            approvals: Approvals::default(),
            release: Release::default(),
            history: History::default(),
            popup: None,
            trials: Trials::default(),
            act: None,
            busy: None,
            typed: VecDeque::new(),
            message: None,
            requests: Vec::new(),
            hits: Vec::new(),
        };
        app.sync();
        Ok(app)
    }

    /// Opens a store on which the user plays both roles.
    pub fn demo(desk: &Desk) -> Result<Self> {
        Ok(Self { is_demo: true, ..Self::new(desk, None)? })
    }

    /// Whether the user has asked to leave.
    pub fn has_quit(&self) -> bool {
        self.is_quitting
    }

    /// Takes a key, a paste or a click. A key whose subject is still being read waits for it.
    pub fn handle(&mut self, event: Event) {
        match &event {
            Event::Key(key) if key.kind == KeyEventKind::Release => return,
            Event::Key(key) => match command_for(self.screen, *key) {
                Some(command @ (Command::Quit | Command::Suspend)) if key.code != KeyCode::Char('q') => {
                    return self.run(command);
                }
                Some(Command::Back) if self.act.is_some() || !self.typed.is_empty() => {
                    self.typed.clear();
                    return self.act.iter().for_each(|act| act.job.handle.cancel());
                }
                _ => {}
            },
            Event::Paste(_) => {}
            Event::Mouse(mouse) if self.act.is_none() && self.typed.is_empty() => self.point(*mouse),
            _ => return,
        }
        self.typed.push_back(event);
        self.advance();
    }

    /// Notices what a script or a colleague has done to the store, and says whether there was anything.
    pub fn look_for_changes(&mut self) -> bool {
        match self.workers.desk.data_version() {
            Ok(version) => std::mem::replace(&mut self.version, version) != version,
            Err(error) => self.message.replace(trouble(&error)).is_none(),
        }
    }

    /// Waits until all that was asked for is done and on screen.
    pub fn settle(&mut self) {
        while !self.settle_by(Instant::now() + Duration::from_secs(1)) {}
    }

    pub(super) fn settle_by(&mut self, deadline: Instant) -> bool {
        self.advance();
        while self.busy.is_some() && self.finished.recv_deadline(deadline).is_ok() {
            self.advance();
        }
        self.busy.is_none()
    }

    pub(super) fn finished_jobs(&self) -> Receiver<()> {
        self.finished.clone()
    }

    /// Lets a write that is under way end cleanly.
    pub(super) fn stop(&mut self) {
        self.act.take().into_iter().for_each(|act| act.job.stop());
    }

    fn advance(&mut self) {
        self.finish_act();
        self.sync();
        while let Some(event) = self.typed.pop_front() {
            if self.must_wait(&event) {
                return self.typed.push_front(event);
            }
            match event {
                Event::Key(key) => {
                    self.message = None;
                    match self.popup.take() {
                        Some(popup) => self.key_in_popup(popup, key),
                        None => command_for(self.screen, key).into_iter().for_each(|command| self.run(command)),
                    }
                }
                Event::Paste(text) => self.paste(&text),
                _ => {}
            }
            self.sync();
        }
    }

    /// Whether the user is waiting for work, rather than it filling in a detail.
    pub(super) fn is_awaiting(&self) -> bool {
        self.act.is_some()
            || self.trials.is_pending()
            || self.history.comparison.is_pending()
            || self.screen_is_pending(false)
    }

    fn must_wait(&self, event: &Event) -> bool {
        let is_reading = |is_move: bool| self.overview.is_pending() || self.screen_is_pending(is_move);
        match (event, &self.popup) {
            _ if self.act.is_some() => true,
            (Event::Key(key), Some(Popup::Editor(_))) => key.code == KeyCode::Enter && self.trials.is_pending(),
            (Event::Key(key), Some(Popup::Palette(_))) => key.code == KeyCode::Enter && is_reading(false),
            (Event::Key(key), None) => match command_for(self.screen, *key) {
                None | Some(Command::Back | Command::Quit | Command::Help | Command::Palette) => false,
                Some(Command::Go(_)) => self.overview.is_pending(),
                Some(
                    Command::Move(_) | Command::NextPane | Command::PreviousPane | Command::Sort | Command::Filter,
                ) => is_reading(true),
                Some(_) => is_reading(false),
            },
            _ => false,
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let hit = self.hits.iter().rfind(|(area, _)| area.contains(at)).map(|(_, hit)| *hit);
        let wheel = match mouse.kind {
            MouseEventKind::ScrollDown => Some(Move::By(3)),
            MouseEventKind::ScrollUp => Some(Move::By(-3)),
            MouseEventKind::Down(_) => None,
            _ => return,
        };

        match (&mut self.popup, hit, wheel) {
            (Some(Popup::Dialog(dialog)), _, Some(step)) => dialog.scroll.go(step),
            (None, Some(Hit::Tab(screen)), None) => self.run(Command::Go(screen)),
            (None, Some(Hit::Pane(pane, row)), _) => {
                self.focus = pane;
                wheel.or(row.map(Move::To)).into_iter().for_each(|step| self.run(Command::Move(step)));
            }
            _ => {}
        }
    }

    fn queries(&mut self) -> Vec<&mut dyn Round> {
        let approvals = &mut self.approvals;
        let history = &mut self.history;
        let mut all: Vec<&mut dyn Round> = vec![&mut self.overview, &mut self.trials, &mut self.batches.arrivals];
        all.extend::<[&mut dyn Round; 2]>([&mut approvals.review, &mut self.release.sign_off]);
        all.extend::<[&mut dyn Round; 2]>([&mut history.events, &mut history.comparison]);
        all.extend(self.triage.queries());
        all
    }

    /// Has the screen say what it shows now, and starts whatever is missing.
    pub(super) fn sync(&mut self) {
        self.queries().into_iter().for_each(Round::begin);
        self.overview.want(&self.workers, self.version, Desk::overview);
        if let Some(overview) = self.overview().cloned() {
            self.sync_screen(&overview);
        }
        self.sync_editor();
        let running = self.queries().into_iter().filter_map(Round::end).max_by_key(|job| job.started);
        self.busy = self.act.as_ref().map(|act| act.job.handle.clone()).or(running);
    }

    pub(super) fn overview(&self) -> Option<&Arc<Overview>> {
        self.overview.last().map(|(_, overview)| overview)
    }

    /// The current batch, in brief.
    pub(super) fn line(&self) -> Option<&BatchLine> {
        self.overview()?.batches.iter().find(|line| Some(&line.batch) == self.batch.as_ref())
    }

    /// Does `work` on another thread, and then `sequel` here.
    pub(super) fn act<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Desk) -> Result<T> + Send + 'static,
        sequel: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let job =
            self.workers.start(|desk| work(desk).map(|done| Box::new(|app: &mut Self| sequel(app, done)) as Sequel));
        self.act = Some(Act { job, retry: None });
    }

    fn finish_act(&mut self) {
        let Some(result) = self.act.as_ref().and_then(|act| act.job.take()) else { return };
        let retry = self.act.take().and_then(|act| act.retry);
        self.look_for_changes();
        match result {
            Ok(sequel) => sequel(self),
            Err(error) => {
                // What was typed ahead counted on success.
                self.typed.clear();
                self.message = Some(trouble(&error));
                match error.kind {
                    ErrorKind::Conflict => self.triage.bench.replace(None),
                    _ => self.popup = retry,
                }
            }
        }
    }

    pub(super) fn announce(&mut self, news: String) {
        self.message = Some(good(news));
    }
}
