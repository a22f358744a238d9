//! The program: the window and the command line.

fn main() -> std::process::ExitCode {
    codex_orchestrator::cli::main()
}
