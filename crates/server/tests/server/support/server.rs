//! The binary under test, with its own data and one site.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Output, Stdio};
use std::sync::Arc;

use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};
use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::{MockShop, ScriptedModel, Shopper, eventually};

pub const SITE: &str = "https://shop.example";

pub struct TestApp {
    /// Changes with each restart.
    pub url: String,
    pub shop: MockShop,
    pub model: ScriptedModel,
    pub env: BTreeMap<String, String>,
    folder: Arc<TempDir>,
    log_file: PathBuf,
    process: Option<Child>,
}

impl TestApp {
    /// In guided mode.
    pub async fn new() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn with_model() -> Self {
        Self::with(Self::use_model).await
    }

    /// `prepare` can change the environment and the shop before [`SITE`] is added and the server starts.
    pub async fn with(prepare: impl FnOnce(&mut Self)) -> Self {
        let mut app = Self::blank().await;
        prepare(&mut app);
        // A test that takes the shop's exemption from the guard away has no tools to switch on.
        let tools = if app.env.contains_key("WEBNAV_PRIVATE_ORIGINS") {
            app.shop.tool_names()
        } else {
            String::new()
        };
        app.run(&["site", "add", SITE, "--mcp", &app.shop.endpoint(), "--tools", &tools]).await;
        app.start().await;
        app
    }

    /// Not started, and with nothing stored.
    pub async fn blank() -> Self {
        let (folder, shop, model) =
            (Arc::new(TempDir::new().unwrap()), MockShop::start().await, ScriptedModel::start().await);
        let log_file = folder.path().join("server.log");
        let mut app =
            Self { url: String::new(), shop, model, env: BTreeMap::new(), folder, log_file, process: None };
        app.set("WEBNAV_LISTEN", "127.0.0.1:0");
        app.set("WEBNAV_RATE_LIMITS", "off");
        app.set("WEBNAV_ENCODER", "off");
        app.set("WEBNAV_DATA_DIR", app.data_dir().to_str().unwrap());
        app.set("WEBNAV_PRIVATE_ORIGINS", &app.shop.origin.clone());
        if let Ok(server) = std::env::var("WEBNAV_TEST_POSTGRES") {
            app.set("WEBNAV_DATABASE_URL", &new_database(&server).await);
            app.set("WEBNAV_MASTER_KEY", "a master key that is only ever used in tests");
        }
        app
    }

    /// Another server on the same database, shop and model, already running.
    pub async fn second_server(&self) -> Self {
        let mut second = self.twin();
        second.start().await;
        second
    }

    /// A second server that has not been started.
    pub fn twin(&self) -> Self {
        Self {
            url: String::new(),
            shop: self.shop.clone(),
            model: self.model.clone(),
            env: self.env.clone(),
            folder: self.folder.clone(),
            log_file: self.folder.path().join(format!("server-{}.log", fastrand::u64(..))),
            process: None,
        }
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
    }

    pub fn use_model(&mut self) {
        self.set("WEBNAV_MODEL", "openai:scripted");
        self.set("WEBNAV_MODEL_URL", &self.model.url.clone());
    }

    pub fn is_on_postgres(&self) -> bool {
        self.env.contains_key("WEBNAV_DATABASE_URL")
    }

    /// For what only SQLite does.
    pub fn use_sqlite(&mut self) {
        self.env.retain(|name, _| name != "WEBNAV_DATABASE_URL" && name != "WEBNAV_MASTER_KEY");
    }

    pub fn data_dir(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_webnav"));
        command.args(arguments).env_clear().envs(&self.env).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    pub async fn try_run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().await.unwrap()
    }

    /// Runs a `webnav` command that must succeed, and returns what it printed.
    pub async fn run(&self, arguments: &[&str]) -> String {
        let output = self.try_run(arguments).await;
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a `webnav` command that must fail, and returns its error.
    pub async fn refusal(&self, arguments: &[&str]) -> String {
        let output = self.try_run(arguments).await;
        assert_eq!(output.status.code(), Some(1), "{arguments:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub async fn change_settings(&self, patch: Value) {
        self.run(&["site", "set", SITE, &patch.to_string()]).await;
    }

    pub async fn start(&mut self) {
        let log = std::fs::OpenOptions::new().create(true).append(true).open(&self.log_file).unwrap();
        let earlier = self.log().len();
        let mut process =
            self.command(&["serve"]).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        let address =
            || Some(self.log()[earlier..].split_once("Server:")?.1.split_once('\n')?.0.trim().to_owned());
        eventually("the server listens", async || {
            assert!(process.try_wait().unwrap().is_none(), "the server ended: {}", self.log());
            address().is_some()
        })
        .await;
        self.url = address().unwrap().replace("localhost", "127.0.0.1");
        self.process = Some(process);
    }

    /// `kill -9`
    pub async fn kill(&mut self) {
        self.process.take().unwrap().kill().await.unwrap();
    }

    pub fn process_id(&self) -> u32 {
        self.process.as_ref().unwrap().id().unwrap()
    }

    pub fn terminate(&self) {
        terminate(self.process_id());
    }

    pub async fn ended(&mut self) -> std::process::ExitStatus {
        self.process.take().unwrap().wait().await.unwrap()
    }

    /// Everything that the server has printed.
    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log_file).unwrap_or_default()
    }

    pub fn shopper(&self) -> Shopper {
        Shopper::new(&self.url)
    }

    /// Runs SQL on the server's database and returns the first column, which must be text.
    pub async fn sql(&self, query: &str) -> Vec<String> {
        let mut database = self.database().await;
        let rows = sqlx::query(AssertSqlSafe(query)).fetch_all(&mut database).await.unwrap();
        database.close().await.unwrap();
        rows.iter().map(|row| row.get(0)).collect()
    }

    /// Runs several statements on the server's database.
    pub async fn load(&self, script: &str) {
        let mut database = self.database().await;
        sqlx::raw_sql(AssertSqlSafe(script)).execute(&mut database).await.unwrap();
        database.close().await.unwrap();
    }

    async fn database(&self) -> AnyConnection {
        if let Some(url) = self.env.get("WEBNAV_DATABASE_URL") {
            return connect(url).await;
        }
        std::fs::create_dir_all(self.data_dir()).unwrap();
        connect(&format!("sqlite://{}?mode=rwc", self.data_dir().join("webnav.sqlite").display())).await
    }
}

impl Drop for TestApp {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The server's log:\n{}", self.log());
        }
    }
}

/// Sends SIGTERM.
pub fn terminate(process_id: u32) {
    let kill = std::process::Command::new("sh").args(["-c", &format!("kill -TERM {process_id}")]).status();
    assert!(kill.unwrap().success());
}

async fn connect(url: &str) -> AnyConnection {
    sqlx::any::install_default_drivers();
    AnyConnection::connect(url).await.unwrap()
}

async fn new_database(server: &str) -> String {
    let name = format!("webnav_test_{}", fastrand::u64(..));
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))
        .execute(&mut connect(server).await)
        .await
        .unwrap();
    let mut url = url::Url::parse(server).unwrap();
    url.set_path(&name);
    url.into()
}
