//! Takes problems from the Competitive Companion browser extension.
//!
//! The extension gives up after half a second and never retries. So each request is read, checked
//! and answered first, and the files are written afterwards, one problem at a time.

mod http;
mod import;
mod message;
mod server;

pub use http::Refusal;
pub use import::{Imported, import};
pub use message::Message;
pub use server::Server;
