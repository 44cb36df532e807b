//! The help pages that a merchant writes or uploads, checked the same way for every way in.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, ensure};
use sha2::{Digest, Sha256};
use webnav_cards::link;
use webnav_search::{MAX_FILE_BYTES, Page, read_page};

use super::{HelpPage, Source, pages};
use crate::db::Db;
use crate::site::Site;

/// Every server holds a site's pages in memory, with their index.
const MAX_WRITTEN_PAGES: usize = 1000;
pub const MAX_WRITTEN_BYTES: usize = 16 << 20;
const MAX_TITLE_CHARS: usize = 160;

/// Short enough to type in a command.
pub fn page_id(identity: &[&str]) -> String {
    Sha256::digest(identity.join("\n"))[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn page(id: String, title: &str, url: &str, markdown: &str) -> Result<HelpPage> {
    let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
    ensure!(
        (1..=MAX_TITLE_CHARS).contains(&title.chars().count()),
        "a title has 1 to {MAX_TITLE_CHARS} characters"
    );
    ensure!(!markdown.trim().is_empty(), "the page has no text");
    ensure!(
        markdown.len() <= MAX_FILE_BYTES,
        "a page may have {} MB of text: split it",
        MAX_FILE_BYTES >> 20
    );
    let url = match url.trim() {
        "" => String::new(),
        url => link::checked(url).with_context(|| {
            format!("{url:?} is no address: start it with https://, or with / for the shop's own")
        })?,
    };
    Ok(HelpPage { id, source: Source::Written, url, title, markdown: markdown.to_owned() })
}

/// A later file with the same name and title is a new version of the page.
pub fn from_file(path: &str, bytes: &[u8], url: &str) -> Result<HelpPage> {
    let Page { title, markdown, .. } = read_page(path, bytes).map_err(|cause| anyhow!(cause))?;
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    page(page_id(&[name, &title]), &title, url, &markdown)
}

/// Stores all the files' pages or none, and says what became of each.
pub async fn add_files(db: &Db, site: &Site, mut pages: Vec<HelpPage>) -> Result<Vec<String>> {
    let stored = pages::list(db, &site.id).await?;
    let (mut ids, mut outcomes) = (HashSet::new(), Vec::new());
    for page in &mut pages {
        ensure!(
            ids.insert(page.id.clone()),
            "two files have the same name and the title “{}”: rename one",
            page.title
        );
        let earlier = stored.iter().find(|earlier| earlier.id == page.id);
        if let Some(earlier) = earlier.filter(|_| page.url.is_empty()) {
            page.url.clone_from(&earlier.url);
        }
        outcomes.push(format!("{} “{}”.", if earlier.is_some() { "Replaced" } else { "Added" }, page.title));
    }
    save(db, site, &pages).await.map(|()| outcomes)
}

pub async fn save(db: &Db, site: &Site, pages: &[HelpPage]) -> Result<()> {
    let mut others = pages::list(db, &site.id).await?;
    others.retain(|other| other.source == Source::Written && pages.iter().all(|page| page.id != other.id));
    let bytes: usize = others.iter().chain(pages).map(|page| page.markdown.len()).sum();
    ensure!(
        others.len() + pages.len() <= MAX_WRITTEN_PAGES && bytes <= MAX_WRITTEN_BYTES,
        "a site may have {MAX_WRITTEN_PAGES} written pages and {} MB of text in them: delete some first",
        MAX_WRITTEN_BYTES >> 20
    );
    pages::put_all(db, &site.id, pages).await
}
