use std::time::Duration;

use serde_json::{Value, json};
use webnav_mcp::{Call, MAX_NESTING, MAX_PAGES, MAX_REPLY_BYTES, MAX_REPLY_VALUES, MAX_TOOLS};

use crate::mock::*;

fn with_result(result: &str) -> Reply {
    Reply::text(200, format!(r#"{{"result":{result}}}"#))
}

#[tokio::test]
async fn a_catalogue_of_50_000_sent_twice_over_fits() {
    let product = json!({
        "sku": "PB-10000", "name": "行動電源 10000 mAh", "price": "19.99", "desc": "Charges a phone twice. ".repeat(6),
        "image": "https://cdn.shop.example/products/pb-10000/front.jpg", "url": "/products/pb-10000",
        "specs": [{"label": "Weight", "value": "180 g"}, {"label": "Ports", "value": "2"}],
    });
    let list = |product: &str| vec![product; 50_000].join(",");
    let text = Value::from(product.to_string()).to_string();
    let result = format!(
        r#"{{"content":[{{"type":"text","text":"[{}]"}}],"structuredContent":{{"products":[{}]}}}}"#,
        list(&text[1..text.len() - 1]),
        list(&product.to_string())
    );
    let result = write_answered(move |seen| {
        Reply::events(&format!("data: {{\"id\":{},\"result\":{result}}}\n\n", seen.body["id"]), Then::Hang)
    });
    assert_eq!(result.await.unwrap()["structuredContent"]["products"][49_999], product);
}

#[tokio::test]
async fn an_endless_or_oversized_reply_is_cut_off() {
    let flood = || Then::Repeat(vec![b'a'; 4 << 20], Duration::ZERO);
    let declared = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", MAX_REPLY_BYTES + 1);
    for reply in [
        Reply::raw("HTTP/1.1 200 OK\r\n\r\n", flood()),
        Reply::events("data: ", flood()),
        Reply::raw(declared, Then::Hang),
    ] {
        let error = write_answered(move |_| reply.clone()).await.unwrap_err();
        assert_eq!(error.to_string(), "The server sent more than 64 MiB in its reply.");
        assert!(error.may_have_run());
    }
}

#[tokio::test]
async fn a_dribbling_reply_ends_at_the_timeout_and_delays_no_other_call() {
    let drip = || Then::Repeat(b" ".into(), Duration::from_millis(20));
    for reply in [Reply::raw("HTTP/1.1 200 OK\r\n\r\n", drip()), Reply::events(":", drip())] {
        let mock =
            Mock::on("tools/call", move |seen| seen.header("x-slow").map_or(guide(seen), |_| reply.clone()))
                .await;
        let client = mock.client();
        let slow = |timeout| client.read(Call { timeout, headers: headers(&[("x-slow", "1")]), ..call("a") });
        tokio::select! {
            _ = slow(Duration::MAX) => unreachable!(),
            quick = async { mock.wait_for("tools/call", 1).await; client.read(call("a")).await } => assert!(quick.is_ok()),
        }
        assert_eq!(verdict(&slow(BRIEF).await.unwrap_err()), ("MCP_TIMEOUT".into(), true));
    }
}

#[tokio::test]
async fn nesting_is_limited_exactly_and_brackets_in_text_do_not_count() {
    let mut random = fastrand::Rng::with_seed(17);
    // The envelope is one level.
    for depth in MAX_NESTING - 4..MAX_NESTING + 4 {
        let mut value = json!(1);
        for _ in 0..depth {
            let text: String = (0..6).map(|_| random.choice(['[', '{', ']', '"', '\\']).unwrap()).collect();
            value = if random.bool() { json!([text, value]) } else { json!({text: value}) };
        }
        let reply = with_result(&value.to_string());
        match write_answered(move |_| reply.clone()).await {
            Ok(result) => assert!(depth < MAX_NESTING && result == value),
            Err(error) => assert!(depth >= MAX_NESTING && error.to_string().contains("64 levels"), "{error}"),
        }
    }
}

#[tokio::test]
async fn a_small_reply_that_would_be_huge_in_memory_is_refused() {
    let error = write_answered(|_| with_result(&format!("[{}0]", "0,".repeat(MAX_REPLY_VALUES)))).await;
    assert!(error.unwrap_err().to_string().contains("4000000 JSON values"));
}

#[tokio::test]
async fn tools_pages_and_their_bytes_are_limited() {
    let listing = |per_page: usize, pages: usize, description: usize| async move {
        let mock = Mock::on("tools/list", move |seen| {
            let page = seen.body["params"]["cursor"].as_u64().unwrap_or(1) as usize;
            let tool =
                |number| json!({"name": format!("t{page}_{number}"), "description": "a".repeat(description)});
            let tools: Value = (0..per_page).map(tool).collect();
            seen.result(json!({"tools": tools, "nextCursor": (page < pages).then_some(page + 1)}))
        });
        mock.await
            .client()
            .discover(PATIENT)
            .await
            .map(|found| found.tools.len())
            .map_err(|error| error.to_string())
    };
    assert_eq!(listing(MAX_TOOLS / MAX_PAGES, MAX_PAGES, 0).await, Ok(MAX_TOOLS));
    assert!(listing(MAX_TOOLS + 1, 1, 0).await.unwrap_err().contains("512 tools"));
    assert!(listing(0, MAX_PAGES + 1, 0).await.unwrap_err().contains("128 pages"));
    assert!(listing(1, 9, 1 << 20).await.unwrap_err().contains("8 MiB"));
}
