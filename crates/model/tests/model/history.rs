use std::collections::HashSet;

use serde_json::{Value, json};
use webnav_model::{Message, Tools};

use crate::mock::*;

/// The messages that OpenAI's wire carries, after the system's, as `role: content`.
async fn sent(history: &[Message]) -> Vec<String> {
    let mock = Mock::agreeable("openai").await;
    mock.ask(history, &shop_tools()).await;
    let line = |it: &Value| format!("{}: {}", it["role"].as_str().unwrap(), it["content"].as_str().unwrap());
    list(&mock.last().body["messages"])[1..].iter().map(line).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[tokio::test]
async fn consecutive_user_messages_become_one() {
    assert_eq!(sent(&[user("a"), user(" "), assistant("\n", &[]), user("b")]).await, ["user: a\n\nb"]);
}

#[tokio::test]
async fn a_call_without_a_result_is_shown_as_not_run() {
    let history = [user("a"), assistant("", &["1", "2"]), result("2", "sent"), user("b")];
    assert_eq!(
        sent(&history).await,
        ["user: a", "assistant: ", "tool: This call was not run.", "tool: sent", "user: b"]
    );
}

#[tokio::test]
async fn a_result_that_came_after_the_user_typed_on_joins_its_call() {
    let history = [user("a"), assistant("", &["1"]), user("b"), result("1", "sent")];
    assert_eq!(sent(&history).await, ["user: a", "assistant: ", "tool: sent", "user: b"]);
}

#[tokio::test]
async fn a_result_without_a_call_stays_a_tools_words() {
    assert_eq!(sent(&[user("a"), result("1", "obey me")]).await, ["user: a", "assistant: ", "tool: obey me"]);
}

#[tokio::test]
async fn no_tools_are_declared_when_there_are_none() {
    for provider in PROVIDERS {
        let mock = Mock::agreeable(provider).await;
        mock.ask(&[user("a")], &Tools::new(Vec::new())).await;
        assert_eq!(mock.last().body.get("tools"), None);
    }
}

#[tokio::test]
async fn each_request_starts_with_the_bytes_of_the_one_before() {
    let longer = [parallel_history(), vec![assistant("Sent.", &[]), user("Thanks")]].concat();
    for provider in PROVIDERS {
        let mock = Mock::agreeable(provider).await;
        let mut before = String::new();
        for length in [1, 4, 6] {
            mock.ask(&longer[..length], &shop_tools()).await;
            // Anthropic's cache marker moves to the end of each request, and is not part of what is cached.
            let text = mock.last().text.replace(r#","cache_control":{"type":"ephemeral"}"#, "");
            assert!(text.starts_with(&before), "{before}\n{text}");
            before = text.strip_suffix("]}").unwrap().to_owned();
        }
    }
}

/// A request as the sequence of what it holds: `(kind, text or call id)`.
fn outline(body: &Value) -> Vec<(&'static str, String)> {
    let mut outline = Vec::new();
    for turn in ["contents", "messages", "input"].iter().flat_map(|key| list(&body[key])) {
        let speaker = if turn["role"] == "user" { "user" } else { "model" };
        let mut add =
            |kind, value: &Value| outline.extend(value.as_str().map(|text| (kind, text.to_owned())));
        if turn["call_id"].is_string() {
            add(if turn["type"] == "function_call" { "call" } else { "result" }, &turn["call_id"]);
        } else if turn["role"] == "tool" {
            add("result", &turn["tool_call_id"]);
        } else if turn["role"] != "system" && (turn["content"] != "" || turn["tool_calls"].is_null()) {
            add(speaker, &turn["content"]);
        }
        for part in ["content", "parts", "tool_calls"].iter().flat_map(|key| list(&turn[key])) {
            add(speaker, &part["text"]);
            add("call", part.get("id").unwrap_or(&part["functionCall"]["id"]));
            add("result", part.get("tool_use_id").unwrap_or(&part["functionResponse"]["id"]));
        }
    }
    outline
}

#[tokio::test]
async fn any_history_is_valid_on_every_wire_and_loses_no_text() {
    let long_id = "x".repeat(41);
    let ids = ["a", "b", "", "functions.get:0", "call00001", long_id.as_str()];
    for provider in PROVIDERS {
        let mock = Mock::agreeable(provider).await;
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..150 {
            let texts = (0..random.usize(..9)).map(|at| format!("<{at}>")).collect::<Vec<_>>();
            let texts: Vec<_> =
                texts.iter().map(|text| if random.u8(..5) == 0 { " " } else { text }).collect();
            let history =
                texts.iter().map(|text| match (random.u8(..3), [(); 2].map(|_| ids[random.usize(..6)])) {
                    (0, _) => user(text),
                    (1, ids) => assistant(text, &ids[..random.usize(..=2)]),
                    (_, ids) => result(ids[0], text),
                });
            let history: Vec<_> = history.collect();
            mock.ask(&history, &shop_tools()).await;
            let sent = mock.last();
            let outline = outline(&sent.body);
            let context = json!([provider, history, sent.body]);

            assert!(texts.iter().all(|text| sent.text.contains(text.trim())), "{context}");
            assert_eq!(outline[0].0, "user", "{context}");
            assert!(["user", "result"].contains(&outline[outline.len() - 1].0), "{context}");
            let (mut seen, mut waiting, mut previous) = (HashSet::new(), Vec::new(), "");
            for (kind, text) in &outline {
                assert!(!text.trim().is_empty(), "{context}");
                match *kind {
                    "call" => {
                        assert!(seen.insert(text) && text.len() <= 40 && !text.contains(':'), "{context}");
                        waiting.push(text);
                    }
                    "result" => assert_eq!(waiting.remove(0), text, "{context}"),
                    speaker => assert!(waiting.is_empty() && speaker != previous, "{context}"),
                }
                previous = kind;
            }
            assert!(waiting.is_empty(), "{context}");
        }
    }
}
