//! The help pages that a merchant writes, uploads or adds, checked the same way for every way in.

use anyhow::{Context, Result, anyhow, bail, ensure};
use url::Url;
use webnav_cards::link;
use webnav_search::{Claim, MAX_FILE_BYTES, Page, Upload, earlier_versions, read_page};

use super::fetching::origins;
use super::{HelpPage, Source, page_id, pages};
use crate::base::random_id;
use crate::db::Db;
use crate::site::Site;

/// Every server holds a site's pages in memory, with their index.
const MAX_WRITTEN_PAGES: usize = 1000;
pub const MAX_WRITTEN_BYTES: usize = 16 << 20;
const MAX_TITLE_CHARS: usize = 160;

pub fn checked(Page { url, title, markdown }: Page) -> Result<Page> {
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
    Ok(Page { url, title, markdown })
}

pub fn from_file(path: &str, bytes: &[u8], url: &str) -> Result<HelpPage> {
    let page = read_page(path, bytes).map_err(|cause| anyhow!(cause))?;
    let page = checked(Page { url: url.to_owned(), ..page })?;
    Ok(HelpPage { file: path.to_owned(), ..HelpPage::new(file_id(path, &page.title), Source::Written, page) })
}

fn file_id(path: &str, title: &str) -> String {
    page_id(&[path.rsplit(['/', '\\']).next().unwrap_or(path), title])
}

/// Stores pages from files and addresses, all or none, and says what became of each.
pub async fn add(db: &Db, site: &Site, mut new: Vec<HelpPage>) -> Result<Vec<String>> {
    let stored = pages::list(db, &site.id).await?;
    match_files(&stored, &mut new)?;
    let outcome = |page: &HelpPage| match stored.iter().find(|earlier| earlier.id == page.id) {
        None => format!("Added “{}”.", page.title),
        Some(earlier) if earlier.title == page.title => format!("Replaced “{}”.", page.title),
        Some(earlier) => format!("Replaced “{}” with “{}”.", earlier.title, page.title),
    };
    let mut outcomes: Vec<_> = new.iter().map(outcome).collect();
    outcomes.extend(save(db, site, &new).await?);
    Ok(outcomes)
}

/// Gives each corrected file the id of the page that it replaces, and its address if it has none.
fn match_files(stored: &[HelpPage], new: &mut [HelpPage]) -> Result<()> {
    let files: Vec<_> = new.iter_mut().filter(|page| page.source == Source::Written).collect();
    // A page that release 0.1.0 stored has its file's name only in its id.
    let path_of = |page: &HelpPage| match &*page.file {
        "" => {
            let own = files
                .iter()
                .find(|file| [&file.id, &file_id(&file.file, &page.title)].contains(&&page.id))?;
            own.file.rsplit(['/', '\\']).next().map(str::to_owned)
        }
        path => Some(path.to_owned()),
    };
    let (earlier, uploads): (Vec<_>, Vec<_>) = stored
        .iter()
        .filter_map(|page| Some((page, Upload { path: path_of(page)?, page: page.content() })))
        .unzip();
    let new: Vec<_> =
        files.iter().map(|file| Upload { path: file.file.clone(), page: file.content() }).collect();
    let versions = earlier_versions(&uploads, &new).map_err(|cause| anyhow!(cause))?;
    for (file, version) in files.into_iter().zip(versions) {
        if let Some(earlier) = version.map(|index| earlier[index]) {
            file.id.clone_from(&earlier.id);
            if file.url.is_empty() {
                file.url.clone_from(&earlier.url);
            }
        } else if stored.iter().any(|page| page.id == file.id) {
            file.id = page_id(&[&random_id()]);
        }
    }
    Ok(())
}

/// Stores `new` in place of the site's own pages at their addresses, and names those.
pub async fn save(db: &Db, site: &Site, new: &[HelpPage]) -> Result<Vec<String>> {
    let stored = pages::list(db, &site.id).await?;
    let others: Vec<_> = stored.iter().filter(|other| new.iter().all(|page| page.id != other.id)).collect();
    let own: Vec<_> =
        others.iter().copied().filter(|other| other.source != Source::Crawled).chain(new).collect();
    ensure!(
        own.len() <= MAX_WRITTEN_PAGES
            && own.iter().map(|page| page.markdown.len()).sum::<usize>() <= MAX_WRITTEN_BYTES,
        "a site may have {MAX_WRITTEN_PAGES} written pages and {} MB of text in them: delete some first",
        MAX_WRITTEN_BYTES >> 20
    );
    let origins = origins(site);
    let address = |page: &HelpPage| Vec::from_iter(Url::parse(&page.url));
    let claim = |page: &HelpPage| Claim::Written(page.url.clone());
    for added in new.iter().filter(|page| page.source == Source::Added) {
        let is_there = |page: &&HelpPage| {
            page.id == added.id || !claim(page).covers(&[address(added)], &origins).is_empty()
        };
        if let Some(written) = stored.iter().filter(|page| page.source == Source::Written).find(is_there) {
            bail!("you wrote “{}” for that address: delete it first", written.title);
        }
    }
    let read: Vec<_> = others.into_iter().filter(|other| other.source != Source::Written).collect();
    let addresses: Vec<_> = read.iter().map(|page| address(page)).collect();
    let has_moved =
        |page: &&HelpPage| !stored.iter().any(|earlier| (&earlier.id, &earlier.url) == (&page.id, &page.url));
    let covered = new.iter().filter(has_moved).flat_map(|page| claim(page).covers(&addresses, &origins));
    let displaced: Vec<_> = covered.map(|index| read[index]).collect();
    pages::put_all(db, &site.id, new, &displaced).await?;
    Ok(displaced
        .iter()
        .map(|page| format!("“{}”, which was read from the same address, is no longer used.", page.title))
        .collect())
}
