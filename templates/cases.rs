//! One test for each file under `cases/`.

fn main() -> std::process::ExitCode {
    judge::cargo_test(env!("CARGO_MANIFEST_DIR"))
}
