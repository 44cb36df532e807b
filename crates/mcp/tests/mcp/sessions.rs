use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::join_all;

use crate::mock::*;

fn expiries() -> [Reply; 3] {
    [
        Reply::text(404, ""),
        Reply::error(400, -32000, "No valid Session ID"),
        Reply::text(400, "Unknown session"),
    ]
}

#[tokio::test]
async fn each_conversation_and_discovery_has_its_own_session() {
    let (mock, _) = Mock::stateful(Reply::text(404, "")).await;
    let client = mock.client();
    let ids = join_all(["a", "b", "a", "b", "a"].map(|name| client.read(call(name)))).await;
    let ids: Vec<_> = ids.into_iter().map(Result::unwrap).collect();
    assert_eq!(ids, ["id-1", "id-2", "id-1", "id-2", "id-1"]);

    client.discover(PATIENT).await.unwrap();
    mock.wait_for("DELETE", 1).await;
    assert_eq!(mock.seen("tools/list")[0].session(), Some("id-3"));
    assert_eq!(mock.seen("DELETE")[0].session(), Some("id-3"));
}

#[tokio::test]
async fn a_server_without_sessions_gets_one_handshake_from_any_number_of_conversations() {
    let mock = Mock::start(guide).await;
    let client = mock.client();
    let names: Vec<_> = (0..50).map(|number| number.to_string()).collect();
    assert!(join_all(names.iter().map(|name| client.write(call(name)))).await.iter().all(Result::is_ok));
    client.close_idle(Duration::ZERO).await;
    client.read(call("later")).await.unwrap();
    assert_eq!((mock.seen("initialize").len(), mock.all().len()), (1, 53));
}

#[tokio::test]
async fn reads_on_an_expired_session_are_repeated_on_one_new_session() {
    for expired in expiries() {
        let (mock, issued) = Mock::stateful(expired).await;
        let client = mock.client();
        client.read(call("a")).await.unwrap();
        issued.lock().unwrap().live.clear();
        for id in join_all([(); 4].map(|()| client.read(call("a")))).await {
            assert_eq!(id.unwrap(), "id-2");
        }
    }
}

#[tokio::test]
async fn a_write_checks_its_session_and_goes_out_on_a_live_one_only() {
    for expired in expiries() {
        let (mock, issued) = Mock::stateful(expired).await;
        let client = mock.client();
        assert_eq!(client.write(call("a")).await.unwrap(), "id-1");
        // This server does not know `ping`, which is an answer too.
        assert_eq!(client.write(call("a")).await.unwrap(), "id-1");
        issued.lock().unwrap().live.clear();
        assert_eq!(client.write(call("a")).await.unwrap(), "id-2");
        assert_eq!((mock.seen("ping").len(), mock.seen("tools/call").len()), (2, 3));
    }
}

#[tokio::test]
async fn a_session_lost_at_the_call_repeats_a_read_once_and_a_write_never() {
    let mut issued = Issued::default();
    let mock = Mock::start(move |seen| {
        if seen.method == "tools/call" {
            issued.live.clear();
        }
        issued.reply(seen, &Reply::text(404, ""))
    })
    .await;
    let client = mock.client();
    let error = client.write(call("a")).await.unwrap_err();
    assert_eq!((verdict(&error), mock.seen("tools/call").len()), (("MCP_HTTP_404".into(), false), 1));
    let error = client.read(call("a")).await.unwrap_err();
    assert!(error.fix().contains("several instances"));
    assert_eq!(mock.seen("tools/call").len(), 3);
}

#[tokio::test]
async fn idle_sessions_are_closed_but_not_one_in_mid_call() {
    let mut issued = Issued::default();
    let mock = Mock::start(move |seen| match (seen.method.as_str(), seen.session()) {
        ("tools/call", Some("id-2")) => Reply::raw("", Then::Hang),
        _ => issued.reply(seen, &Reply::text(404, "")),
    })
    .await;
    let client = mock.client();
    client.read(call("idle")).await.unwrap();
    let sweeps = async {
        mock.wait_for("tools/call", 2).await;
        client.close_idle(PATIENT).await;
        assert_eq!(mock.seen("DELETE").len(), 0);
        client.close_idle(Duration::ZERO).await;
    };
    tokio::select! {
        _ = client.write(call("busy")) => unreachable!(),
        () = sweeps => {}
    }
    let closed = mock.seen("DELETE");
    assert_eq!(closed.iter().map(Seen::session).collect::<Vec<_>>(), [Some("id-1")]);
    assert_eq!(client.read(call("idle")).await.unwrap(), "id-3");
}

#[tokio::test]
async fn through_any_expiries_no_session_is_shared_and_no_write_is_doubled() {
    let mut random = fastrand::Rng::with_seed(13);
    let (mock, issued) = Mock::stateful(Reply::text(404, "")).await;
    let client = mock.client();
    let mut owners = HashSet::new();
    for _ in 0..300 {
        let name = random.choice(["a", "b", "c"]).unwrap();
        let before = mock.seen("tools/call").len();
        match random.u8(..8) {
            0 => issued.lock().unwrap().live.clear(),
            1 => client.close_idle(Duration::ZERO).await,
            2..5 => drop(owners.insert((client.read(call(name)).await.unwrap().to_string(), name))),
            _ => {
                owners.insert((client.write(call(name)).await.unwrap().to_string(), name));
                assert_eq!(mock.seen("tools/call").len(), before + 1);
            }
        }
    }
    assert_eq!(owners.iter().map(|(id, _)| id).collect::<HashSet<_>>().len(), owners.len());
}
