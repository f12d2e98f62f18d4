//! What the app holds, and how requests and finished jobs change it.

use crate::model::BatchName;
use crate::ops::Desk;
use crate::support::{ErrorKind, Result};
use crate::tui::command::{Command, Tab, Unavailable, unless};
use crate::tui::context::ScreenContext;
use crate::tui::jobs::{Job, JobHandle, Workers};
use crate::tui::keys::tabs;
use crate::tui::loader::{AnyLoader, Loader};
use crate::tui::paint::{Hit, trouble};
use crate::tui::popup::Palette;
use crate::tui::request::{Destination, Popup, Request};
use crate::tui::screen::{Notice, Screen};
use crate::tui::screens::new_screen;
use crate::views::Overview;
use crossbeam_channel::Receiver;
use crossterm::event::Event;
use ratatui::layout::Rect;
use ratatui::text::Line;
use std::collections::VecDeque;
use tui_input::Input;

/// What only the real terminal can do.
pub enum TerminalRequest {
    Copy(String),
    Mouse,
    Suspend,
}

/// What has the keys in place of the screen.
pub(super) enum Overlay {
    Popup(Box<dyn Popup>),
    Palette(Palette),
    /// The screen's filter, applied as it is typed.
    Filter(Input),
}

/// The one thing that the user has asked to be done. Keys wait for it.
pub(super) struct RunningTask {
    pub job: Job<Request>,
    /// The popup that started it, which comes back with its text if it fails.
    pub retry: Option<Box<dyn Popup>>,
}

/// The review screens, apart from any terminal.
pub struct App {
    /// Whether colours are used. Nothing is said by colour alone.
    pub has_colour: bool,
    pub(super) has_mouse: bool,
    pub(super) is_quitting: bool,
    pub(super) cx: ScreenContext,
    /// In the order of their tabs.
    pub(super) screens: Vec<Box<dyn Screen>>,
    /// The list that Esc goes back to: the Inbox or the batches, whichever was shown last.
    pub(super) home: Tab,
    /// Whether the Inbox is shown only until it proves to be empty.
    is_opening: bool,
    pub(super) overlay: Option<Overlay>,
    pub(super) task: Option<RunningTask>,
    /// The task, or else the job that was started last.
    pub(super) busy: Option<JobHandle>,
    pub(super) finished: Receiver<()>,
    /// The store's data version, as last seen.
    version: i64,
    /// Keys that were typed ahead of what they act on.
    pub(super) typed: VecDeque<Event>,
    pub(super) message: Option<Line<'static>>,
    pub(super) terminal_requests: Vec<TerminalRequest>,
    /// What the last frame drew where, for the mouse.
    pub(super) hits: Vec<(Rect, Hit)>,
}

/// Where a screen stands in [`App::screens`].
pub(super) fn position(tab: Tab) -> usize {
    tabs().position(|(it, _)| it == tab).unwrap_or_default()
}

impl App {
    /// Opens a store: at a batch if one is named, and else on the Inbox if anything is open.
    pub fn new(desk: &Desk, batch: Option<&BatchName>) -> Result<Self> {
        let (workers, finished) = Workers::new(desk.detached());
        let status = batch.map(|batch| workers.desk.status(&batch.latest())).transpose()?;
        let version = workers.desk.data_version()?;
        let cx = ScreenContext {
            workers,
            overview: Loader::default(),
            alarms: 0,
            tab: status.as_ref().map_or(Tab::Inbox, |status| Tab::for_state(status.state)),
            focus: 0,
            batch: status.map(|status| status.batch),
            is_demo: false,
        };

        let mut app = Self {
            has_colour: true,
            has_mouse: false,
            is_quitting: false,
            cx,
            screens: tabs().map(|(tab, _)| new_screen(tab)).collect(),
            home: if batch.is_some() { Tab::Batches } else { Tab::Inbox },
            is_opening: batch.is_none(),
            overlay: None,
            task: None,
            busy: None,
            finished,
            version,
            typed: VecDeque::new(),
            message: None,
            terminal_requests: Vec::new(),
            hits: Vec::new(),
        };
        app.sync();
        Ok(app)
    }

    /// Opens a store on which the user plays both roles.
    pub fn demo(desk: &Desk) -> Result<Self> {
        let mut app = Self::new(desk, None)?;
        app.cx.is_demo = true;
        Ok(app)
    }

    /// Whether the user has asked to leave.
    pub fn has_quit(&self) -> bool {
        self.is_quitting
    }

    /// Notices what a script or a colleague has done to the store, or that something has fallen due, and says whether
    /// there was anything.
    pub fn look_for_changes(&mut self) -> bool {
        let has_fallen_due =
            self.cx.overview.fresh().and_then(|it| it.inbox.holds_until).is_some_and(|at| at <= self.cx.now());
        self.cx.alarms += u64::from(has_fallen_due);
        match self.cx.workers.desk.data_version() {
            Ok(version) => std::mem::replace(&mut self.version, version) != version || has_fallen_due,
            Err(error) => self.message.replace(trouble(&error)).is_none(),
        }
    }

