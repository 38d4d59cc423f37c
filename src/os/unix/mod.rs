//! What the back ends for any Unix can share.

pub mod folders;
pub mod interrupt;
pub mod pipe;
pub mod status;
