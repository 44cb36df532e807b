//! SIGTERM.

use std::process::Stdio;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::support::{SITE, TestApp, eventually, http, terminate, writes};

#[tokio::test]
async fn a_stop_cuts_a_reply_short_begins_no_turn_and_waits_for_a_write() {
    let mut app = TestApp::with_model().await;
    let hold = writes::hold(&app.shop, "create_refund", writes::refunded());
    let mut refunding = app.shopper_about_to_refund().await;
    // A request that is under way when the stop begins.
    let body = json!({ "site": SITE, "text": "too late" }).to_string();
    let mut late = TcpStream::connect(&app.url["http://".len()..]).await.unwrap();
    let head = format!("POST /v1/chat HTTP/1.1\r\nHost: webnav\r\nContent-Length: {}\r\n\r\n", body.len());
    late.write_all(head.as_bytes()).await.unwrap();
    let (mut reading, mut reply, _tokens) = app.shopper_in_a_reply().await;
    let mut refund = refunding.post("/v1/chat", &refunding.button("Confirm", &[])).await.unwrap();
    writes::received(&app.shop, "create_refund", 1).await;

    app.terminate();
    eventually("the stop begins", async || app.log().contains("stopping once")).await;
    late.write_all(body.as_bytes()).await.unwrap();
    let mut answer = String::new();
    late.read_to_string(&mut answer).await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 503") && answer.contains("this server is stopping"), "{answer}");
    while reading.read(&mut reply).await.is_some() {}
    let transcript = reading.transcript();
    assert!(transcript.contains("Once upon") && transcript.contains("interrupted"), "{transcript}");

    drop(hold);
    while refunding.read(&mut refund).await.is_some() {}
    assert!(refunding.transcript().contains("RF-1"), "{}", refunding.transcript());
    assert!(app.ended().await.success());
    assert_eq!(app.sql("SELECT outcome FROM calls WHERE is_write = 1").await, ["ok"]);
    assert_eq!(app.sql("SELECT CAST(deadline AS TEXT) FROM conversations").await, ["0", "0"]);
}

#[tokio::test]
async fn the_demos_shop_stays_up_until_the_turns_have_ended() {
    let mut app = TestApp::blank().await;
    app.use_sqlite();
    app.use_model();
    let mut command = app.command(&["demo", "--shop-port", "0"]);
    let mut demo = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(demo.stdout.take().unwrap()).lines();
    let mut address_after = async |label| loop {
        if let Some(address) = said.next_line().await.unwrap().unwrap().strip_prefix(label) {
            break address.trim().replace("localhost", "127.0.0.1");
        }
    };
    app.url = address_after("Server:").await;
    let shop = address_after("Shop:").await;
    let mut shopper = app.shopper();
    shopper.request.site.clone_from(&shop);
    let (_tokens, slowly) = tokio::sync::mpsc::unbounded_channel();
    app.model.will([crate::support::Says::Slowly(slowly)]);
    let _reply = shopper.post("/v1/chat", &shopper.message("Tell me a story")).await.unwrap();

    terminate(demo.id().unwrap());
    let mut log = BufReader::new(demo.stderr.take().unwrap()).lines();
    while !log.next_line().await.unwrap().unwrap().contains("turns=1") {}
    assert_eq!(http().get(&shop).send().await.unwrap().status(), 200);
    assert!(demo.wait().await.unwrap().success());
}
