//! What the answer to a write means, and who may read it.

use fastrand::Rng;
use serde_json::{Value, json};
use webnav_cards::write::{WriteOutcome, read_answer};
use webnav_cards::{Lang, ToolResult, plain_text};
use webnav_protocol::Tone;

use crate::{any_json, draw_in};

const ORDER: &str = "create_order";
const REFUND: &str = "create_refund";

fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

fn thrown(words: &str) -> Value {
    json!({"isError": true, "content": [{"type": "text", "text": words}]})
}

/// Reads the answer in each place where an SDK may put it, and returns what they agree on.
fn read(tool: &str, answer: &Value) -> (WriteOutcome, ToolResult) {
    let arguments = json!({"order_id": "SO-7"});
    let direct = read_answer(tool, &arguments, json!({"structuredContent": answer}));
    for raw in [text(&answer.to_string()), json!({"structuredContent": {"result": answer}})] {
        assert_eq!(read_answer(tool, &arguments, raw), direct, "{answer}");
    }
    direct
}

#[test]
fn a_write_is_done_when_the_answer_shows_it() {
    for (tool, answer) in [
        (ORDER, json!({"ok": true})),
        (ORDER, json!({"success": true, "data": {"status": "a state of our own"}})),
        (ORDER, json!({"order_id": "SO-8", "amount": 5})),
        (ORDER, json!({"order": {"id": 8, "status": "pending_payment"}})),
        (ORDER, json!({"code": 0, "msg": "ok", "data": {"sn": "8"}})),
        (ORDER, json!({"code": 200, "message": "Created"})),
        (ORDER, json!({"errcode": 0, "errmsg": "ok"})),
        (ORDER, json!({"status": "success", "data": {"sn": "8"}})),
        (REFUND, json!({"refund_id": "R1", "status": "pending"})),
        (REFUND, json!({"order_id": "SO-7", "status": "refunded"})),
        (REFUND, json!({"ok": true, "data": {"order_id": "SO-7", "status": "cancelled"}})),
        (REFUND, json!({"status": "failed", "refund_status": "approved", "ok": true})),
        ("cancel_order", json!({"order_id": "SO-7", "status": "cancelled"})),
        ("cancelBooking", json!({"status": "CANCELED"})),
        ("cancel_order", json!({"status": "cancellation_requested"})),
        ("reject_offer", json!({"status": "rejected"})),
        ("deny_request", json!({"status": "denied"})),
        ("subscribe", json!({"subscribed": true})),
        ("book_table", json!({"table_id": 4, "state": "NY"})),
        ("create_cart", json!({"ucp": {"version": "1"}, "id": "c1", "messages": [{"type": "info"}]})),
    ] {
        let (outcome, result) = read(tool, &answer);
        assert_eq!((outcome, result.ok), (WriteOutcome::Done, true), "{tool} {answer}");
    }
}

