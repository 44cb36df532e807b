//! What every request shares.

use std::sync::Arc;

use anyhow::{Context, Result};
use webnav_mcp::Outbound;
use webnav_model::Model;

use crate::api::Limits;
use crate::assistant::ModelLink;
use crate::config::Config;
use crate::conversation::{Lobby, Rooms};
use crate::keys::Keys;
use crate::operations::Operations;
use crate::site::Sites;
use crate::store::Store;

#[derive(Clone)]
pub struct App(Arc<Shared>);

pub struct Shared {
    pub config: Config,
    pub store: Store,
    pub keys: Keys,
    pub outbound: Outbound,
    pub model: Option<ModelLink>,
    pub sites: Sites,
    pub rooms: Rooms,
    pub lobby: Lobby,
    pub limits: Limits,
    pub operations: Operations,
}

impl std::ops::Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl App {
    pub async fn open(config: Config) -> Result<Self> {
        let model = config.model.as_deref().map(|spec| {
            Model::new(spec, config.model_url.as_deref(), config.model_key.clone(), webnav_mcp::machine_tls())
        });
        let model = model.transpose().context("cannot use WEBNAV_MODEL")?.map(ModelLink::new);
        let (store, keys) = Store::open(&config).await?;
        Ok(Self(Arc::new(Shared {
            keys,
            store,
            outbound: Outbound::new(config.guard.clone()),
            model,
            sites: Sites::default(),
            rooms: Rooms::default(),
            lobby: Lobby::default(),
            limits: Limits::new(&config),
            operations: Operations::default(),
            config,
        })))
    }
}
