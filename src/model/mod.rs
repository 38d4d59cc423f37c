//! Plain data that every layer shares.

mod capture;
mod ending;
mod limits;
mod outcome;
pub mod text;
mod transcript;

pub use crate::build::{Program, Source};
pub use crate::check::external::{External, Protocol, Ruling, Score};
pub use crate::check::snapshot::Recording;
pub use crate::check::{Checker, Comparison, Difference, Excerpt, TokenRules};
pub use crate::commands::scaffold::case::Contents;
pub use crate::commands::select::Overrides;
pub use crate::formats::cases::{Case, is_under, natural_order};
pub use crate::formats::icpc::verify::{Judged, Verification};
pub use crate::judging::{Rules, Suite, Task};
pub use capture::Capture;
pub use ending::{Ending, Finished, Limit, Usage};
pub use limits::{Limits, MIB, Size, Time};
pub use outcome::{Evidence, Outcome, Shown, Verdict};
pub use transcript::{Speaker, Transcript};