    pub(in crate::tui) fn has_mouse(&self) -> bool {
        self.has_mouse
    }

    pub(in crate::tui) fn is_busy(&self) -> bool {
        self.busy.is_some()
    }

    pub(in crate::tui) fn finished_jobs(&self) -> Receiver<()> {
        self.finished.clone()
    }

    pub(in crate::tui) fn take_terminal_requests(&mut self) -> Vec<TerminalRequest> {
        std::mem::take(&mut self.terminal_requests)
    }

    /// Lets a write that is under way end cleanly.
    pub(in crate::tui) fn stop(&mut self) {
        if let Some(task) = self.task.take() {
            task.job.stop();
        }
    }

    /// The screen that is shown.
    pub(super) fn screen(&self) -> &dyn Screen {
        &*self.screens[position(self.cx.tab)]
    }

    pub(super) fn screen_mut(&mut self) -> (&mut dyn Screen, &ScreenContext) {
        (&mut *self.screens[position(self.cx.tab)], &self.cx)
    }

    pub(super) fn why_not(&self, command: Command) -> Unavailable {
        let cx = &self.cx;
        match command {
            Command::SwitchRole => unless(cx.is_demo, "only the demo plays two roles; start lazaret with --as NAME"),
            Command::Go(tab) if self.screens[position(tab)].needs_batch() => {
                unless(cx.batch.is_some(), "there is no batch yet")
            }
            Command::Contract => unless(cx.batch.is_some(), "there is no batch yet"),
            Command::Copy => unless(self.screen().selected_text(cx).is_some(), "nothing is selected"),
            _ => self.screen().why_not(command, cx),
        }
    }

    pub(super) fn apply(&mut self, request: Request) {
        match request {
            Request::Nothing => {}
            Request::All(requests) => requests.into_iter().for_each(|request| self.apply(request)),
            Request::Go(destination) => {
                let tab = destination.tab();
                self.notify(&Notice::Going(destination));
                self.cx.tab = tab;
                if matches!(tab, Tab::Inbox | Tab::Batches) {
                    self.home = tab;
                }
                self.cx.focus = 0;
            }
            Request::Focus(pane) => self.cx.focus = pane,
            Request::SelectBatch(batch) => self.cx.batch = Some(batch),
            Request::Say(message) => self.message = Some(message),
            Request::Open(popup) => self.overlay = Some(Overlay::Popup(popup)),
            Request::Run(work) => self.task = Some(RunningTask { job: self.cx.workers.start(work), retry: None }),
            Request::Update(change) => {
                let (screen, cx) = self.screen_mut();
                let next = change(screen, cx);
                self.apply(next);
            }
        }
    }

    fn notify(&mut self, notice: &Notice) {
        for screen in &mut self.screens {
            screen.hear(notice, &self.cx);
        }
    }

    pub(super) fn finish_task(&mut self) {
        let Some(result) = self.task.as_ref().and_then(|task| task.job.take()) else { return };
        let retry = self.task.take().and_then(|task| task.retry);
        self.look_for_changes();

        match result {
            Ok(request) => self.apply(request),
            Err(error) => {
                // What was typed ahead counted on success.
                self.typed.clear();
                self.message = Some(trouble(&error));
                match error.kind {
                    ErrorKind::Conflict => self.notify(&Notice::Conflict),
                    _ => self.overlay = retry.map(Overlay::Popup),
                }
            }
        }
    }

    /// Has the screen say what it shows now, and starts whatever is missing.
    pub(in crate::tui) fn sync(&mut self) {
        self.loaders().into_iter().for_each(AnyLoader::begin);

        self.cx.overview.want(&self.cx.workers, (self.version, self.cx.alarms), Overview::read);
        if let Some(is_empty) = self.cx.overview().map(|it| it.inbox.items.is_empty())
            && std::mem::take(&mut self.is_opening)
            && is_empty
        {
            self.apply(Request::Go(Destination::Tab(Tab::Batches)));
        }
        if self.cx.overview().is_some() {
            let (screen, cx) = self.screen_mut();
            let request = screen.load(cx);
            self.apply(request);
            if !self.screen().panes().contains(&self.cx.focus) {
                self.cx.focus = 0;
            }
        }
        if let Some(Overlay::Popup(popup)) = &mut self.overlay {
            popup.load(&self.cx.workers);
        }

        let running = self.loaders().into_iter().filter_map(AnyLoader::end).max_by_key(|job| job.started);
        self.busy = self.task.as_ref().map(|task| task.job.handle.clone()).or(running);
    }

    fn loaders(&mut self) -> Vec<&mut dyn AnyLoader> {
        let mut all: Vec<&mut dyn AnyLoader> = vec![&mut self.cx.overview];
        all.extend(self.screens.iter_mut().flat_map(|screen| screen.loaders()));
        if let Some(Overlay::Popup(popup)) = &mut self.overlay {
            all.extend(popup.loader());
        }
        all
    }
}
