//! A TCP relay between a server and its PostgreSQL, which a test can cut.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use url::Url;

#[derive(Clone)]
pub struct Relay {
    /// The database's URL, by way of the relay.
    pub url: String,
    is_cut: watch::Sender<bool>,
    freezes: watch::Sender<()>,
    trigger: Arc<Mutex<Option<&'static str>>>,
}

impl Relay {
    pub async fn to(database: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut url = Url::parse(database).unwrap();
        let target = format!("{}:{}", url.host_str().unwrap(), url.port().unwrap_or(5432));
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        url.set_query(Some("sslmode=disable"));
        let relay = Self {
            url: url.into(),
            is_cut: watch::Sender::new(false),
            freezes: watch::Sender::new(()),
            trigger: Arc::default(),
        };
        let accepting = relay.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(accepting.clone().carry(client, target.clone()));
            }
        });
        relay
    }

    pub fn set_cut(&self, is_cut: bool) {
        self.is_cut.send_replace(is_cut);
    }

    pub fn is_cut(&self) -> bool {
        *self.is_cut.borrow()
    }

    /// The connections that are open now stay open and carry nothing more, as after a failover.
    pub fn freeze(&self) {
        self.freezes.send_replace(());
    }

    /// Cuts in place of passing on the next query that holds `text`.
    pub fn cut_at(&self, text: &'static str) {
        *self.trigger.lock().unwrap() = Some(text);
    }

    async fn carry(self, client: TcpStream, target: String) {
        let database = TcpStream::connect(target).await.unwrap();
        let _ = (client.set_nodelay(true), database.set_nodelay(true));
        let (mut from_client, mut to_client) = client.into_split();
        let (mut from_database, mut to_database) = database.into_split();
        let queries = async {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = from_client.read(&mut buffer).await {
                let query = String::from_utf8_lossy(&buffer[..length]);
                if self.trigger.lock().unwrap().take_if(|text| query.contains(*text)).is_some() {
                    return self.set_cut(true);
                }
                let _ = to_database.write_all(&buffer[..length]).await;
            }
        };
        let (mut is_cut, mut freezes) = (self.is_cut.subscribe(), self.freezes.subscribe());
        let frozen = async { freezes.changed().await.is_ok() };
        let is_frozen = tokio::select! {
            biased;
            _ = is_cut.wait_for(|is_cut| *is_cut) => false,
            is_frozen = frozen => is_frozen,
            () = queries => false,
            _ = tokio::io::copy(&mut from_database, &mut to_client) => false,
        };
        if is_frozen {
            std::future::pending().await
        }
    }
}
