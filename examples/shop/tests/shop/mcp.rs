use serde_json::{Value, json};

use crate::{json_of, open_shop, open_shop_with};

const DID: &str = "did:key:z6MkExample";

#[tokio::test]
async fn a_guest_can_initialize_list_the_tools_and_list_the_products() {
    let shop = open_shop().await;
    let initialize =
        r#"{"jsonrpc":"2.0","id":"1","method":"initialize","params":{"protocolVersion":"2024-11-05"}}"#;
    let hello = json_of(shop.rpc(initialize).await).await;
    assert_eq!((&hello["id"], &hello["result"]["protocolVersion"]), (&json!("1"), &json!("2024-11-05")));
    assert_eq!(shop.rpc(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#).await.status(), 202);

    let list = json_of(shop.rpc(r#"{"jsonrpc":"2.0","id":"2","method":"tools/list"}"#).await).await;
    let tools = list["result"]["tools"].as_array().unwrap();
    assert_eq!(tools.len(), 8);
    for tool in tools {
        let (name, hints) = (tool["name"].as_str().unwrap(), &tool["annotations"]);
        assert_eq!(hints["readOnlyHint"], !name.starts_with("create_"), "{name}");
        assert_eq!(hints["destructiveHint"] == true, name.starts_with("create_"), "{name}");
        assert!(hints["title"].is_string() && shop.call(name, json!({})).await["ok"].is_boolean(), "{name}");
    }

    let catalogue = shop.call("list_products", Value::Null).await;
    let products = catalogue["data"]["products"].as_array().unwrap();
    assert_eq!(products.len(), 24);
    for product in products {
        assert!(shop.page(product["image"].as_str().unwrap()).await.starts_with("<svg"));
        let sku = format!("data-sku={}", product["sku"]);
        assert!(shop.page(product["url"].as_str().unwrap()).await.contains(&sku));
    }
}

#[tokio::test]
async fn a_malformed_request_gets_its_json_rpc_error() {
    let shop = open_shop().await;
    for (body, code) in [
        ("{", -32700),
        ("[]", -32600),
        (r#"{"id":1,"method":"resources/list"}"#, -32601),
        (r#"{"id":1,"method":"tools/call","params":{"name":"missing"}}"#, -32602),
    ] {
        assert_eq!(json_of(shop.rpc(body).await).await["error"]["code"], code, "{body}");
    }
}

#[tokio::test]
async fn without_a_good_token_every_personal_tool_gives_a_login_card() {
    let shop = open_shop().await;
    let cookie = shop.signed_in("first").await.cookie.split_once('=').unwrap().1.to_owned();
    let other_shop = open_shop_with(|config| config.secret = "another".into()).await;
    let foreign = other_shop.signed_in("first").await.mcp_headers.remove(0).1;
    let tokens = ["nonsense", &cookie, &foreign].map(|token| shop.with("x-webnav-user-token", token));
    for caller in tokens.iter().chain([&shop]) {
        for tool in
            "list_orders query_order query_logistics create_order create_refund top_up_wallet".split(' ')
        {
            let result = caller.call(tool, json!({ "order_id": "FW-1001" })).await;
            assert_eq!(result["error_code"], "AUTH_REQUIRED", "{tool}");
            assert_eq!(result["display"]["buttons"][0]["url"], "/login");
        }
    }
}

#[tokio::test]
async fn a_new_customer_has_a_delivered_order_however_its_number_is_typed() {
    let shopper = open_shop().await.signed_in("first").await;
    for typed in ["FW-1001", " fw 1001 ", "#1001", "ＦＷ－１００１"] {
        let parcel = shopper.call("query_logistics", json!({ "order_id": typed })).await["data"].take();
        assert_eq!((&parcel["order_id"], &parcel["status"]), (&json!("FW-1001"), &json!("delivered")));
        let times: Vec<_> =
            parcel["tracks"].as_array().unwrap().iter().map(|step| step["time"].as_str()).collect();
        assert!(times.len() > 5 && times.is_sorted());
    }
}

#[tokio::test]
async fn another_customers_order_looks_like_one_that_does_not_exist() {
    let shop = open_shop().await;
    let (owner, other) = (shop.signed_in("first").await, shop.signed_in("second").await);
    let id = owner.order("KT-MUG", 1).await["data"]["order_id"].take();
    for tool in ["query_order", "query_logistics", "create_refund"] {
        let result = other.call(tool, json!({ "order_id": id })).await;
        assert_eq!(result["error_code"], "ORDER_NOT_FOUND");
        assert_eq!(result, other.call(tool, json!({ "order_id": "FW-9999" })).await);
    }
    assert_eq!(other.get(&format!("/orders/{}", id.as_str().unwrap())).await.status(), 404);
    assert_eq!(owner.orders().await[0]["status"], "awaiting_payment");
}

#[tokio::test]
async fn an_order_is_priced_from_the_catalogue_and_shows_in_the_panel() {
    let shopper = open_shop().await.signed_in("first").await;
    let items =
        json!([{ "sku": "kt-mug", "quantity": 3, "name": "Free mug" }, { "sku": "CP-TENT", "quantity": 1 }]);
    let order = shopper.call("create_order", json!({ "items": items })).await;
    assert_eq!(order["data"]["amount"], "368.00");
    let panel = shopper.session().await["panel"].to_string();
    assert!(panel.contains("3 × Enamel Mug, Two-Person Ridge Tent"), "{panel}");
}

#[tokio::test]
async fn a_bad_order_is_refused_with_its_cause_and_nothing_is_placed() {
    let shopper = open_shop().await.signed_in("first").await;
    let mug = |quantity: i64| json!({ "sku": "KT-MUG", "quantity": quantity });
    for (arguments, code) in [
        (json!({ "items": [] }), "INVALID_ITEMS"),
        (json!({ "items": [mug(1), { "sku": "NOPE", "quantity": 1 }] }), "UNKNOWN_SKU"),
        (json!({ "items": [mug(0)] }), "INVALID_QUANTITY"),
        (json!({ "items": [mug(100)] }), "INVALID_QUANTITY"),
        (json!({ "items": [mug(-1)] }), "INVALID_ARGUMENTS"),
        (json!({ "items": [mug(1)], "address": "x".repeat(301) }), "TOO_LONG"),
    ] {
        assert_eq!(shopper.call("create_order", arguments).await["error_code"], code);
    }
    assert_eq!(shopper.orders().await.len(), 1);
}

#[tokio::test]
async fn a_repeated_idempotency_key_places_one_order() {
    let shop = open_shop().await;
    let shopper = shop.signed_in("first").await.with("idempotency-key", "one");
    let (first, again) = tokio::join!(shopper.order("KT-MUG", 1), shopper.order("KT-MUG", 1));
    assert_eq!((&first["ok"], &first), (&json!(true), &again));
    let reordered = json!({ "items": [{ "quantity": 1, "sku": "KT-MUG" }] });
    assert_eq!(shopper.call("create_order", reordered).await, first);
    assert_eq!(shopper.order("KT-MUG", 2).await["error_code"], "IDEMPOTENCY_CONFLICT");
    assert_eq!(shopper.orders().await.len(), 2);

    let other = shop.signed_in("second").await.with("idempotency-key", "one").order("KT-MUG", 1).await;
    assert_eq!(other["ok"], true);
    assert_ne!(other["data"]["order_id"], first["data"]["order_id"]);
}

#[tokio::test]
async fn a_second_refund_is_an_error_but_a_resent_one_is_not() {
    let shopper = open_shop().await.signed_in("first").await;
    let refund = async |key| {
        shopper.with("idempotency-key", key).call("create_refund", json!({ "order_id": "FW-1001" })).await
    };
    let first = refund("one").await;
    assert_eq!((&first["data"]["status"], &first["data"]["amount"]), (&json!("pending"), &json!("86.00")));
    assert_eq!(refund("one").await, first);
    assert_eq!(refund("two").await["error_code"], "ALREADY_REFUNDED");
}

#[tokio::test]
async fn refunding_an_unpaid_order_cancels_it_and_pays_nothing_out() {
    let shopper = open_shop().await.signed_in("first").await;
    let order = shopper.order("KT-MUG", 1).await["data"].take();
    let refund = shopper.call("create_refund", json!({ "order_id": order["order_id"] })).await;
    assert_eq!(refund["data"]["amount"], "0.00");
    assert_eq!(shopper.submit(order["pay_url"].as_str().unwrap(), &[("method", "card")]).await.status(), 422);
    assert_eq!(shopper.orders().await[0]["status"], "cancelled");
}

#[tokio::test]
async fn the_auth_token_is_required_once_it_is_set() {
    let shop = open_shop_with(|config| config.mcp_auth_token = Some("key".into())).await;
    let ping = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    assert_eq!(shop.rpc(ping).await.status(), 401);
    for (value, status) in [("Bearer key", 200), ("bearer key", 200), ("Bearer ke", 401), ("key", 401)] {
        assert_eq!(shop.with("authorization", value).rpc(ping).await.status(), status, "{value}");
    }
}

#[tokio::test]
async fn an_agents_did_is_a_customer_only_beside_the_auth_token() {
    for unset in [None, Some(String::new())] {
        let open = open_shop_with(|config| config.mcp_auth_token = unset).await;
        let agent = open.with("authorization", "Bearer key").with("x-webnav-agent-did", DID);
        assert_eq!(agent.order("KT-MUG", 1).await["error_code"], "AUTH_REQUIRED");
    }

    let shop = open_shop_with(|config| config.mcp_auth_token = Some("key".into())).await;
    let webnav = shop.with("authorization", "Bearer key");
    let id = webnav.with("x-webnav-agent-did", DID).order("KT-MUG", 1).await["data"]["order_id"].take();
    for (caller, owns) in [
        (webnav.with("x-webnav-agent-did", DID), true),
        (webnav.with("x-webnav-agent-did", "did:key:z6MkOther"), false),
        (webnav.signed_in(DID).await, false),
    ] {
        assert_eq!(caller.call("query_order", json!({ "order_id": id })).await["ok"], owns);
    }
}

#[tokio::test]
async fn a_vouching_token_makes_a_did_a_customer_and_leaves_the_endpoint_open() {
    let shop = open_shop_with(|config| config.vouching_token = Some("key".into())).await;
    assert_eq!(shop.call("list_products", json!({})).await["ok"], true);
    let agent = shop.with("x-webnav-agent-did", DID);
    assert_eq!(agent.order("KT-MUG", 1).await["error_code"], "AUTH_REQUIRED");
    for (authorization, is_customer) in [("Bearer other", false), ("Bearer key", true)] {
        assert_eq!(agent.with("authorization", authorization).order("KT-MUG", 1).await["ok"], is_customer);
    }
}
