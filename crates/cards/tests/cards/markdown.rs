use fastrand::Rng;
use webnav_cards::{
    link,
    markdown::{Stream, plain_text, render},
};
use webnav_protocol::Mark;

use crate::{jumble, pick};

/// The marks in a short notation, with neighbouring texts joined and closes at the end left out.
fn outline(marks: &[Mark]) -> String {
    let piece = |mark: &Mark| match mark {
        Mark::Text(text) => text.clone(),
        Mark::Open(tag) => format!("{tag:?}⟨"),
        Mark::List(first) => format!("{first}.⟨"),
        Mark::Link(url) => format!("{url}⟨"),
        Mark::Close => "⟩".to_owned(),
    };
    marks.iter().map(piece).collect::<String>().trim_end_matches('⟩').to_owned()
}

#[test]
fn markdown_becomes_marks() {
    for (source, wanted) in [
        ("# Hi\n*a* **b** ~~c~~ `d`\r\nnext", "H3⟨Hi⟩P⟨Em⟨a⟩ Strong⟨b⟩ Del⟨c⟩ Code⟨d⟩Br⟨⟩next"),
        ("3. a\n\n   b\n4. c\n   - d", "3.⟨Li⟨aBr⟨⟩b⟩Li⟨cUl⟨Li⟨d"),
        ("|a|b|\n|-|-|\n|1<br>2|3|", "Table⟨Tr⟨Th⟨a⟩Th⟨b⟩⟩Tr⟨Td⟨1Br⟨⟩2⟩Td⟨3"),
        ("```\nhttps://a.example\n```", "Pre⟨Code⟨https://a.example\n"),
        ("See https://a.example/b_c_d.", "P⟨See https://a.example/b_c_d⟨https://a.example/b_c_d⟩."),
        ("請看https://a.example/b。謝謝", "P⟨請看https://a.example/b⟨https://a.example/b⟩。謝謝"),
        ("**價格：**100元**「特價」**中", "P⟨Strong⟨價格：⟩100元Strong⟨「特價」⟩中"),
        ("<div>\n<b>x</b>\n</div>\n\na <i>b", "P⟨<div>Br⟨⟩<b>x</b>Br⟨⟩</div>⟩P⟨a <i>b"),
        ("[a](javascript:go()) [b](/b) <c@d.example>", "P⟨a /b⟨b⟩ mailto:c@d.example⟨c@d.example"),
        ("![a](/a.png) ![b](data:x) [![c](/c.png)](/c) ![](/d)", "P⟨/a.png⟨a⟩ b /c⟨c⟩ /d⟨/d"),
    ] {
        assert_eq!(outline(&render(source)), wanted);
    }
}

#[test]
fn deep_nesting_is_flattened_and_keeps_its_text() {
    let wanted = format!("{}deep", "Blockquote⟨".repeat(16));
    assert_eq!(outline(&render(&format!("{} deep", ">".repeat(5000)))), wanted);
}

#[test]
fn plain_text_keeps_structure_and_addresses() {
    let source =
        "# Hi\nSee [this](/a) or https://a.example\nnow\n\n2. a\n   - b\n3. c\n\n|x|y|\n|-|-|\n|1|2|";
    assert_eq!(
        plain_text(&render(source)),
        "Hi\n\nSee this (/a) or https://a.example\nnow\n\n2. a\n  - b\n3. c\n\nx | y\n1 | 2"
    );
}

const PIECES: &[&str] = &[
    "word ",
    "word",
    " ",
    "  ",
    "茶葉",
    "：",
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "\t",
    "*",
    "**",
    "_",
    "~~",
    "`",
    "```",
    "# ",
    "#",
    "- ",
    "-",
    "---",
    "=",
    "1. ",
    "2) ",
    "> ",
    "|",
    "|a|b|\n|-|-|\n",
    "[",
    "]",
    "](/a)",
    "](javascript:x)",
    "!",
    "<",
    "<div>",
    "<!--",
    "-->",
    "&amp",
    ";",
    "\\",
    "https://a.example/",
    "    ",
];

