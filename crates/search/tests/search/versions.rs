use webnav_search::{Page, Upload, earlier_versions};

/// A path, a title, an address and a text.
type File<'a> = (&'a str, &'a str, &'a str, &'a str);

const OLD: &str = "Send it back within 30 days, and we refund the full price.";
const CORRECTED: &str = "Send it back within 60 days, and we refund the full price.";

fn versions(stored: &[File], new: &[File]) -> Result<Vec<Option<usize>>, String> {
    let upload = |&(path, title, url, text): &File| Upload {
        path: path.into(),
        page: Page { url: url.into(), title: title.into(), markdown: text.into() },
    };
    earlier_versions(&Vec::from_iter(stored.iter().map(upload)), &Vec::from_iter(new.iter().map(upload)))
}

#[test]
fn a_corrected_file_replaces_its_page_whatever_its_heading() {
    for (earlier, later, url, text, replaces) in [
        ("returns.md", "returns.md", "", "Other words.", true),
        ("returns.md", "Returns (2).MD", "", "Other words.", true),
        ("/site/returns.md", "returns.md", "", "Other words.", true),
        ("/site/returns/index.md", "/site/returns/index.md", "", "Other words.", true),
        ("/site/returns.md", "/downloads/returns.md", "", CORRECTED, true),
        ("/en/returns.md", "/de/returns.md", "/returns", "Andere Worte.", true),
        ("index.md", "index.md", "", CORRECTED, true),
        ("/en/returns.md", "/de/returns.md", "", "Andere Worte.", false),
        ("index.md", "index.md", "", "Other words.", false),
        ("returns.md", "returns.md", "/sizes", "Other words.", false),
        ("returns.md", "returns-uk.md", "", CORRECTED, false),
    ] {
        let found = versions(&[(earlier, "Returns", "/returns", OLD)], &[(later, "Sending back", url, text)]);
        assert_eq!(found, Ok(vec![replaces.then_some(0)]), "{earlier}, then {later}");
    }
}

#[test]
fn among_pages_from_files_of_one_name_none_is_replaced_on_a_guess() {
    let stored = [("faq.md", "Returns", "", OLD), ("faq.md", "Sizes", "", "S to XL.")];
    assert_eq!(versions(&stored, &[("faq.md", "Refunds", "", CORRECTED)]), Ok(vec![Some(0)]));
    let both = [("faq.md", "Fit", "", "Snug."), ("faq.md", "Returns", "", "None.")];
    assert_eq!(versions(&stored, &both), Ok(vec![Some(1), Some(0)]));
    assert!(versions(&stored, &both[..1]).unwrap_err().contains("“Returns” or of “Sizes”"));
}
