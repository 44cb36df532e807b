//! What holds on every wire: endings, failures, retries and connections.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use webnav_model::{Chunk, Error, MAX_OUTPUT_BYTES, Reply, Request, estimate_tokens};

use crate::mock::*;

fn overloaded(provider: &str) -> (Value, Error) {
    let (frame, status) = match provider {
        "openai" => (json!({"error": {"message": "Busy", "type": "server_error", "code": null}}), 500),
        "anthropic" => {
            (json!({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}), 529)
        }
        "responses" => (
            json!({"type": "response.failed", "response": {"error": {"code": "server_error", "message": "Busy"}}}),
            500,
        ),
        "gemini" => (json!({"error": {"code": 503, "message": "Busy", "status": "UNAVAILABLE"}}), 503),
        _ => (json!({"error": "Busy"}), 500),
    };
    (frame, refused(status, "Busy").unwrap())
}

fn busy(status: u16, retry_after: &str) -> Script {
    Script::refusal(status, json!({"error": {"message": "Busy"}})).header("retry-after", retry_after)
}

async fn open(mock: &Mock) -> Reply {
    mock.model.reply(Request { system: "", messages: &[user("Hi")], tools: &shop_tools() }).await.unwrap()
}

#[tokio::test]
async fn text_survives_being_split_at_any_byte() {
    let words = ["您好", " \"a\"\n", "", "مرحبا 🍵", "data: [DONE]\n\n"];
    let mut random = fastrand::Rng::with_seed(1);
    for provider in PROVIDERS {
        let whole = Script::says(provider, &words);
        let bytes = whole.pieces.concat();
        let scripts = (1..=12).map(|longest| {
            let pieces = bytes.chunk_by(|_, _| random.usize(..longest) > 0).map(<[u8]>::to_vec).collect();
            Script { pieces, ..whole.clone() }
        });
        let mock = Mock::start(provider, scripts).await;
        for _ in 1..=12 {
            let heard = mock.greet().await;
            assert_eq!((heard.text, heard.error), (words.concat(), None), "{provider}");
        }
    }
}

#[tokio::test]
async fn a_last_frame_without_its_line_end_still_counts() {
    for provider in PROVIDERS {
        let script = Script::says(provider, &["Hi"]);
        let script = Script { pieces: vec![script.pieces.concat().trim_ascii_end().to_vec()], ..script };
        let heard = Mock::start(provider, [script]).await.greet().await;
        assert_eq!((heard.text.as_str(), heard.error), ("Hi", None), "{provider}");
    }
}

#[tokio::test]
async fn tokens_are_estimated_when_the_provider_reports_none() {
    for provider in PROVIDERS {
        let mock = Mock::start(provider, [Script::says(provider, &["ab", "cd", "您好"])]).await;
        let tokens = mock.greet().await.tokens;
        assert_eq!(tokens as usize, estimate_tokens(&mock.last().text) + 3, "{provider}");
    }
}

#[tokio::test]
async fn an_error_after_text_comes_after_that_text_and_is_not_retried() {
    for provider in PROVIDERS {
        let (frame, error) = overloaded(provider);
        let script = Script::frames(provider, &[text_frame(provider, "Hi"), frame]);
        let mock = Mock::trusted(provider, Script { pieces: vec![script.pieces.concat()], ..script }).await;
        let heard = mock.greet().await;
        assert_eq!((heard.text.as_str(), heard.error, mock.received().len()), ("Hi", Some(error), 1));
    }
}

#[tokio::test]
async fn a_stream_that_breaks_off_is_never_taken_for_whole() {
    for provider in PROVIDERS {
        for (ending, kept_bytes) in
            [(Ending::Clean, 0), (Ending::Cut, 0), (Ending::Clean, 45), (Ending::Cut, 45)]
        {
            let mut script = Script::says(provider, &["Hi", " there"]);
            script.pieces.truncate(2);
            script.pieces[1].truncate(kept_bytes);
            let heard = Mock::trusted(provider, Script { ending, ..script }).await.greet().await;
            assert_eq!((heard.text.as_str(), heard.error), ("Hi", Some(Error::Truncated)), "{provider}");
        }
    }
}

