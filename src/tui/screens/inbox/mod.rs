//! The Inbox: all that is open across datasets, and each dataset's record.

mod dialogs;
mod screen;
mod view;

pub use screen::InboxScreen;
