//! The `kugi` command.

fn main() -> std::process::ExitCode {
    kugi::cli_main()
}
