//! A shop with an MCP server of its own.

use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use http::HeaderMap;
use serde_json::{Value, json};
use url::Url;
use webnav_mcp::Client;
use webnav_outbound::Outbound;

use crate::{Call, Connector, Discovery, Error, Pending};

pub(crate) const CODE_PREFIX: &str = "MCP_";

pub struct Mcp(Client);

impl Mcp {
    pub fn new(outbound: Outbound, endpoint: Url, auth_headers: HeaderMap) -> Self {
        Self(Client::new(outbound, endpoint, auth_headers))
    }
}

impl Connector for Mcp {
    fn discover(&self, timeout: Duration) -> Pending<'_, Discovery> {
        self.0.discover(timeout).err_into().boxed()
    }

    fn read<'a>(&'a self, call: Call<'a>) -> Pending<'a, Value> {
        self.0.read(call).map(result).boxed()
    }

    fn write<'a>(&'a self, call: Call<'a>) -> Pending<'a, Value> {
        self.0.write(call).map(result).boxed()
    }

    fn close_idle(&self, older_than: Duration) -> BoxFuture<'_, ()> {
        self.0.close_idle(older_than).boxed()
    }
}

/// HTTP 401 is MCP's way to say what a tool says with `AUTH_REQUIRED`, unless it is the merchant's key that is bad.
fn result(outcome: Result<Value, webnav_mcp::Error>) -> Result<Value, Error> {
    match outcome {
        Err(error) if error.is_caller_refused() => Ok(json!({ "ok": false, "error_code": "AUTH_REQUIRED" })),
        outcome => Ok(outcome?),
    }
}

impl From<webnav_mcp::Error> for Error {
    fn from(error: webnav_mcp::Error) -> Self {
        Self {
            code: error.code(),
            cause: error.to_string(),
            fix: Some(error.fix()),
            may_have_run: error.may_have_run(),
        }
    }
}
