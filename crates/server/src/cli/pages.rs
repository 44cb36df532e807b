//! `webnav pages`: a site's help pages without the dashboard.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use webnav_search::{MAX_FILE_BYTES, Skipped, passages};

use super::site::find;
use crate::app::App;
use crate::help::crawls::{self, Crawl};
use crate::help::{HelpPage, crawling, pages, written};
use crate::site::Site;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add Markdown, text or HTML files, or pages of the site by their addresses
    Add {
        origin: String,
        /// A corrected file replaces its page. An address is read now, and then once a day
        #[arg(value_name = "FILE_OR_ADDRESS", required_unless_present = "url")]
        files: Vec<PathBuf>,
        /// Where shoppers can read the page; answers link to it. Without a file, it is read from there
        #[arg(long)]
        url: Option<String>,
    },
    /// List the pages: id, source, title and address
    List { origin: String },
    /// Print the passages that answers are taken from
    Show { origin: String, id: Option<String> },
    /// Remove pages; a crawl does not bring them back
    Remove {
        origin: String,
        #[arg(required_unless_present = "crawled")]
        ids: Vec<String>,
        /// Remove all crawled pages and stop crawling
        #[arg(long, conflicts_with = "ids")]
        crawled: bool,
    },
    /// Read the site's own pages now, and then once a day while a server runs
    Crawl { origin: String },
}

pub async fn run(app: &App, command: Command) -> Result<()> {
    match command {
        Command::Add { origin, files, url } => {
            ensure!(
                url.is_none() || files.len() <= 1,
                "--url is the address of one page: add one file with it"
            );
            let (site, url, mut new) = (find(app, &origin).await?, url.unwrap_or_default(), Vec::new());
            for file in &files {
                new.push(match file.to_str().filter(|name| name.contains("://")) {
                    Some(address) => app.crawler.read_typed(&site, address).await?,
                    None => read(file, &url)?,
                });
            }
            if files.is_empty() {
                new.push(app.crawler.read_typed(&site, &url).await?);
            }
            println!("{}", printable(&written::add(&app.db, &site, new).await?.join("\n")));
        }
        Command::List { origin } => {
            let site = find(app, &origin).await?;
            for page in pages::list(&app.db, &site.id).await? {
                println!("{}\t{}\t{}\t{}", page.id, page.source.name(), printable(&page.title), page.url);
                if !page.problem.is_empty() {
                    eprintln!("Not refreshed: {}.", printable(&page.problem));
                }
            }
            if let Some(crawl) = crawls::latest(&app.db, &site.id).await? {
                eprintln!("Crawl:     {}", printable(&crawling::describe(&crawl)));
            }
        }
        Command::Show { origin, id } => {
            for page in named(app, &*find(app, &origin).await?, id.as_slice()).await? {
                for passage in passages(&page.title, &page.markdown) {
                    println!("== {}\n{}\n", printable(&passage.heading), printable(&passage.markdown));
                }
            }
        }
        Command::Remove { origin, crawled: true, .. } => {
            crawls::forget(&app.db, &find(app, &origin).await?.id).await?;
            println!("Removed the crawled pages. The site is no longer crawled.");
        }
        Command::Remove { origin, ids, .. } => {
            let site = find(app, &origin).await?;
            for page in named(app, &site, &ids).await? {
                pages::remove(&app.db, &site.id, &page.id).await?;
                println!("Removed “{}”.", printable(&page.title));
            }
        }
        Command::Crawl { origin } => {
            let site = find(app, &origin).await?;
            let crawl =
                app.crawler.claim(&site.id, false).await?.context("the site is being crawled already")?;
            let crawl =
                app.crawler.run(&site, crawl, |crawl| eprintln!("{}", crawling::describe(crawl))).await?;
            ensure!(crawl.error.is_empty(), report(&crawl));
            println!("{}", report(&crawl));
        }
    }
    Ok(())
}

/// How a crawl ended, and what it skipped.
fn report(crawl: &Crawl) -> String {
    let mut lines = vec![crawling::describe(crawl)];
    for Skipped { reason, count, examples } in &crawl.skipped {
        lines.push(
            format!("\n{}: {count} skipped. {}", reason.label(), reason.advice()).trim_end().to_owned(),
        );
        let shown = examples.iter().take(if reason.advice().is_empty() { 3 } else { examples.len() });
        lines.extend(shown.clone().map(|example| format!("  {} {}", example.url, example.cause)));
        if *count > shown.len() {
            lines.push(format!("  and {} more", count - shown.len()));
        }
    }
    printable(&lines.join("\n"))
}

fn read(file: &Path, url: &str) -> Result<HelpPage> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(file)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", file.display()))?;
    // The folder tells `en/faq.md` from `de/faq.md`.
    let folder = std::path::absolute(file)?.parent().map(Path::canonicalize).transpose()?.unwrap_or_default();
    written::from_file(&folder.join(file.file_name().unwrap_or_default()).to_string_lossy(), &bytes, url)
}

/// The pages with these ids, or all for none.
async fn named(app: &App, site: &Site, ids: &[String]) -> Result<Vec<HelpPage>> {
    let mut pages = pages::list(&app.db, &site.id).await?;
    for id in ids {
        ensure!(pages.iter().any(|page| page.id == *id), "no page has the id {id}: see `webnav pages list`");
    }
    pages.retain(|page| ids.is_empty() || ids.contains(&page.id));
    Ok(pages)
}

/// A crawled page must not be able to steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), "\u{fffd}")
}
