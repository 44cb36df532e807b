//! A real SMTP server, aiosmtpd, run through `tests/smtp.py`.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::{TestApp, eventually};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/smtp.py");

#[derive(Clone, Debug, Deserialize)]
pub struct Mail {
    /// The envelope's recipients.
    pub to: Vec<String>,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

pub struct Smtp {
    /// With the right user and password.
    pub url: String,
    folder: TempDir,
    received: Arc<Mutex<Vec<Mail>>>,
    _process: Child,
}

impl Smtp {
    /// `mode` is `plain`, `starttls` or `smtps`.
    pub async fn start(mode: &str) -> Self {
        let (folder, made) =
            (TempDir::new().unwrap(), rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
        std::fs::write(folder.path().join("cert.pem"), made.cert.pem()).unwrap();
        std::fs::write(folder.path().join("key.pem"), made.signing_key.serialize_pem()).unwrap();
        let mut process = Command::new(python().await)
            .args([SCRIPT, mode, "cert.pem", "key.pem"])
            .current_dir(&folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let port = lines.next_line().await.unwrap().expect("tests/smtp.py did not start");
        let received = Arc::<Mutex<Vec<Mail>>>::default();
        let noted = received.clone();
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                noted.lock().unwrap().push(serde_json::from_str(&line).unwrap());
            }
        });
        let url = match mode {
            "plain" => format!("smtp://127.0.0.1:{port}?tls=off"),
            "smtps" => format!("smtps://shop%40mail.example:p%2Fss%20word@127.0.0.1:{port}"),
            _ => format!("smtp://shop%40mail.example:p%2Fss%20word@127.0.0.1:{port}"),
        };
        Self { url, folder, received, _process: process }
    }

    pub fn serve(&self, app: &mut TestApp) {
        app.set("WEBNAV_SMTP_URL", &self.url);
        app.set("WEBNAV_MAIL_FROM", "chat@shop.example");
        app.set("SSL_CERT_FILE", self.folder.path().join("cert.pem").to_str().unwrap());
    }

    pub fn all(&self) -> Vec<Mail> {
        self.received.lock().unwrap().clone()
    }

    /// Waits for the mail with this number, from 1.
    pub async fn mail(&self, number: usize) -> Mail {
        eventually("the mail has arrived", async || self.all().len() >= number).await;
        self.all().remove(number - 1)
    }
}

/// Debian installs the package for its own Python, which may not be the first on the PATH.
async fn python() -> &'static str {
    for python in ["/usr/bin/python3", "python3"] {
        if Command::new(python)
            .args(["-c", "import aiosmtpd"])
            .output()
            .await
            .is_ok_and(|it| it.status.success())
        {
            return python;
        }
    }
    panic!("Python's aiosmtpd is missing. `./build.sh test` installs it");
}
