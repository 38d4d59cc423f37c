fn main() -> std::process::ExitCode {
    judge::command_line()
}
