//! Name look-up. The addresses that are checked here are the very ones the connector dials.

use std::net::SocketAddr;
use std::sync::Arc;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use super::classify;
use crate::error::Cause;

pub struct System;

impl Resolve for System {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            Ok(Box::new(tokio::net::lookup_host((name.as_str().to_owned(), 0)).await?) as Addrs)
        })
    }
}

/// Refuses a name if any of its addresses is not public.
pub struct PublicOnly(pub Arc<dyn Resolve>);

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        let host = name.as_str().to_owned();
        let lookup = self.0.resolve(name);
        Box::pin(async move {
            let addresses: Vec<SocketAddr> = lookup.await?.collect();
            match addresses.iter().find_map(|address| classify(address.ip())) {
                Some(why) => Err(Cause::NotPublic(host, why).into()),
                None => Ok(Box::new(addresses.into_iter()) as Addrs),
            }
        })
    }
}
