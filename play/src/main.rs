//! Serves the sliding puzzle as one page on loopback.

/// The two searches of the problem `eight-puzzle`.
#[path = "../../problems/eight-puzzle"]
mod eight {
    pub mod bfs;
    pub mod dfs;
    pub mod position;
}
mod games;
mod server;
mod typed;

use anyhow::{Context, Result, bail};
use clap::Parser;
use std::io::ErrorKind;
use std::net::Ipv4Addr;
use std::process::ExitCode;
use tokio::net::TcpListener;

/// Play the sliding puzzle in a browser, and watch the solver finish it
#[derive(Parser)]
#[command(version)]
struct Options {
    /// The port to listen on [default: a free one]
    #[arg(long)]
    port: Option<u16>,
    /// Print the page's address without opening a browser
    #[arg(long)]
    no_open: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match start(Options::parse()).await {
        Ok(listener) => server::serve(listener).await,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

async fn start(options: Options) -> Result<TcpListener> {
    let port = options.port.unwrap_or(0);
    let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await {
        Err(error) if error.kind() == ErrorKind::AddrInUse => {
            bail!("port {port} is in use; pick another, or leave out --port to get a free one")
        }
        bound => bound.with_context(|| format!("cannot listen on port {port}"))?,
    };
    let address = format!("http://{}/", listener.local_addr()?);
    println!("Play at {address} (Ctrl-C stops the server)");
    if !options.no_open {
        // Some openers return only when the browser quits.
        std::thread::spawn(move || {
            if open::that(&address).is_err() {
                eprintln!("warning: no browser could be started; open {address} yourself");
            }
        });
    }
    Ok(listener)
}
