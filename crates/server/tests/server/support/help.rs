//! Help pages, added as a merchant does.

use super::{SITE, TestApp};

impl TestApp {
    /// Writes a file beside the data folder and returns its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.data_dir().with_file_name(name);
        std::fs::write(&path, content).unwrap();
        path.to_str().unwrap().to_owned()
    }

    pub async fn add_help(&self, url: &str, markdown: &str) {
        self.run(&["pages", "add", SITE, &self.file("page.md", markdown), "--url", url]).await;
    }
}
