//! Calls that are refused for their credentials, or given up on.

use webnav_mcp::Call;

use crate::mock::*;

#[tokio::test]
async fn a_401_is_blamed_on_the_caller_only_while_the_auth_headers_are_accepted() {
    for is_key_good in [true, false] {
        let mock = Mock::start(move |seen| match seen.method.as_str() {
            "tools/call" => Reply::text(401, ""),
            "ping" if !is_key_good => Reply::text(401, ""),
            _ => guide(seen),
        })
        .await;
        let signed_in = || Call { headers: headers(&[("x-token", "expired")]), ..call("a") };
        for error in [mock.client().read(signed_in()).await, mock.client().write(signed_in()).await] {
            let error = error.unwrap_err();
            assert_eq!((error.is_caller_refused(), error.may_have_run()), (is_key_good, false));
        }
        assert_eq!(mock.seen("tools/call").len(), 2);
        assert!(mock.seen("ping").iter().all(|ping| ping.header("x-token").is_none()));
    }
}

#[tokio::test]
async fn a_server_that_wants_oauth_is_named_as_such() {
    let oauth = r#"Bearer resource_metadata="https://shop.example/.well-known/oauth-protected-resource""#;
    for (challenge, is_oauth) in [(oauth, true), (r#"Basic realm="shop""#, false)] {
        let mock = Mock::start(move |_| Reply::text(401, "").header("www-authenticate", challenge)).await;
        let error = mock.client().discover(PATIENT).await.unwrap_err();
        assert_eq!((error.fix().contains("OAuth"), error.is_caller_refused()), (is_oauth, false));
    }
}

#[tokio::test]
async fn a_read_that_times_out_is_cancelled_and_a_write_is_left_to_finish() {
    let mock = Mock::on("tools/call", |_| Reply::raw("", Then::Hang)).await;
    let client = mock.client();
    let brief = || Call { timeout: 2 * BRIEF, headers: headers(&[("x-token", "t")]), ..call("a") };
    assert_eq!(client.write(brief()).await.unwrap_err().code(), "MCP_TIMEOUT");
    assert_eq!(client.read(brief()).await.unwrap_err().code(), "MCP_TIMEOUT");
    mock.wait_for("notifications/cancelled", 1).await;
    let [cancelled] = &mock.seen("notifications/cancelled")[..] else { panic!("only the read is cancelled") };
    assert_eq!(cancelled.body["params"]["requestId"], mock.seen("tools/call")[1].body["id"]);
    assert_eq!((cancelled.body.get("id"), cancelled.header("x-token")), (None, Some("t")));
}
