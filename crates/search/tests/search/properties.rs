use fastrand::Rng;
use webnav_search::{Document, Index, MAX_PASSAGE_CHARS, fold, passages, read_page};

const SCRAPS: &[&str] = &[
    " ",
    " ",
    " ",
    "\n",
    "\n\n",
    "\r\n",
    "\t",
    "# ",
    "- ",
    "1. ",
    "> ",
    "| a | b |\n",
    "|-|-|\n",
    "```\n",
    "---\n",
    "**",
    "[",
    "]",
    "](",
    ")",
    "[a]",
    "[a]: /x\n",
    "[]",
    "<!--",
    "-->",
    "<div>",
    "?",
    ".",
    "-",
    "'",
    "title: ",
    "wool",
    "socks",
    "the",
    "how long",
    "É",
    "ß",
    "İ",
    "\u{301}",
    "ـ",
    "َ",
    "ال",
    "شحن",
    "و",
    "有",
    "電源",
    "嗎",
    "は",
    "です",
    "ー",
    "バッ",
    "ｶﾞ",
    "양말",
    "은",
    "이",
    "１",
    "42",
    "😀",
    "\u{200b}",
    "\u{a0}",
    "ﷺ",
];

fn jumble(rng: &mut Rng, most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| SCRAPS[rng.usize(..SCRAPS.len())]).collect()
}

fn word(rng: &mut Rng, length: usize) -> String {
    (0..length).map(|_| rng.lowercase()).collect()
}

#[test]
fn folding_twice_or_after_upper_casing_changes_nothing() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let text = jumble(&mut rng, 12);
        assert_eq!(fold(&fold(&text)), fold(&text), "{text:?}");
        assert_eq!(fold(&text.to_uppercase()), fold(&text), "{text:?}");
    }
}

#[test]
fn hits_are_distinct_ordered_and_the_same_at_any_limit() {
    let mut rng = Rng::with_seed(2);
    let rows: Vec<_> = (0..150).map(|_| [3, 6, 40].map(|most| jumble(&mut rng, most))).collect();
    let index = Index::build(rows.iter().map(|[key, title, body]| Document { key, title, body }));
    let mut answered = 0;
    for round in 0..1500 {
        let query = jumble(&mut rng, if round % 100 == 0 { 3000 } else { 8 });
        let hits = index.search(&query, usize::MAX);
        assert!(hits.iter().all(|hit| hit.coverage > 0.0 && hit.coverage <= 1.0), "{query:?}");
        assert!(
            hits.is_sorted_by(|a, b| (a.exact_key, a.coverage) >= (b.exact_key, b.coverage)),
            "{query:?}"
        );
        let positions: std::collections::HashSet<_> = hits.iter().map(|hit| hit.position).collect();
        assert_eq!(positions.len(), hits.len());
        let limit = rng.usize(..5);
        assert_eq!(index.search(&query, limit), hits[..limit.min(hits.len())], "{query:?}");
        answered += usize::from(!hits.is_empty());
    }
    assert!(answered > 500);
}

#[test]
fn every_product_is_found_by_its_name_a_slip_in_it_and_its_sku() {
    let mut rng = Rng::with_seed(3);
    let rows: Vec<_> = (0..400)
        .map(|n| {
            let han: String = (0..4).map(|_| rng.char('鱀'..='鳿')).collect();
            [format!("{}-{n:03}", word(&mut rng, 2)), word(&mut rng, 8), han]
        })
        .collect();
    let index = Index::build(rows.iter().map(|[key, title, body]| Document { key, title, body }));
    for (position, [key, title, han]) in rows.iter().enumerate() {
        let mut slip = title.clone();
        slip.remove(rng.usize(1..8));
        let wide: String =
            key.to_uppercase().chars().filter_map(|c| char::from_u32(c as u32 + 0xfee0)).collect();
        for (query, exact_key) in [
            (format!("do you have {title}?"), false),
            (slip, false),
            (format!("請問有{han}嗎"), false),
            (format!("我要{wide}一個"), true),
            (format!("price of {}, please", key.replace('-', "")), true),
        ] {
            let best = index.search(&query, 1).pop().map(|hit| (hit.position, hit.exact_key));
            assert_eq!(best, Some((position, exact_key)), "{query}");
        }
    }
}

#[test]
fn passages_of_any_file_are_bounded_and_not_empty() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..400 {
        let text = jumble(&mut rng, 1200);
        let markdown = read_page("a.md", text.as_bytes()).map_or(text, |page| page.markdown);
        for passage in passages("Help", &markdown) {
            assert!(
                (1..=MAX_PASSAGE_CHARS).contains(&passage.markdown.trim().chars().count()),
                "{markdown:?}"
            );
        }
    }
}

#[test]
fn passages_lose_no_word() {
    let mut rng = Rng::with_seed(5);
    let starts = [
        "\n\n",
        "\n",
        "\n# ",
        "\n### ",
        "\n- ",
        "\n  - ",
        "\n> ",
        "?\n",
        "\n```\n",
        "\n\n|a|b|\n|-|-|\n|",
        "|\n|",
    ];
    for _ in 0..150 {
        let (mut markdown, mut words) = (String::new(), Vec::new());
        for _ in 0..rng.usize(1..25) {
            markdown += starts[rng.usize(..starts.len())];
            let count = [1, 3, 20, 150][rng.usize(..4)];
            let line: Vec<_> = (0..count).map(|_| word(&mut rng, 7)).collect();
            markdown += &line.join(" ");
            words.extend(line);
        }
        let kept: String =
            passages("", &markdown).into_iter().flat_map(|p| [p.heading, p.markdown]).collect();
        assert_eq!(words.iter().find(|word| !kept.contains(*word)), None, "{markdown}");
    }
}
