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
fn a_file_in_an_older_encoding_is_read() {
    let comment = format!("<!-- {} -->", "x".repeat(20_000));
    for (encoding, text) in [
        (encoding_rs::WINDOWS_1252, "Expédié sous deux jours, pour 5 €."),
        (encoding_rs::WINDOWS_1252, "Delivery is £5, or £9 for the next day."),
        (encoding_rs::WINDOWS_1252, "We don’t charge – ever."),
        (encoding_rs::WINDOWS_1252, "Under 5½ in: £5"),
        (encoding_rs::WINDOWS_1251, "Вернуть товар можно в течение 14 дней после доставки."),
        (encoding_rs::SHIFT_JIS, "返品は商品の到着から八日以内です。"),
        (encoding_rs::GBK, "商品签收后七天内可以退货。"),
        (encoding_rs::BIG5, "商品簽收後七天內可以退貨。"),
        (encoding_rs::EUC_KR, "상품을 받은 뒤 칠 일 안에 반품할 수 있습니다."),
        (encoding_rs::WINDOWS_1256, "يمكن إرجاع المنتج خلال سبعة أيام."),
    ] {
        let name = encoding.name();
        check("a.txt", encoding.encode(text).0, "a", text);
        for meta in [
            format!("{comment}<meta charset={name}>"),
            format!(
                "<!-- <meta charset=koi8-r> --><meta http-equiv=Content-Type content='text/html; charset={name}'>"
            ),
        ] {
            check("a.html", encoding.encode(&format!("{meta}<p>{text}")).0, "a", text);
        }
    }
    // No detector would tell these two apart.
    check("a.html", b"<meta charset=iso-8859-15><p>5 \xa4", "a", "5 €");
    check("a.html", b"<meta charset=windows-1252><p>5 \xa4", "a", "5 ¤");
    check("a.html", "\u{feff}<meta charset=windows-1252><p>5 €", "a", "5 €");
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
        (b"\xc3\xa9t\xc3\xa9\r\ncaf\xe9", "not valid UTF-8 (see line 2)"),
        (&encoding_rs::WINDOWS_1251.encode("Возврат 14 дней").0, "cannot be told for sure"),
        (
            &encoding_rs::WINDOWS_1250.encode("Zwrot w ciągu 14 dni, wysyłka gratis.").0,
            "cannot be told for sure",
        ),
        (b"---\ntitle: x\n---\n \n", "no text"),
        (&vec![b'a'; MAX_FILE_BYTES + 1], "larger than 1 MB"),
    ] {
        let error = read_page("terms.txt", bytes).unwrap_err();
        assert!(error.contains("terms.txt") && error.contains(cause), "{error}");
    }
}
