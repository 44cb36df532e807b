//! Tells a corrected file from a new one.

use std::collections::HashSet;

use super::Page;
use crate::fold::fold;

/// Names that say nothing of the page, because each folder of a site has one.
const GENERIC_NAMES: [&str; 3] = ["index.", "_index.", "readme."];

/// A page and the file that it came from.
pub struct Upload {
    /// A browser gives only the file's name.
    pub path: String,
    pub page: Page,
}

/// For each of the `new` files, the position of the `stored` page that it is a new version of.
/// An error is a sentence for the merchant, without its full stop.
pub fn earlier_versions(stored: &[Upload], new: &[Upload]) -> Result<Vec<Option<usize>>, String> {
    let identity = |upload: &Upload| (upload.name(), upload.page.title.clone());
    let mut identities = HashSet::new();
    if let Some(twice) = new.iter().find(|upload| !identities.insert(identity(upload))) {
        return Err(format!("two files have the same name and the title “{}”: rename one", twice.page.title));
    }
    // Files that kept their titles go first, so that another of their name cannot take their page.
    let identities: Vec<_> = stored.iter().map(identity).collect();
    let mut versions: Vec<_> =
        new.iter().map(identity).map(|own| identities.iter().position(|earlier| *earlier == own)).collect();
    for (index, upload) in new.iter().enumerate() {
        if versions[index].is_some() {
            continue;
        }
        let name = upload.name();
        let namesakes =
            (0..stored.len()).filter(|&at| identities[at].0 == name && !versions.contains(&Some(at)));
        let mut candidates: Vec<_> = namesakes.filter(|&at| upload.corrects(&stored[at])).collect();
        if candidates.len() > 1 {
            let titles: Vec<_> = candidates.iter().map(|&at| &*stored[at].page.title).collect();
            candidates.retain(|&at| {
                stored[at].page.url == upload.page.url && !upload.page.url.is_empty()
                    || upload.resembles(&stored[at])
            });
            if candidates.len() != 1 {
                return Err(format!(
                    "“{name}” could be a new version of “{}”: delete the page that it replaces, or rename the file",
                    titles.join("” or of “")
                ));
            }
        }
        versions[index] = candidates.pop();
    }
    Ok(versions)
}

impl Upload {
    fn folder_and_file(&self) -> (&str, &str) {
        self.path.rsplit_once(['/', '\\']).unwrap_or(("", &self.path))
    }

    /// The file's name without its case, or the " (1)" that a second download gets.
    fn name(&self) -> String {
        let name = fold(self.folder_and_file().1);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let numbered = stem.strip_suffix(')').and_then(|stem| stem.rsplit_once(" ("));
        let original = numbered.filter(|(_, number)| number.parse::<u8>().is_ok());
        format!("{}.{extension}", original.map_or(stem, |(stem, _)| stem))
    }

    /// Whether this replaces an `earlier` file that has its name and another title.
    fn corrects(&self, earlier: &Self) -> bool {
        let (url, earlier_url) = (&self.page.url, &earlier.page.url);
        if !url.is_empty() && !earlier_url.is_empty() {
            return url == earlier_url;
        }
        let (folder, earlier_folder) = (self.folder_and_file().0, earlier.folder_and_file().0);
        let is_same_file = if folder.is_empty() || earlier_folder.is_empty() {
            !GENERIC_NAMES.iter().any(|generic| self.name().starts_with(generic))
        } else {
            folder == earlier_folder
        };
        is_same_file || self.resembles(earlier)
    }

    /// Whether most of the text is the same. Runs of letters work in languages without spaces too.
    fn resembles(&self, other: &Self) -> bool {
        let runs = |upload: &Self| -> HashSet<Vec<char>> {
            fold(&upload.page.markdown).chars().collect::<Vec<_>>().windows(5).map(<[char]>::to_vec).collect()
        };
        let (own, others) = (runs(self), runs(other));
        2 * own.intersection(&others).count() > own.len().max(others.len())
    }
}
