//! A setting is applied, or named in a message.
