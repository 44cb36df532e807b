//! Name look-up. The addresses that are checked here are the very ones the connector dials.

use std::net::SocketAddr;
use std::sync::Arc;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use crate::{Error, classify};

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
                Some(why) => Err(Error::NotPublic(host, why).into()),
                None => Ok(Box::new(addresses.into_iter()) as Addrs),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    /// Gives each look-up the next answer. Nothing here opens a connection.
    struct Script(Mutex<Vec<&'static str>>);

    impl Resolve for Script {
        fn resolve(&self, _: Name) -> Resolving {
            let answer = self.0.lock().unwrap().remove(0).split(' ');
            let addresses = answer.map(|address| SocketAddr::new(address.parse().unwrap(), 0));
            Box::pin(async move { Ok(Box::new(addresses) as Addrs) })
        }
    }

    #[tokio::test]
    async fn every_look_up_is_checked_and_one_private_address_spoils_it() {
        let answers =
            vec!["11.0.0.1 2003::1", "10.0.0.1", "11.0.0.1 127.0.0.1", "11.0.0.1 ::ffff:169.254.0.1"];
        let guard = PublicOnly(Arc::new(Script(Mutex::new(answers))));
        let look_up = || guard.resolve("shop.test".parse().unwrap());
        let public: Vec<_> = look_up().await.unwrap().map(|address| address.ip().to_string()).collect();
        assert_eq!(public, ["11.0.0.1", "2003::1"]);
        for why in ["private", "loopback", "link-local"] {
            assert!(look_up().await.err().unwrap().to_string().contains(why));
        }
    }
}
