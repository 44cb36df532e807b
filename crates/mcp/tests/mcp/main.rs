//! The client and the guard against servers that these tests start on loopback.

mod guard;
mod handshake;
mod limits;
mod mistakes;
mod mock;
mod refusals;
mod replies;
mod sessions;
mod tls;
mod tools;
mod writes;