#[tokio::test]
async fn failures_before_the_first_token_are_retried_with_the_same_request() {
    for provider in PROVIDERS {
        let in_stream = Script::frames(provider, &[overloaded(provider).0]);
        let scripts = [in_stream, busy(429, "0"), busy(503, "0.01"), Script::says(provider, &["Hi"])];
        let mock = Mock::start(provider, scripts).await;
        assert_eq!(mock.greet().await.text, "Hi");
        let sent = mock.received();
        assert_eq!(sent.iter().filter(|request| request.text == sent[0].text).count(), 4);
    }
}

#[tokio::test]
async fn retries_are_bounded_in_number_and_in_waiting() {
    let tomorrow = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(86_400));
    for (status, retry_after, requests) in [(500, "0", 4), (429, "60", 1), (429, &tomorrow, 1), (400, "0", 1)]
    {
        let mock = Mock::start("openai", [busy(status, retry_after)]).await;
        let error = mock.greet().await.error.unwrap();
        assert_eq!(error.to_string(), format!("the model's server answered {status}: Busy"));
        assert_eq!(mock.received().len(), requests, "{status} {retry_after}");
    }
}

#[tokio::test]
async fn the_key_never_appears_in_an_error() {
    let quoting = json!({"error": {"code": 400, "message": format!("{}\nkey {KEY}", "x".repeat(385))}});
    for provider in PROVIDERS {
        for script in [
            Script::refusal(401, json!({"error": {"message": "Incorrect key sk-test-***6789"}})),
            Script::refusal(403, quoting.clone()),
            Script::frames(provider, &[text_frame(provider, "Hi"), quoting.clone()]),
            Script::frames(
                provider,
                &[json!({"choices": KEY, "index": KEY, "candidates": KEY, "done": KEY, "item": KEY})],
            ),
        ] {
            let mock = Mock::start(provider, [script]).await;
            let error = mock.greet().await.error.unwrap();
            let shown = format!("{error} {error:?} {:?}", mock.model);
            assert!(!shown.contains("sk-") && !shown.contains('\n'), "{shown}");
        }
    }
}

#[tokio::test]
async fn a_redirect_or_a_web_page_is_blamed_on_the_url() {
    let elsewhere = Mock::agreeable("anthropic").await;
    let redirect = Script::new(307, "text/plain", "").header("location", &elsewhere.url);
    for script in [redirect, Script::new(200, "text/html", "<html>")] {
        let error = Mock::start("anthropic", [script]).await.greet().await.error.unwrap();
        assert!(error.to_string().contains("model URL"), "{error}");
    }
    assert!(elsewhere.received().is_empty());
}

#[tokio::test]
async fn a_server_that_ignores_the_token_cap_is_cut_off() {
    let page = "x".repeat(MAX_OUTPUT_BYTES / 4);
    for provider in PROVIDERS {
        let heard = Mock::trusted(provider, Script::says(provider, &[page.as_str(); 5])).await.greet().await;
        assert_eq!((heard.text.len(), heard.error), (MAX_OUTPUT_BYTES, Some(Error::TooLong)));

        let endless = vec![b"data: ".to_vec(), vec![b'x'; 2 << 20]];
        let script = Script { pieces: endless, ending: Ending::Open, ..Script::frames(provider, &[]) };
        assert_eq!(Mock::start(provider, [script]).await.greet().await.error, Some(Error::TooLong));
    }
}

#[tokio::test]
async fn a_finished_reply_leaves_its_connection_for_the_next() {
    for provider in PROVIDERS {
        let script = Script { pause: Duration::from_millis(1), ..Script::says(provider, &["Hi"]) };
        let mock = Mock::start(provider, [script]).await;
        for _ in 0..3 {
            mock.greet().await;
        }
        let connections: Vec<_> = mock.received().iter().map(|request| request.connection).collect();
        assert_eq!(connections, [0, 0, 0], "{provider}");
    }
}

