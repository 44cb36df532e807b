use serde_json::json;

use crate::mock::*;

#[tokio::test]
async fn an_answer_is_found_in_any_event_stream_however_it_is_cut_up() {
    let mut random = fastrand::Rng::with_seed(3);
    let noise = [
        ": keep-alive\n\n",
        "id: 0\ndata: \n\n",
        "event: ping\ndata: not json\n\n",
        "data: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/progress\"}\n\n",
        "data: {\"jsonrpc\":\"2.0\",\"id\":\"another\",\"result\":{}}\n\n",
    ];
    let mock = Mock::on("tools/call", move |seen| {
        let mut body: String = (0..random.usize(..5)).map(|_| noise[random.usize(..noise.len())]).collect();
        let mut answer = seen.answer(json!({"name": "烏龍茶 \"[\\"}));
        if random.bool() {
            answer["id"] = answer["id"].as_u64().unwrap().to_string().into();
        }
        let answer = if random.bool() { format!("{answer:#}") } else { answer.to_string() };
        body += &format!("event: message\ndata: {}", answer.replace('\n', "\ndata:"));
        let (end, then) =
            random.choice([("\n\n", Then::Hang), ("\n\n", Then::Close), ("", Then::Close)]).unwrap();
        let body = (body + end).replace('\n', random.choice(["\n", "\r\n"]).unwrap());
        Reply { piece: random.usize(1..80), ..Reply::events(&body, then) }
    })
    .await;
    let client = mock.client();
    for _ in 0..150 {
        assert_eq!(client.write(call("a")).await.unwrap(), json!({"name": "烏龍茶 \"[\\"}));
    }
}

#[tokio::test]
async fn a_finished_event_stream_leaves_its_connection_for_the_next_read() {
    let mock = Mock::on("tools/call", |seen| {
        let event = format!("data: {}\n\n", seen.answer(json!({})));
        let body = format!("{:x}\r\n{event}\r\n0\r\n\r\n", event.len());
        Reply::events(&body, Then::KeepAlive).header("transfer-encoding", "chunked")
    })
    .await;
    let client = mock.client();
    for _ in 0..20 {
        client.read(call("a")).await.unwrap();
    }
    assert!(mock.all().iter().all(|seen| seen.connection < 5));
}

#[tokio::test]
async fn json_is_read_with_a_bom_a_null_error_or_a_fixed_id() {
    for body in [
        "\u{feff}{\"id\":\"2\",\"result\":{\"ok\":true}}\r\n",
        r#"{"id":0,"error":null,"result":{"ok":true}}"#,
    ] {
        assert_eq!(write_answered(move |_| Reply::text(200, body)).await.unwrap(), json!({"ok": true}));
    }
}

#[tokio::test]
async fn an_error_counts_whatever_its_id() {
    for id in ["", r#""id":null,"#, r#""id":"server-error","#] {
        let body = format!(r#"{{{id}"error":{{"code":-32602,"message":"Bad\norder"}}}}"#);
        for reply in [Reply::text(200, &body), Reply::events(&format!("data: {body}\n\n"), Then::Hang)] {
            let error = write_answered(move |_| reply.clone()).await.unwrap_err();
            assert_eq!(error.to_string(), "The server answered with an error: Bad order (JSON-RPC -32602)");
        }
    }
}

#[tokio::test]
async fn a_stream_cut_at_any_byte_is_resumed_from_the_last_whole_event() {
    // The call is each client's second request.
    const ANSWER: &str = "id: 22\ndata: {\"id\":\"2\",\"result\":\"茶\"}\n\n";
    let cuts = (0..ANSWER.len() - 2).map(|cut| async move {
        let mock = Mock::start(move |seen| match seen.method.as_str() {
            "tools/call" => {
                let mut reply = Reply::events("id: 1\nretry: 1\ndata:\n\n", Then::Close);
                reply.bytes.extend(&ANSWER.as_bytes()[..cut]);
                reply
            }
            "GET" if seen.header("last-event-id") == Some("1") => {
                let foreign = r#"data: {"id":"7","error":{"code":-32602}}"#;
                Reply::events(&format!("{foreign}\n\n{ANSWER}"), Then::Hang)
            }
            _ => guide(seen),
        })
        .await;
        assert_eq!(mock.client().write(call("a")).await.unwrap(), "茶", "cut at {cut}");
        assert_eq!(mock.methods()[2..], ["tools/call", "GET"]);
    });
    futures_util::future::join_all(cuts).await;
}

#[tokio::test]
async fn a_servers_own_requests_are_answered_in_mid_stream() {
    let mock = Mock::on("tools/call", |seen| {
        let asks =
            [json!({"id": seen.body["id"], "method": "ping"}), json!({"id": 9, "method": "roots/list"})];
        let body =
            format!("data: {}\n\ndata: {}\n\ndata: {}\n\n", asks[0], asks[1], seen.answer(json!("done")));
        Reply::events(&body, Then::Close)
    })
    .await;
    assert_eq!(mock.client().read(call("a")).await.unwrap(), "done");
    let answers = mock.seen("POST");
    assert_eq!((&answers[0].body["result"], &answers[1].body["error"]["code"]), (&json!({}), &json!(-32601)));
}

#[tokio::test]
async fn a_damaged_reply_to_a_write_is_never_taken_for_a_refusal() {
    let mut random = fastrand::Rng::with_seed(5);
    let mock = Mock::on("tools/call", move |seen| {
        let answer = seen.answer(json!({"ok": true, "data": {"items": [1, 2.5, "茶"]}})).to_string();
        let mut reply = match random.bool() {
            true => Reply::text(200, answer),
            false => Reply::events(&format!("data: {answer}\n\n"), Then::Close),
        };
        let at = random.usize("HTTP/1.1 200".len()..reply.bytes.len());
        match random.bool() {
            true => reply.bytes.truncate(at),
            false => reply.bytes[at] = random.u8(..),
        }
        Reply { then: Then::Close, ..reply }
    })
    .await;
    let client = mock.client();
    let mut failures = 0;
    for _ in 0..300 {
        if let Err(error) = client.write(call("a")).await {
            assert!(error.may_have_run(), "{error}");
            failures += 1;
        }
    }
    assert!(failures > 150);
    assert_eq!(mock.seen("tools/call").len(), 300);
}
