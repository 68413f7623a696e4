//! The `kugi` command. By this name, `tune-peers` builds it as users build it.

fn main() -> std::process::ExitCode {
    kugi::cli_main()
}
