use webnav_search::{MAX_PASSAGE_CHARS, passages};

#[track_caller]
fn check(markdown: &str, expected: &[(&str, &str)]) {
    let passages = passages("Help", markdown);
    let found: Vec<_> = passages.iter().map(|passage| (&*passage.heading, &*passage.markdown)).collect();
    assert_eq!(found, expected);
}

fn pieces(markdown: &str) -> Vec<String> {
    let pieces: Vec<_> = passages("Help", markdown).into_iter().map(|passage| passage.markdown).collect();
    assert!(pieces.len() > 1 && pieces.iter().all(|piece| piece.chars().count() <= MAX_PASSAGE_CHARS));
    pieces
}

#[test]
fn a_passage_carries_the_headings_above_it() {
    check(
        "# Help\r\nHi.\r\n## *Shipping*\r\n### Abroad\r\nA week.\r\n\r\nTracked.\r\n\r\nReturns\r\n---\r\nFree.",
        &[("Help", "Hi."), ("Help › Shipping › Abroad", "A week.\n\nTracked."), ("Help › Returns", "Free.")],
    );
}

#[test]
fn plain_text_is_split_at_lines_that_look_like_headings() {
    check(
        "Shipping\n\nThree days.\n\nRETURNS\nFree.\n\nDo you wrap gifts?\nYes.\n\nPhone: 555 0100\n\nGoodbye",
        &[
            ("Help › Shipping", "Three days."),
            ("Help › RETURNS", "Free."),
            ("Help › Do you wrap gifts?", "Yes.\n\nPhone: 555 0100\n\nGoodbye"),
        ],
    );
}

#[test]
fn a_heading_with_nothing_under_it_is_kept_as_text() {
    check(
        "## Free over $50\n## Returns\nFree.",
        &[("Help › Free over $50", "Free over $50"), ("Help › Returns", "Free.")],
    );
}

#[test]
fn reference_links_keep_their_address_and_comments_go() {
    check(
        "See [this][a], [a][] or [a].<!-- secret -->\n\n<!--\nnote\n-->\n\n[a]: https://a.example/x",
        &[(
            "Help",
            "See [this](<https://a.example/x>), [a](<https://a.example/x>) or [a](<https://a.example/x>).",
        )],
    );
}

#[test]
fn a_long_table_repeats_its_header() {
    let rows: String = (0..120).map(|size| format!("| {size}      | {size} cm |\n")).collect();
    let pieces = pieces(&format!("| Size   | Foot |\n|--------|------|\n{rows}"));
    let bodies = pieces.iter().map(|piece| piece.strip_prefix("| Size | Foot |\n|-|-|\n").unwrap());
    assert!(bodies.flat_map(str::lines).eq((0..120).map(|size| format!("| {size} | {size} cm |"))));
}

#[test]
fn a_long_list_is_cut_between_items() {
    let list: String = (10..90).map(|step| format!("{step}. Do this\n    - and then that\n")).collect();
    for piece in pieces(&list) {
        assert!(piece.starts_with(char::is_numeric) && piece.ends_with("and then that"), "{piece}");
    }
}

#[test]
fn a_long_paragraph_is_cut_between_sentences() {
    for sentence in ["Read [Mr. Li's note](https://a.example/) first. ", "七天內可以退貨，運費由我們負擔。"]
    {
        assert!(pieces(&sentence.repeat(150)).iter().all(|piece| piece.ends_with(sentence.trim())));
    }
}

#[test]
fn long_code_stays_fenced() {
    let pieces = pieces(&format!("```\n{}```", "# 38 = 24 cm\n".repeat(200)));
    assert!(pieces.iter().all(|piece| piece.starts_with("```\n") && piece.ends_with("\n```")));
}
