use std::process::ExitCode;

#[tokio::main]
async fn main() -> ExitCode {
    webnav::cli::run().await.unwrap_or_else(|error| {
        eprintln!("webnav: {error:#}");
        ExitCode::FAILURE
    })
}