#[test]
fn any_text_gives_balanced_marks_and_checked_links() {
    let mut rng = Rng::with_seed(10);
    for _ in 0..5000 {
        let (source, mut depth) = (jumble(&mut rng, PIECES, 40), 0_u32);
        for mark in render(&source) {
            match mark {
                Mark::Text(text) => assert!(depth > 0 && !text.is_empty(), "{source:?}"),
                Mark::Close => depth = depth.checked_sub(1).unwrap(),
                Mark::Link(url) if link::checked(&url).as_ref() != Some(&url) => panic!("{url}"),
                _ => depth += 1,
            }
        }
        assert_eq!(depth, 0, "{source:?}");
    }
}

/// Streams the source in chunks of up to `most` characters, and compares after each patch.
fn assert_tracks(rng: &mut Rng, source: &str, most: usize) {
    let (mut stream, mut shown, mut letters) = (Stream::default(), Vec::new(), source.chars().peekable());
    while letters.peek().is_some() {
        stream.push(&letters.by_ref().take(rng.usize(1..=most)).collect::<String>());
        // The later calls let a long block that cannot be cut catch up.
        (0..4).filter_map(|_| stream.patch()).for_each(|patch| _ = patch.apply(&mut shown));
        assert_eq!(outline(&shown), outline(&render(stream.source())), "{:?}", stream.source());
    }
}

#[test]
fn patches_track_the_rendered_source() {
    let mut rng = Rng::with_seed(11);
    for _ in 0..3000 {
        let source = jumble(&mut rng, PIECES, 30);
        assert_tracks(&mut rng, &source, 4);
    }
}

/// The start of a block, and what it goes on with.
const ENDLESS: [(&str, &str); 9] = [
    ("", "some **bold** &amp; plain words, "),
    ("", "沒有空格的一段很長的文字，"),
    ("", "a line of its own\n"),
    ("", "- an *item* with [a link](/a)\n"),
    ("", "1. an item\n\n"),
    ("| a | b |\n|---|---|\n", "| one | `two` |\n"),
    ("```rust\n", "let a = b * c;\n"),
    ("", "A short paragraph.\n\n"),
    ("> [ ", "a **quotation** that \\* cannot be cut "),
];

#[test]
fn patches_track_long_blocks_that_are_cut_inside() {
    let mut rng = Rng::with_seed(12);
    for _ in 0..150 {
        let (start, unit) = ENDLESS[rng.usize(..ENDLESS.len())];
        let mut source = format!("{}{start}", pick(&mut rng, &["", "Intro\n\n"]));
        while source.len() < 2500 {
            source += &unit.repeat(rng.usize(1..60));
            source += &jumble(&mut rng, PIECES, 3);
        }
        assert_tracks(&mut rng, &source, 150);
    }
}

#[test]
fn an_endless_block_is_sent_in_proportion_and_never_stalls() {
    for (start, unit) in ENDLESS {
        let sent = |units: usize| {
            let (mut stream, mut bytes) = (Stream::default(), 0);
            stream.push(start);
            for _ in 0..units {
                stream.push(unit);
                bytes +=
                    serde_json::to_string(&stream.patch().expect("new text shows at once")).unwrap().len();
            }
            bytes
        };
        let (short, long) = (sent(150), sent(1500));
        assert!(long < short * 12 && long < 1500 * 350, "{unit}: {short} then {long}");
    }
}

#[test]
fn a_finished_block_is_not_sent_again() {
    let mut stream = Stream::default();
    stream.push("First.\n\nSec");
    assert_eq!(outline(&stream.patch().unwrap().marks), "P⟨First.⟩P⟨Sec");
    assert_eq!(stream.patch(), None);
    stream.push("ond");
    let patch = stream.patch().unwrap();
    assert_eq!((patch.keep, &*patch.extend, patch.marks.len()), (5, "ond", 0));
}
