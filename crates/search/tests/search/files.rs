use webnav_search::{MAX_FILE_BYTES, read_page};

#[track_caller]
fn check(name: &str, bytes: impl AsRef<[u8]>, title: &str, markdown: &str) {
    let page = read_page(name, bytes.as_ref()).unwrap();
    assert_eq!((&*page.url, &*page.title, &*page.markdown), ("", title, markdown));
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let clean = "# 退貨\n\nCafé.";
    let windows = "\u{feff}# 退貨\r\n\r\nCafé.\r\n";
    check("a.md", windows, "退貨", clean);
    check("a.md", "#\u{a0}退貨 \n\nCafe\u{301}.", "退貨", clean);
    check("a.md", clean.replace('\n', "\r"), "退貨", clean);
    check("a.md", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "退貨", clean);
}

#[test]
fn the_title_comes_from_front_matter_then_heading_then_name() {
    check(
        "a.md",
        "---\ntags:\n  - x\ntitle: \"Returns: EU\"\n---\n# Other\nText.",
        "Returns: EU",
        "# Other\nText.",
    );
    check("a.md", "+++\ntitle = 'Sizes'\n+++\nText.", "Sizes", "Text.");
    check("C:\\shop\\size_guide-2.TXT", "Text.", "size guide 2", "Text.");
}

#[test]
fn text_after_an_opening_rule_is_not_taken_for_front_matter() {
    for text in ["---\nWe ship daily.\n\n---\nMore.", "---\nNote: we ship daily."] {
        check("a.md", text, "a", text);
    }
}

#[test]
fn a_saved_web_page_becomes_markdown() {
    check(
        "a.HTML",
        "<title>Returns</title><nav>Menu</nav><p><b>Free</b> returns",
        "Returns",
        "**Free** returns",
    );
}

#[test]
fn a_refusal_names_the_file_and_the_cause() {
    for (bytes, cause) in [
        (&b"%PDF-1.7"[..], "PDF"),
        (b"PK\x03\x04", "Word"),
        (b"\xd0\xcf\x11\xe0", "Word"),
        (b"{\\rtf1", "RTF"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        (b"ok\r\ncaf\xe9", "not UTF-8 (see line 2)"),
        (b"---\ntitle: x\n---\n \n", "no text"),
        (&vec![b'a'; MAX_FILE_BYTES + 1], "larger than 1 MB"),
    ] {
        let error = read_page("terms.txt", bytes).unwrap_err();
        assert!(error.contains("terms.txt") && error.contains(cause), "{error}");
    }
}
