use fastrand::Rng;
use wasm_bindgen_test::wasm_bindgen_test;
use webnav_protocol::{Entry, Mark, Patch, Tag};

use crate::widget::Widget;

fn text(text: &str) -> Mark {
    Mark::Text(text.into())
}

/// Shows the marks as a streaming entry, and returns the HTML of the last entry.
async fn html(widget: &Widget, id: u32, marks: &[Mark]) -> String {
    widget.show(Entry { id, streaming: true, text: marks.to_vec(), ..Entry::default() }).await;
    widget.one(&format!("#entry{id} .bubble")).inner_html()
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
async fn marks_nest_and_a_stray_close_does_no_harm() {
    let item = || Mark::Open(Tag::Li);
    let marks = [Mark::Close, Mark::List(3), item(), text("<i>"), Mark::Close, item(), text("b")];
    assert_eq!(html(&Widget::new(), 1, &marks).await, r#"<ol start="3"><li>&lt;i&gt;</li><li>b</li></ol>"#);
}

#[wasm_bindgen_test]
async fn an_address_in_full_needs_no_second_host_unless_it_is_disguised() {
    for (address, notes) in [
        ("https://other.example/a", 0),
        ("https://shop.example@other.example", 1),
        ("https://shоp.example", 1),
    ] {
        let html = html(&Widget::new(), 1, &[Mark::Link(address.into()), text(address)]).await;
        assert_eq!(html.matches("<bdi").count(), notes, "{address}");
    }
}

#[wasm_bindgen_test]
async fn any_run_of_changes_looks_like_drawing_afresh() {
    for seed in 0..50 {
        let (rng, widget, mut marks) = (&mut Rng::with_seed(seed), Widget::new(), Vec::new());
        for fresh_id in 2..12 {
            let keep = (marks.len() as u32 + 1).saturating_sub(rng.u32(..4));
            let extend = ["", "é"][rng.usize(..2)].into();
            Patch { entry: 1, keep, extend, marks: any_marks(rng) }.apply(&mut marks);
            assert_eq!(html(&widget, 1, &marks).await, html(&widget, fresh_id, &marks).await, "seed {seed}");
        }
    }
}

#[wasm_bindgen_test]
async fn growing_text_keeps_its_node() {
    let widget = Widget::new();
    html(&widget, 1, &[text("Hel")]).await;
    let node = widget.one(".bubble").first_child();
    assert_eq!(html(&widget, 1, &[text("Hello"), Mark::Open(Tag::Hr)]).await, "Hello<hr>");
    assert_eq!(widget.one(".bubble").first_child(), node);
}
