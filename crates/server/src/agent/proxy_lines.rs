//! The lines that make a shop's web server answer for the card and the door.

use url::Url;
use webnav_muretai::{CARD_ALIAS_PATH, CARD_PATH, SIGNED_CARD_PATH};

use super::hosted::SHOP_DOOR_PATH;

pub fn nginx(upstream: &Url) -> String {
    let (server, path) = (upstream.origin().ascii_serialization(), upstream.path());
    let tls = match upstream.scheme() {
        "https" => {
            "    proxy_ssl_server_name on;
    proxy_ssl_verify on;
    proxy_ssl_verify_depth 3;
    proxy_ssl_trusted_certificate /etc/ssl/certs/ca-certificates.crt;
"
        }
        _ => "",
    };
    format!(
        r#"location ~ ^({SHOP_DOOR_PATH}|({SHOP_DOOR_PATH})?/\.well-known/agent(-card|-card\.sig)?\.json)$ {{
    rewrite ^({SHOP_DOOR_PATH})?(.*)$ {path}$2 break;
    proxy_pass {server};
    proxy_set_header Cookie "";
    proxy_read_timeout 180s;
{tls}}}"#
    )
}

pub fn caddy(upstream: &Url) -> String {
    let (server, path) = (upstream.origin().ascii_serialization(), upstream.path());
    let cards =
        |under| [CARD_PATH, CARD_ALIAS_PATH, SIGNED_CARD_PATH].map(|card| format!("{under}{card}")).join(" ");
    let (at_root, under_door) = (cards(""), cards(SHOP_DOOR_PATH));
    format!(
        "@agent {{
    path {SHOP_DOOR_PATH} {at_root}
    path {under_door}
}}
handle @agent {{
    uri path_regexp ^({SHOP_DOOR_PATH})?(.*)$ {path}$2
    reverse_proxy {server} {{
        header_up Host {{upstream_hostport}}
        header_up -Cookie
    }}
}}"
    )
}