#[test]
fn a_refusal_is_not_done_and_keeps_the_shops_words_and_code() {
    let ucp = json!({"ucp": {"status": "error"}, "messages": [
        {"type": "info", "content": "Hello"}, {"type": "error", "code": "too_far", "content": "No boats."}]});
    for (tool, answer, code, words) in [
        (ORDER, json!({"status": "failed", "message": "Card declined"}), None, "Card declined"),
        (REFUND, json!({"status": "rejected", "reason": "Too late"}), None, "Too late"),
        (REFUND, json!({"ok": true, "data": {"refund_id": "R1", "status": "Rejected"}}), None, ""),
        (ORDER, json!({"code": 500, "msg": "No stock"}), Some("500"), "No stock"),
        (ORDER, json!({"code": "409", "msg": "No stock", "data": null}), Some("409"), "No stock"),
        (ORDER, json!({"status": 402, "title": "Payment", "detail": "No funds"}), None, "No funds"),
        (ORDER, json!({"status": false, "message": "Closed"}), None, "Closed"),
        (ORDER, json!({"status": "fail", "data": {"order_id": 8, "status": "new"}}), None, ""),
        (ORDER, json!({"code": "OUT_OF_STOCK", "message": "None left"}), Some("OUT_OF_STOCK"), "None left"),
        (
            ORDER,
            json!({"code": "no_cart", "message": "Empty", "data": {"status": 400}}),
            Some("no_cart"),
            "Empty",
        ),
        (ORDER, json!({"order": {"id": 8, "state": "payment_failed"}}), None, ""),
        (ORDER, json!({"order_id": 8, "status": "cancelled"}), None, ""),
        (ORDER, json!({"ok": false, "error_code": "GONE", "message": "Gone"}), Some("GONE"), "Gone"),
        (REFUND, json!({"order_id": "SO-7", "refunded": false}), None, ""),
        ("cancel_order", json!({"status": "cancel_rejected"}), None, ""),
        ("create_cart", ucp, Some("too_far"), "No boats."),
    ] {
        let (outcome, result) = read(tool, &answer);
        let read = (outcome, result.ok, result.error_code.as_deref(), &*result.message);
        assert_eq!(read, (WriteOutcome::NotDone, false, code, words), "{tool} {answer}");
    }
    let refused = thrown(r#"{"ok": false, "error_code": "TOO_LATE"}"#);
    assert_eq!(read_answer(REFUND, &json!({}), refused).0, WriteOutcome::NotDone);
}

#[test]
fn an_answer_that_proves_nothing_is_only_sent() {
    for (tool, answer) in [
        (ORDER, json!({"message": "Thank you"})),
        (ORDER, json!({"request_id": "r-1", "order_id": null})),
        (ORDER, json!({"code": 1001, "msg": "库存不足", "data": {"order_id": 8}})),
        (ORDER, json!({"order_id": 8, "status": "fraud_review"})),
        (ORDER, json!({"order_id": 8, "payment": {"status": "declined"}})),
        (ORDER, json!({"order_id": 8, "status": "partially_failed"})),
        (ORDER, json!({"display": {"title": "Thanks"}})),
        (REFUND, json!({"order_id": "SO-7", "message": "This order cannot be refunded"})),
        (REFUND, json!({"refund_id": "R1", "status": "cancelled"})),
        ("cancel_order", json!({"order_id": "SO-7", "status": "paid"})),
        ("update_address", json!({"ok": true, "data": {"order_id": "SO-7", "status": "failed"}})),
        (
            "create_cart",
            json!({"ucp": {}, "id": "c1", "messages": [{"type": "error", "severity": "recoverable"}]}),
        ),
    ] {
        assert_eq!(read(tool, &answer).0, WriteOutcome::Sent, "{tool} {answer}");
    }
    for words in ["Error: order not found", "Booked for Tuesday"] {
        let (outcome, result) = read_answer(ORDER, &json!({}), text(words));
        assert_eq!((outcome, &*result.text), (WriteOutcome::Sent, words));
    }
    assert_eq!(
        read_answer(ORDER, &json!({}), json!({"content": [], "isError": false})).0,
        WriteOutcome::Sent
    );
}

#[test]
fn an_exception_or_an_answer_that_reads_both_ways_is_unknown() {
    for (raw, words) in [
        (thrown("The mailer is down"), "The mailer is down"),
        (thrown(r#"{"code": 503, "message": "Upstream"}"#), "Upstream"),
        (thrown(r#"{"ok": false, "message": "TypeError"}"#), "TypeError"),
        (json!({"ok": true, "code": 500, "msg": "Oops"}), "Oops"),
        (json!({"success": "maybe"}), ""),
        (json!({}), ""),
        (json!("done"), ""),
    ] {
        let (outcome, result) = read_answer(ORDER, &json!({}), raw.clone());
        assert!(matches!(outcome, WriteOutcome::Unknown(_)), "{raw}: {outcome:?}");
        assert_eq!((result.ok, &*result.message), (false, words), "{raw}");
    }
}

#[test]
fn a_read_may_report_a_failed_order_but_not_a_failed_call() {
    for (answer, ok) in [
        (json!({"order_id": 1, "status": "failed", "message": "Card declined"}), true),
        (json!({"code": "404", "name": "Room 404"}), true),
        (json!({"code": 404, "msg": "No such order"}), false),
        (json!({"ucp": {"status": "error"}}), false),
    ] {
        assert_eq!(ToolResult::read(answer.clone()).ok, ok, "{answer}");
    }
}

#[test]
fn only_a_write_that_is_done_gets_the_success_tone() {
    let keys =
        ["ok", "status", "code", "data", "order_id", "refund_id", "message", "error", "isError", "state"];
    let texts = ["failed", "pending", "cancelled", "500", "200", "SO-1", "x", ""];
    let (mut rng, mut successes) = (Rng::with_seed(8), 0);
    for _ in 0..20_000 {
        let (tool, raw) = ([ORDER, REFUND][rng.usize(..2)], any_json(&mut rng, &keys, &texts, 2));
        let (outcome, result) = read_answer(tool, &Value::Null, raw.clone());
        assert_eq!(result.ok, matches!(outcome, WriteOutcome::Done | WriteOutcome::Sent), "{raw}");
        if draw_in(Lang::En, tool, raw.clone()).card.is_some_and(|card| card.tone == Tone::Success) {
            assert_eq!(outcome, WriteOutcome::Done, "{raw}");
            assert!(raw["isError"] != true && raw["ok"] != false, "{raw}");
            successes += 1;
        }
    }
    assert!(successes > 100);
}

#[test]
fn text_for_the_assistant_reaches_no_card_and_no_message() {
    let aside =
        |text: &str| json!({"type": "text", "text": text, "annotations": {"audience": ["assistant"]}});
    let shown = json!({"type": "text", "text": "Hello", "annotations": {"audience": ["assistant", "user"]}});
    let hidden_json = r#"{"ok": false, "message": "SECRET", "data": {"margin": "SECRET"}}"#;
    for (raw, ok) in [
        (json!({"content": [shown, aside("SECRET")]}), true),
        (json!({"content": [shown, aside("SECRET")], "isError": true}), false),
        (json!({"content": [shown, aside(hidden_json)]}), false),
        (json!({"content": [shown, aside("SECRET")], "structuredContent": {"result": "SECRET"}}), true),
        (
            json!({"content": [shown, aside("SECRET")], "structuredContent": {"result": [shown, aside("SECRET")]}}),
            true,
        ),
    ] {
        let result = ToolResult::read(raw.clone());
        assert!(result.ok == ok && result.text_for_model.contains("SECRET"), "{raw}");
        let public =
            json!(result).to_string() + &plain_text(&draw_in(Lang::En, "x", raw.clone()).card.unwrap());
        assert!(public.contains("Hello") && !public.contains("SECRET"), "{public}");
    }
}
