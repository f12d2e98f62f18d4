//! What every screen has around it: tabs, the current batch, the message line and the footer.

use super::app::App;
use super::keys::{Binding, Command, bindings};
use super::paint::{Canvas, Hit, bar, key_hint, state_badge, trouble, width, wrap};
use super::popup::Popup;
use super::screens::Screen;
use crate::support::{Stage, count};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span};
use std::time::Duration;

const LEAST: (u16, u16) = (80, 24);
/// Work that ends sooner than this shows no progress.
const NOTICEABLE: Duration = Duration::from_millis(150);
const MAX_MESSAGE_LINES: usize = 4;

impl App {
    /// Draws the whole frame.
    pub fn draw(&mut self, frame: &mut Frame<'_>) {
        let area = frame.area();
        let mut canvas = Canvas::new(frame.buffer_mut(), self.popup.is_none().then_some(self.focus));
        if area.width < LEAST.0 || area.height < LEAST.1 {
            let has = format!("{}×{}", area.width, area.height);
            let needs = format!("{}×{}", LEAST.0, LEAST.1);
            canvas
                .text(area, &[spans![format!("This window is {has}; lazaret needs {needs}. Enlarge it, or press q.")]]);
        } else {
            self.draw_all(&mut canvas, area);
        }

        let caret = canvas.caret;
        self.hits = canvas.hits;
        caret.into_iter().for_each(|caret| frame.set_cursor_position(caret));
        if !self.has_colour {
            frame.buffer_mut().content.iter_mut().for_each(|cell| {
                cell.fg = Color::Reset;
                cell.bg = Color::Reset;
            });
        }
    }

    fn draw_all(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let message = wrap(&self.message_line(), area.width as usize - 2, MAX_MESSAGE_LINES);
        let heights = [1, 1, 0, message.len() as u16, 1];
        let [tabs, batch, body, notice, footer] =
            Layout::vertical(heights.map(|it| if it == 0 { Constraint::Fill(1) } else { Constraint::Length(it) }))
                .areas(area);
        let inset = |area: Rect| Rect { x: area.x + 1, width: area.width - 2, ..area };
        self.draw_tabs(canvas, tabs);
        canvas.line(inset(batch), &self.batch_line(area.width as usize - 2));
        self.draw_screen(canvas, body);
        match &self.popup {
            Some(Popup::Filter(input)) => canvas.field(inset(notice), "/ ".cyan().bold(), input, false),
            _ => canvas.text(inset(notice), &message),
        }
        self.draw_popup(canvas, batch.union(body));
        canvas.line(inset(footer), &self.footer(area.width as usize - 2));
    }

    fn draw_tabs(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let waiting = self.overview().map_or(0, |it| it.proposals.iter().take_while(|it| it.answer.is_none()).count());
        let mut line = spans![" lazaret ".bold().cyan()];
        for (number, screen) in (1..).zip(Screen::ALL) {
            let mut tab = match screen == self.screen {
                true => spans![format!(" {number} {} ", screen.name()).bold().reversed()],
                false => spans![format!(" {number} ").dim(), screen.name(), " "],
            };
            if screen == Screen::Approvals && waiting > 0 {
                tab.push_span(format!("•{} ", count(waiting as u64)).magenta().bold());
            }
            canvas.hits.push((Rect::new(line.width() as u16, area.y, tab.width() as u16, 1), Hit::Tab(screen)));
            line.extend(tab);
        }

        let room = (area.width as usize).saturating_sub(line.width() + 1);
        let role = if self.is_demo && room > 24 {
            "demo · as "
        } else if room > 3 + self.actor().len() {
            "as "
        } else {
            ""
        };

        let actor = spans![role.dim(), self.actor().bold()];
        line.push_span(" ".repeat(room.saturating_sub(width(&actor))));
        line.extend(actor);
        canvas.line(area, &line);
    }

