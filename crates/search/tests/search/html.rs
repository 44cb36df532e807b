//! HTML is read as a visitor sees it.

use webnav_search::{passages, read_page};

fn markdown(html: &str) -> String {
    read_page("help.html", html.as_bytes()).unwrap().markdown
}

#[track_caller]
fn check(html: &str, expected: &str) {
    assert_eq!(markdown(html), expected, "{html}");
}

#[track_caller]
fn check_passages(html: &str, expected: &[(&str, &str)]) {
    let passages = passages("", &markdown(html));
    let found: Vec<_> = passages.iter().map(|passage| (&*passage.heading, &*passage.markdown)).collect();
    assert_eq!(found, expected, "{html}");
}

#[test]
fn raised_figures_keep_their_meaning() {
    for (html, expected) in [
        ("Express is $24<sup>50</sup> a parcel", "Express is $24.50 a parcel"),
        ("<sup>$</sup><span>24</span>\n <sup>50</sup>", "$24.50"),
        ("$24.<sup>50</sup> or 24<sup>,50</sup> €", "$24.50 or 24,50 €"),
        ("24<sup>50</sup> €", "24.50 €"),
        ("1.299<sup>00</sup> EUR", "1.299,00 EUR"),
        ("<b>£1,299</b><small>95</small>", "**£1,299.95**"),
        ("<span>24</span><span class=price-cents>50</span>", "24.50"),
        ("$24<span style='vertical-align: super'>50</span>", "$24.50"),
        ("Free over $50<sup>1</sup>", "Free over $50¹"),
        ("Free over $50<sup><a href=#note>12</a></sup>", "Free over $50¹²"),
        ("2 m<sup>2</sup>, 10<sup>12</sup>, the 1<sup>st</sup>", "2 m², 10¹², the 1st"),
        ("8<sup>1</sup>⁄<sub>2</sub> in", "8¹⁄₂ in"),
        ("<span style='text-decoration:line-through'>$9</span> $5", "~~$9~~ $5"),
    ] {
        check(&format!("<p>{html}"), expected);
    }
}

#[test]
fn text_that_is_hidden_for_good_is_left_out() {
    for old in [
        "<p hidden>90 days.</p>",
        "<div id=old style='color:red; DISPLAY : none !important'><h2>Holidays</h2>90 days.</div>",
        "<p style='visibility:hidden'>90 days.</p>",
        "<p style='position:absolute;left:-9999px'>90 days.</p>",
        "<p class='note d-none'>90 days.</p>",
        "<p class='hidden print:block'>90 days.</p>",
        "<p class=sr-only>90 days.</p>",
        "<style>/* gone */ .old, #x { display: none }</style><p class=old>90 days.</p>",
        "<style>div > .old{display:none} @media print{.old{display:block}}</style><div><p class=old>90 days.</div>",
    ] {
        check(&format!("<h1>Returns</h1><p>30 days.</p>{old}"), "# Returns\n\n30 days.");
        check(
            &format!("<div class=faq><h2>How long?</h2>{old}<p>30 days.</div>"),
            "## How long?\n\n30 days.",
        );
    }
}

#[test]
fn text_that_some_visitor_sees_stays() {
    for html in [
        "<p class='hidden md:block'>30 days.",
        "<p class='d-none d-lg-flex'>30 days.",
        "<p aria-hidden=true style=opacity:0>30 days.",
        "<style>.a{display:none} @media (min-width:40em){.a{display:block}}</style><p class=a>30 days.",
        "<style>@media (max-width:40em){.a{display:none}}</style><p class=a>30 days.",
        "<style>.a{display:none} .open > .a{display:block}</style><p class=a>30 days.",
        "<style>.a{display:none}</style><p class=a style=display:block>30 days.",
        "<body hidden><div style=display:none><main><p>30 days.",
        "<p hidden=until-found>30 days.",
    ] {
        check(html, "30 days.");
    }
}

#[test]
fn each_answer_of_a_closed_accordion_is_under_its_question() {
    for fold in [
        "<details><summary>Q</summary><p>A</details>",
        "<button>Q</button><div><p>A</div>",
        "<button>Q<span aria-hidden=true>+</span></button><div style=display:none>A</div>",
        "<h3><button>Q</button></h3><div hidden>A</div>",
        "<div><button aria-controls=ID><h3>Q</h3></button></div><div id=ID hidden><p>A</div>",
        "<div role=button>Q</div><div class=hidden>A</div>",
        "<h3>Q</h3><p style=display:none>A</p>",
        "<div class=item><div class=q>Q</div><div class=a hidden>A</div></div>",
        "<dl><dt>Q<dd hidden>A</dl>",
        "<div><input type=checkbox id=ID><label for=ID>Q</label><div hidden>A</div></div>",
        "<p><a href=#ID>Q</a></p><div id=ID class=d-none>A</div>",
    ] {
        let expected = [("Is it tracked?", "Always."), ("Do you wrap gifts?", "No.")];
        let folds = expected.map(|(question, answer)| {
            fold.replace("ID", &format!("f{}", answer.len())).replace('A', answer).replace('Q', question)
        });
        check_passages(&folds.concat(), &expected);
    }
    check_passages(
        "<button class=accordion>Sizes</button><div hidden>S to XL.</div><button>Print</button>",
        &[("Sizes", "S to XL.")],
    );
}

