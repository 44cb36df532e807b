//! Posts JSON to the merchant's own system, signed by the Standard Webhooks scheme.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use http::{Method, header};
use serde_json::Value;
use sha2::Sha256;
use url::Url;
use webnav_outbound::{Error, Outbound};

use super::TIMEOUT;
use crate::base::clock::{self, SECOND};

/// The signing key, spelled as Standard Webhooks libraries take it.
pub fn secret(key: &[u8]) -> String {
    format!("whsec_{}", STANDARD.encode(key))
}

/// The error is a sentence for the merchant. Only the reply's status is read, never its body.
pub async fn post(
    outbound: &Outbound,
    url: &str,
    key: &[u8],
    id: &str,
    payload: &Value,
) -> Result<(), String> {
    let url = Url::parse(url).map_err(|_| "The webhook has no address.")?;
    let (id, timestamp, body) = (format!("msg_{id}"), clock::now() / SECOND, payload.to_string());
    let request = (outbound.request(Method::POST, &url).map_err(|error| error.explained())?)
        .timeout(TIMEOUT)
        .header(header::CONTENT_TYPE, "application/json")
        .header("webhook-signature", signature(key, &id, timestamp, &body))
        .header("webhook-id", id)
        .header("webhook-timestamp", timestamp)
        .body(body);
    match request.send().await.map_err(|error| Error::from(error).explained())?.status() {
        status if status.is_success() => Ok(()),
        status if status.is_redirection() => Err(format!(
            "The server answered HTTP {status}. Redirects are not followed: enter the final address."
        )),
        status => Err(format!("The server answered HTTP {status}.")),
    }
}

fn signature(key: &[u8], id: &str, timestamp: i64, body: &str) -> String {
    let mut mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.update(format!("{id}.{timestamp}.{body}").as_bytes());
    format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes()))
}
