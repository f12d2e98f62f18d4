//! The lines around a screen: the current batch, progress and the footer.

use crate::model::State;
use crate::ops::BatchLine;
use crate::support::{Stage, count};
use crate::tui::jobs::JobHandle;
use crate::tui::paint::{bar, key_hint, state_badge};
use crate::views::DraftView;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

/// `positions/2026-12-31@1  ● held  ████▒░  4,957 accepted · 12 proposed · 31 open`.
pub(super) fn batch_line(latest: &BatchLine, draft: Option<&DraftView>, room: usize) -> Line<'static> {
    let shown = draft.map(|draft| &draft.base.status);
    let revision = shown.map_or(latest.revision, |status| status.revision);
    let state = shown.map_or(latest.state, |status| status.state);
    let rows = shown.map_or(latest.rows, |status| status.rows);
    let mut line = spans![format!("{}@{revision}", latest.batch).bold(), "  ", state_badge(state)];
    if matches!(state, State::Ready | State::Published) && !shown.map_or(latest.complete, |status| status.complete) {
        line.push_span(", not complete".magenta());
    }
    line.push_span("  ");

    let left_out = (rows.excluded + rows.dismissed).saturating_sub(rows.parked);
    let mut parts = vec![
        (rows.accepted, "accepted", "█".green()),
        (left_out, "left out", "▚".dim()),
        (rows.parked, "parked", "▞".magenta()),
    ];
    match draft {
        Some(draft) => parts.extend([
            (draft.proposed_rejects, "proposed", "▓".magenta()),
            (draft.staged_rejects(), "staged", "▒".cyan()),
            (draft.open_rejects(), "open", "░".red()),
        ]),
        None => parts.push((rows.quarantined, "rejected", "░".red())),
    }

    // The accepted rows come first, and are named even if there are none.
    let mut words = Vec::new();
    for (at, (rows, word, glyph)) in parts.iter().enumerate() {
        if at == 0 || *rows > 0 {
            words.extend((at > 0).then(|| " · ".dim()));
            words.extend([Span::styled(count(*rows), glyph.style), format!(" {word}").into()]);
        }
    }

    // Rather than cut off what is still to do, the line does without the accepted rows and their separator.
    if words.len() > 3 && line.width() + words.iter().map(Span::width).sum::<usize>() > room {
        line.extend(words.into_iter().skip(3));
        return line;
    }

    let spare = room.saturating_sub(line.width() + words.iter().map(Span::width).sum::<usize>() + 2).min(30);
    if spare >= 5 {
        let shares: Vec<_> = parts.into_iter().map(|(rows, _, glyph)| (rows, glyph)).collect();
        line.extend(bar(&shares, spare));
        line.push_span("  ");
    }
    line.extend(words);
    line
}

pub(super) fn progress_line(job: &JobHandle) -> Line<'static> {
    let Stage { label, done, total } = job.progress.stage().unwrap_or(Stage { label: "working", done: 0, total: 0 });
    let turn = (job.started.elapsed().as_millis() / 150 % 4) as usize;

    let mut line = spans![["◐ ", "◓ ", "◑ ", "◒ "][turn].cyan(), format!("{label}… ")];
    line.extend(bar(&[(done.min(total), "█".cyan()), (total.saturating_sub(done), "░".dim())], 20));
    line.push_span("  Esc cancels".dim());
    line
}

/// An action that works now, and may get a place in the footer.
pub(super) struct FooterKey {
    pub key: &'static str,
    pub label: String,
}

impl FooterKey {
    fn line(&self) -> Line<'static> {
        spans![self.key.cyan().bold(), " ", self.label.clone(), "  "]
    }
}

/// The keys that fit. Help lists the others, and says why any cannot be used.
pub(super) fn footer_line(mut keys: Vec<FooterKey>, room: usize) -> Line<'static> {
    let help = key_hint("`?` help");
    while !keys.is_empty() && keys.iter().map(|key| key.line().width()).sum::<usize>() + help.width() > room {
        keys.pop();
    }
    keys.iter().flat_map(FooterKey::line).chain(help).collect()
}