    /// `positions/2026-12-31@1  ● held  ████▒░  4,957 accepted · 12 proposed · 31 open`.
    fn batch_line(&self, room: usize) -> Line<'static> {
        let Some(brief) = self.line() else { return Line::default() };
        let bench = self.bench().filter(|_| self.screen == Screen::Triage);
        let (revision, state, rows) = bench.map_or((brief.revision, brief.state, brief.rows), |bench| {
            (bench.base.status.revision, bench.base.status.state, bench.base.status.rows)
        });
        let (staged, proposed, open) =
            bench.map_or((0, 0, rows.quarantined), |it| (it.staged_rejects(), it.proposed_rejects, it.open_rejects()));
        let mut line = spans![format!("{}@{revision}", brief.batch).bold(), "  ", state_badge(state), "  "];

        let parts = [
            (rows.accepted, "accepted", "█".green()),
            (rows.excluded + rows.dismissed, "left out", "▚".dim()),
            (proposed, "proposed", "▓".magenta()),
            (staged, "staged", "▒".cyan()),
            (open, if bench.is_some() { "open" } else { "rejected" }, "░".red()),
        ];

        let mut words = Vec::new();
        for (rows, word, glyph) in parts.iter().filter(|(rows, word, _)| *rows > 0 || *word == "accepted") {
            words.extend((!words.is_empty()).then(|| " · ".dim()));
            words.extend([Span::styled(count(*rows), glyph.style), format!(" {word}").into()]);
        }

        let spare = room.saturating_sub(line.width() + words.iter().map(Span::width).sum::<usize>() + 2).min(30);
        if spare >= 5 {
            line.extend(bar(&parts.map(|(rows, _, glyph)| (rows, glyph)), spare));
            line.push_span("  ");
        }
        line.extend(words);
        line
    }

    /// Progress, or else news, or else the next step.
    fn message_line(&self) -> Line<'static> {
        if let Some(job) = self.busy.as_ref().filter(|job| job.started.elapsed() > NOTICEABLE && self.is_awaiting()) {
            let Stage { label, done, total } =
                job.progress.stage().unwrap_or(Stage { label: "working", done: 0, total: 0 });
            let frame = (job.started.elapsed().as_millis() / 150 % 4) as usize;
            let mut line = spans![["◐ ", "◓ ", "◑ ", "◒ "][frame].cyan(), format!("{label}… ")];
            line.extend(bar(&[(done.min(total), "█".cyan()), (total.saturating_sub(done), "░".dim())], 20));
            line.push_span("  Esc cancels".dim());
            return line;
        }
        let next = || self.next_step().filter(|_| self.popup.is_none()).map(|text| key_hint(&format!("→ {text}")));
        self.message.clone().or_else(|| self.overview.error().map(trouble)).or_else(next).unwrap_or_default()
    }

    /// The keys that fit. Those that cannot be used now are dim, and the first to go, except the screen's main one.
    fn footer(&self, room: usize) -> Line<'static> {
        if let Some(popup) = &self.popup {
            return key_hint(&popup.keys());
        }

        let entry = |binding: &Binding| {
            let label = self.label(binding);
            let is_usable = self.why_not(binding.command).is_none();
            let key = if is_usable { binding.key().cyan().bold() } else { binding.key().dim() };
            (spans![key, " ", if is_usable { label.into() } else { label.dim() }, "  "], is_usable)
        };

        let is_shown = |it: &&Binding| !it.label.is_empty() && (self.is_demo || it.command != Command::SwitchRole);
        let mut entries: Vec<_> = bindings(self.screen).filter(is_shown).map(entry).collect();
        let help = key_hint("`?` help");
        while entries.iter().map(|(line, _)| line.width()).sum::<usize>() + help.width() > room {
            let unusable = entries.iter().rposition(|(_, is_usable)| !is_usable).filter(|&at| at > 0);
            entries.remove(unusable.unwrap_or(entries.len() - 1));
        }
        entries.into_iter().flat_map(|(line, _)| line).chain(help).collect()
    }
}