#[tokio::test]
async fn a_body_left_open_after_the_last_frame_does_not_hold_the_reply() {
    let script = Script { ending: Ending::Open, ..Script::says("openai", &["Hi"]) };
    assert_eq!(Mock::start("openai", [script]).await.greet().await.error, None);
}

#[tokio::test]
async fn dropping_a_reply_ends_its_request() {
    let script = Script { ending: Ending::Open, ..Script::frames("openai", &[text_frame("openai", "Hi")]) };
    let mock = Mock::start("openai", [script]).await;
    let mut reply = open(&mock).await;
    assert_eq!(reply.next().await, Ok(Chunk::Text("Hi".into())));
    drop(reply);
    mock.client_left().await;
}

#[tokio::test]
async fn cancelling_next_loses_nothing() {
    let script = Script::says("openai", &["a", "b", "c"]);
    let pieces = script.pieces.concat().chunks(30).map(<[u8]>::to_vec).collect();
    let script = Script { pieces, pause: Duration::from_millis(3), ending: Ending::Open, ..script };
    let mock = Mock::start("openai", [script]).await;
    let mut reply = open(&mock).await;
    let (mut text, mut cancelled) = (String::new(), 0);
    loop {
        match tokio::time::timeout(Duration::from_millis(1), reply.next()).await.map(Result::unwrap) {
            Ok(Chunk::Text(more)) => text += &more,
            Ok(_) => break,
            Err(_) => cancelled += 1,
        }
    }
    assert_eq!((text.as_str(), cancelled > 0), ("abc", true));
    assert_eq!(reply.next().await, Err(Error::Ended));
}

#[tokio::test]
async fn a_refusal_gives_its_reason_in_whatever_shape_it_came() {
    let invalid = json!({"message": {"detail": [{"loc": ["body", "x"], "msg": "Not permitted"}]}});
    for (body, message) in [
        (json!({"error": "No such model"}), "No such model"),
        (json!([{"error": {"message": "No such model"}}]), "No such model"),
        (invalid, r#"Not permitted at ["body","x"]"#),
        (json!({}), "Not Found"),
    ] {
        let heard = Mock::start("openai", [Script::refusal(404, body)]).await.greet().await;
        assert_eq!(heard.error, refused(404, message));
    }
}

#[tokio::test]
async fn a_made_up_tool_result_is_not_passed_on_as_speech() {
    for provider in PROVIDERS {
        for (words, said) in [
            (&["\n<", "tool", "_response>", "{\"orders\": []}"][..], ""),
            (&["Sure. <tool_response>", "{}"], "Sure. "),
            (&["<", "to", "p> is a tag"], "<top> is a tag"),
            (&["<", "tool"], "<tool"),
        ] {
            let heard = Mock::trusted(provider, Script::says(provider, words)).await.greet().await;
            assert_eq!((&*heard.text, heard.error), (said, None), "{provider}");
            assert!(heard.tokens > 0);
        }
    }
}

#[tokio::test]
async fn a_reply_that_meets_the_token_cap_is_marked_as_cut() {
    for provider in PROVIDERS {
        for is_cut in [false, true] {
            let frames = [
                vec![thinking_frame(provider, "hm"), text_frame(provider, "Unless")],
                ending(provider, is_cut),
            ];
            let heard = read(provider, &frames.concat()).await;
            assert_eq!((&*heard.text, heard.is_cut, heard.error), ("Unless", is_cut, None), "{provider}");
        }
    }
}

#[tokio::test]
async fn a_check_passes_only_if_the_model_calls_the_tool_and_takes_its_result() {
    let call = json!({"function": {"name": "query_order", "arguments": {"order_id": "SO4711"}}});
    let calls = Script::frames("ollama", &[json!({"message": {"tool_calls": [call]}, "done": true})]);
    let talks = Script::says("ollama", &["It is on its way."]);
    for (scripts, outcome) in [
        ([calls.clone(), talks.clone()], None),
        ([talks.clone(), talks], Some(Error::NoCall)),
        ([calls, Script::error(400, "No tool role")], refused(400, "No tool role")),
    ] {
        assert_eq!(Mock::start("ollama", scripts).await.model.check().await.err(), outcome);
    }
}