#[test]
fn each_tab_is_under_its_own_name() {
    check_passages(
        "<nav><button role=tab aria-controls=eu>Europe</button><button role=tab aria-controls=us>America</button></nav>\
         <div id=eu>Two days.</div><div id=us hidden>A week.</div>",
        &[("Europe", "Two days."), ("America", "A week.")],
    );
}

#[test]
fn answers_that_a_script_would_fill_in_come_from_json_ld() {
    let data = r#"<script type="application/ld+json">{"@graph":[{"@type":["FAQPage"],"mainEntity":[
        {"name":"Is it tracked?","acceptedAnswer":{"text":"<p>Yes, <b>always</b>.</p>"}},
        {"name":"Do you wrap gifts?","acceptedAnswer":[{"text":"For $2."}]}]}]}</script>"#;
    let both = [("Is it tracked?", "Yes, **always**."), ("Do you wrap gifts?", "For $2.")];
    let empty =
        |question| format!("<h3><button aria-expanded=false>{question}</button></h3><div hidden></div>");
    check_passages(
        &format!("{data}{}{}{}", empty("Is it tracked?"), empty("Why?"), empty("Do you wrap gifts?")),
        &both,
    );
    check_passages(&format!("{data}<div id=faq-app></div>"), &both);
    check_passages(&format!("{data}<h3>Is it tracked?</h3><p>Not now."), &[("Is it tracked?", "Not now.")]);
}

#[test]
fn merged_cells_are_repeated_in_each_row_and_column() {
    let rows = |html: &str| -> Vec<String> {
        markdown(html).lines().filter(|line| !line.contains("--")).map(|line| line.replace(' ', "")).collect()
    };
    assert_eq!(
        rows(
            "<table><tr><th rowspan=2>To<th colspan=2>Cost<tr><th>Slow<th>Fast\
              <tr><td>Japan<td rowspan=2>7<td>15<tr><td>Korea<td>12<tr><td>Home<td colspan=2>Free\
              <tr><td>Fiji<td hidden>1<td>40<tr><td colspan=3>Prices in euros</table>"
        ),
        [
            "|To|CostSlow|CostFast|",
            "|Japan|7|15|",
            "|Korea|7|12|",
            "|Home|Free|Free|",
            "|Fiji||40|",
            "|Pricesineuros|||"
        ]
    );
    check("<table><tr><td><h1>Returns</h1><p>30 days.<td></table>", "# Returns\n\n30 days.");
    let vast = format!("<table>{}</table>", "<tr><td rowspan=0 colspan=999>word<td>x".repeat(5_000));
    assert!(markdown(&vast).len() < vast.len());
}

#[test]
fn cookie_bars_and_reviews_are_not_part_of_the_policy() {
    for other in [
        "<div class=cookie-banner>We count visits. <a href=https://a.example>More</a></div>",
        "<div id=onetrust-consent-sdk><h2>Privacy</h2>We count visits.</div>",
        "<div>This site uses cookies. <button>OK</button></div>",
        "<div class=newsletter-popup>Ten percent off!</div>",
        "<section class=reviews><p>They took mine back after a year!</section>",
    ] {
        check(&format!("<div><h1>Returns</h1><p>30 days.</div>{other}"), "# Returns\n\n30 days.");
    }
    check("<div class=cookie-notice><h1>Cookies</h1><p>We set two.</div>", "# Cookies\n\nWe set two.");
    check("<section id=cookies><p>Our cookies keep a week.</section>", "Our cookies keep a week.");
}

#[test]
fn in_any_markup_plain_text_stays_and_hidden_text_goes() {
    let mut rng = fastrand::Rng::with_seed(7);
    let tags = "<div> </div> <p> <table> <tr> <td> <th> </table> <sup> </sup> <h2> </h2> <ul> <li> <b> </b> <dl> <dd> \
        <td/rowspan=3> <td/colspan=2> <details> <caption> <thead> $ 19 99 é <style>é.{a:b}@media{.é{display:none</style>";
    let tags: Vec<_> = tags.split(' ').collect();
    for _ in 0..200 {
        let mut html = String::new();
        for word in 0..12 {
            (0..rng.usize(..6)).for_each(|_| html += tags[rng.usize(..tags.len())]);
            html += &format!(" seen{word}x <i hidden>secret</i>");
        }
        let markdown = markdown(&html);
        assert!(!markdown.contains("secret"), "{html}");
        assert_eq!((0..12).find(|word| !markdown.contains(&format!("seen{word}x"))), None, "{html}");
    }
}
