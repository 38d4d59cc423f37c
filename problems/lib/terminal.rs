//! Tells whether a person is watching. `std::io::IsTerminal` needs Rust 1.70.

pub enum Stream {
    Output = 1,
    Error = 2,
}

pub fn shows(stream: Stream) -> bool {
    extern "C" {
        #[cfg_attr(windows, link_name = "_isatty")]
        fn isatty(descriptor: i32) -> i32;
    }
    // SAFETY: it takes any number, and touches no memory of ours.
    unsafe { isatty(stream as i32) != 0 }
}
