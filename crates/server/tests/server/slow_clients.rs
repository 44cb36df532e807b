//! No client holds a connection for ever, and many fit.

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use crate::support::TestApp;

/// Far beyond the server's patience in these tests, and short of its default.
const FOR_EVER: Duration = Duration::from_secs(45);

async fn impatient() -> TestApp {
    TestApp::with(|app| {
        app.use_model();
        app.set("WEBNAV_CLIENT_TIMEOUT", "1");
    })
    .await
}

async fn connect(app: &TestApp) -> TcpStream {
    TcpStream::connect(&app.url["http://".len()..]).await.unwrap()
}

/// What the server says before it closes, to a client that sends `start` and then `drip` now and then.
async fn until_closed(app: &TestApp, start: &str, drip: &str) -> String {
    let (mut reading, mut writing) = connect(app).await.into_split();
    writing.write_all(start.as_bytes()).await.unwrap();
    let dripping = async {
        loop {
            sleep(Duration::from_millis(300)).await;
            let _ = writing.write_all(drip.as_bytes()).await;
        }
    };
    let mut answer = Vec::new();
    tokio::select! {
        closed = timeout(FOR_EVER, reading.read_to_end(&mut answer)) => assert!(closed.is_ok(), "it is still open"),
        never = dripping => never,
    }
    String::from_utf8(answer).unwrap()
}

#[tokio::test]
async fn idle_and_trickling_clients_are_let_go_but_a_quiet_reply_is_not() {
    let app = impatient().await;
    let (mut shopper, mut reply, tokens) = app.shopper_in_a_reply().await;
    let (_, _, idle, slow_body) = tokio::join!(
        until_closed(&app, "", ""),
        until_closed(&app, "GET /healthz HTTP/1.1\r\nX-Slow: ", "a"),
        until_closed(&app, "GET /healthz HTTP/1.1\r\nHost: webnav\r\n\r\n", ""),
        until_closed(&app, "POST /v1/chat HTTP/1.1\r\nHost: webnav\r\nContent-Length: 9999\r\n\r\n", " "),
    );
    assert!(idle.starts_with("HTTP/1.1 200"), "{idle}");
    assert!(slow_body.contains("did not arrive within"), "{slow_body}");
    tokens.send("a time.".to_owned()).unwrap();
    drop(tokens);
    while shopper.read(&mut reply).await.is_some() {}
    assert!(shopper.transcript().contains("Once upon a time."));
}

#[tokio::test]
async fn a_client_that_never_reads_is_let_go() {
    let app = impatient().await;
    let mut client = connect(&app).await;
    let requests = "GET /admin/sign-in HTTP/1.1\r\nHost: webnav\r\n\r\n".repeat(100);
    let asking = async { while client.write_all(requests.as_bytes()).await.is_ok() {} };
    timeout(FOR_EVER, asking).await.expect("it is still open");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_limit_on_open_files_is_raised_at_the_start() {
    let app = TestApp::blank().await;
    let mut shell = tokio::process::Command::new("/bin/sh");
    shell.args(["-c", r#"ulimit -S -n 64 && exec "$0" serve"#, env!("CARGO_BIN_EXE_webnav")]);
    let server = shell.env_clear().envs(&app.env).kill_on_drop(true);
    let server =
        server.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null()).spawn().unwrap();
    crate::support::eventually("the limit is raised", async || {
        let (mut soft, mut hard) = (0, 0);
        let id = server.id().unwrap() as i32;
        rlimit::prlimit(id, rlimit::Resource::NOFILE, None, Some((&mut soft, &mut hard))).unwrap();
        // Until the shell has lowered it, the limit is this test's own.
        let has_started = std::fs::read_to_string(format!("/proc/{id}/comm")).unwrap() == "webnav\n";
        has_started && soft == hard.min(1 << 20)
    })
    .await;
}
