//! Lets a test fail, or kill, the program at each step that touches the disk. Release builds have none of this.

use super::error::Result;

/// Marks a step. With `LAZARET_FAIL_AT=7:error` or `7:crash`, the seventh one that a debug build reaches fails.
#[cfg(debug_assertions)]
pub fn fail_point(step: &str) -> Result<()> {
    use std::sync::atomic::{AtomicU32, Ordering};
    static REACHED: AtomicU32 = AtomicU32::new(0);
    let Ok(plan) = std::env::var("LAZARET_FAIL_AT") else { return Ok(()) };
    match plan.strip_prefix(&format!("{}:", REACHED.fetch_add(1, Ordering::SeqCst) + 1)) {
        None => Ok(()),
        Some("crash") => Ok(signal_hook::low_level::raise(signal_hook::consts::SIGKILL)?),
        Some(_) => Err(std::io::Error::other(format!("injected failure at {step}")).into()),
    }
}

#[cfg(not(debug_assertions))]
#[inline]
pub fn fail_point(_step: &str) -> Result<()> {
    Ok(())
}
