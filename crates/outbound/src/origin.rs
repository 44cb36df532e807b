//! Addresses as merchants type them.

use anyhow::{Context, Result, ensure};
use url::{Host, Url};

/// Reads a web address, supplying the scheme where it was left out.
pub fn address(typed: &str) -> Result<Url> {
    let typed = typed.trim();
    let has_scheme = typed.contains("://");
    let whole =
        if has_scheme { typed.to_owned() } else { format!("https://{}", typed.trim_start_matches('/')) };
    let mut url = Url::parse(&whole)
        .ok()
        .with_context(|| format!("{typed:?} is not a web address such as shop.example"))?;
    ensure!(matches!(url.scheme(), "http" | "https"), "{typed:?} must start with https:// or http://");
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "a web address must hold no name or password"
    );
    ensure!(
        !url.host_str().is_some_and(|host| host.contains(['*', ','])),
        "{typed:?} must name exactly one host"
    );
    if !has_scheme && is_this_machine(&url) {
        url = Url::parse(&whole.replacen("https", "http", 1))?;
    }
    Ok(url)
}

/// The origin of a typed address, spelled as a browser sends it.
pub fn origin(typed: &str) -> Result<String> {
    Ok(address(typed)?.origin().ascii_serialization())
}

fn is_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub fn host(origin: &str) -> &str {
    origin.split_once("://").map_or(origin, |(_, host)| host)
}

/// The pieces of an address's path and query that look like keys: long, and no run of plain words.
pub fn keys_in(address: &str) -> impl Iterator<Item = &str> {
    const SHORTEST_KEY: usize = 16;
    let after_host = host(address).split_once(['/', '?']).map_or("", |(_, rest)| rest);
    after_host.split(['/', '?', '&', '=']).filter(|piece| {
        let has = |kind: fn(&u8) -> bool| piece.as_bytes().iter().any(kind);
        piece.len() >= SHORTEST_KEY && (has(u8::is_ascii_digit) || has(u8::is_ascii_uppercase))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_typed_loosely_gives_the_origin_that_was_meant() {
        for (typed, meant) in [
            ("shop.example", "https://shop.example"),
            (" HTTPS://Shop.Example:443/cart?x=1#y ", "https://shop.example"),
            ("ｓｈｏｐ.example/", "https://shop.example"),
            ("//shop.example", "https://shop.example"),
            ("http://shop.example:8000/", "http://shop.example:8000"),
            ("localhost:4000", "http://localhost:4000"),
            ("bücher.example", "https://xn--bcher-kva.example"),
        ] {
            assert_eq!(origin(typed).unwrap(), meant);
        }
    }

    #[test]
    fn a_key_is_found_in_the_path_or_the_query_and_nowhere_else() {
        for (address, keys) in [
            ("https://a.example/s/ZmFrZS1rZXktZm9yLXRlc3Rz/mcp", &["ZmFrZS1rZXktZm9yLXRlc3Rz"][..]),
            ("https://a.example/mcp?v=2&key=0a1b2c3d-0000-4000-8000", &["0a1b2c3d-0000-4000-8000"]),
            ("https://shop-2024-spring-sale.example/wp-json/mcp/mcp-adapter-default-server", &[]),
        ] {
            assert_eq!(keys_in(address).collect::<Vec<_>>(), keys);
        }
    }

    #[test]
    fn what_is_no_single_web_address_is_refused() {
        for typed in
            ["", "ftp://shop.example", "*.shop.example", "me@shop.example", "my shop", "a.example,b.example"]
        {
            assert!(origin(typed).is_err(), "{typed:?}");
        }
    }
}
