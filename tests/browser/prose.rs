use fastrand::Rng;
use wasm_bindgen_test::wasm_bindgen_test;
use webnav_protocol::{Mark, Patch, Tag};
use webnav_widget::prose::{Prose, plain, shared};

use crate::stage::links;

fn text(text: &str) -> Mark {
    Mark::Text(text.into())
}

fn html(marks: &[Mark]) -> String {
    let mut prose = Prose::default();
    prose.draw(marks, 0, &links());
    prose.root.inner_html()
}

fn any_marks(rng: &mut Rng) -> Vec<Mark> {
    let mark = |rng: &mut Rng| match rng.u8(..8) {
        0 => Mark::Open(Tag::P),
        1 => Mark::Open(Tag::Strong),
        2 => Mark::List(rng.u32(..3)),
        3 => Mark::Link("https://other.example".into()),
        4 | 5 => Mark::Close,
        _ => text(["a", "ab", "襪", "<"][rng.usize(..4)]),
    };
    (0..rng.usize(..5)).map(|_| mark(rng)).collect()
}

#[wasm_bindgen_test]
fn marks_nest_and_a_stray_close_does_no_harm() {
    let marks = [
        Mark::Close,
        Mark::List(3),
        Mark::Open(Tag::Li),
        text("<i>"),
        Mark::Close,
        Mark::Open(Tag::Li),
        text("b"),
    ];
    assert_eq!(html(&marks), r#"<ol start="3"><li>&lt;i&gt;</li><li>b</li></ol>"#);
    assert_eq!(plain(&marks), "<i>\nb");
}

#[wasm_bindgen_test]
fn an_address_in_full_needs_no_second_host_unless_it_is_disguised() {
    let notes = |address: &str| html(&[Mark::Link(address.into()), text(address)]).matches("<bdi").count();
    assert_eq!(notes("https://other.example/a"), 0);
    assert_eq!(notes("https://shop.example@other.example"), 1);
    assert_eq!(notes("https://shоp.example"), 1);
}

#[wasm_bindgen_test]
fn any_run_of_patches_and_replacements_looks_like_drawing_afresh() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let (mut marks, mut prose) = (Vec::new(), Prose::default());
        for _ in 0..10 {
            let mut same = usize::MAX;
            for _ in 0..rng.usize(1..4) {
                let keep = (marks.len() + 1).saturating_sub(rng.usize(..4));
                let kept = if rng.bool() {
                    let extend = ["", "é"][rng.usize(..2)].into();
                    Patch { entry: 1, keep: keep as u32, extend, marks: any_marks(rng) }.apply(&mut marks)
                } else {
                    let whole: Vec<_> = marks.iter().take(keep).cloned().chain(any_marks(rng)).collect();
                    shared(&std::mem::replace(&mut marks, whole), &marks)
                };
                same = same.min(kept);
            }
            prose.draw(&marks, same, &links());
            assert_eq!(prose.root.inner_html(), html(&marks), "seed {seed}");
        }
    }
}

#[wasm_bindgen_test]
fn growing_text_keeps_its_node() {
    let (before, after) = ([text("Hel")], [text("Hello"), Mark::Open(Tag::Hr)]);
    let mut prose = Prose::default();
    prose.draw(&before, 0, &links());
    let node = prose.root.first_child().unwrap();
    prose.draw(&after, shared(&before, &after), &links());
    assert_eq!(node.text_content().unwrap(), "Hello");
    assert_eq!(prose.root.first_child(), Some(node));
}
