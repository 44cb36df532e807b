//! Build and search times on generated catalogues: `cargo bench -p webnav-search`.

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use webnav_search::{Document, Index};

/// The words of one script. A few are in most products and most are rare, as in real text.
struct Words(Vec<String>);

impl Words {
    fn new(
        rng: &mut Rng,
        count: usize,
        lengths: std::ops::Range<usize>,
        letter: fn(&mut Rng, usize) -> char,
    ) -> Self {
        Self(
            (0..count).map(|_| (0..rng.usize(lengths.clone())).map(|at| letter(rng, at)).collect()).collect(),
        )
    }

    fn text(&self, rng: &mut Rng, count: usize, space: &str) -> String {
        let pick = |_| &*self.0[(self.0.len() as f64).powf(rng.f64()) as usize - 1];
        (0..count).map(pick).collect::<Vec<_>>().join(space)
    }
}

fn latin(rng: &mut Rng, at: usize) -> char {
    let letters: &[u8] = if at.is_multiple_of(2) { b"bcdfghklmnprssttvw" } else { b"aaeeiioulr" };
    letters[rng.usize(..letters.len())].into()
}

fn main() {
    let rng = &mut Rng::with_seed(7);
    let english = Words::new(rng, 60_000, 3..12, latin);
    let chinese = Words::new(rng, 8_000, 2..4, |rng, _| rng.char('一'..='奿'));
    let japanese = Words::new(rng, 4_000, 3..8, |rng, _| rng.char('ァ'..='ン'));
    let korean = Words::new(rng, 4_000, 2..4, |rng, _| rng.char('가'..='뀀'));
    let arabic = Words::new(rng, 8_000, 3..8, |rng, _| rng.char('ا'..='غ'));
    let mut scripts = vec![(&english, " "); 6];
    scripts.extend([(&chinese, ""), (&japanese, "の"), (&korean, " "), (&arabic, " ال")]);

    for count in [25, 5_000, 50_000] {
        let product = |number: usize| {
            let (words, space) = scripts[number % scripts.len()];
            let key = format!("{}{}-{number:05}", rng.uppercase(), rng.uppercase());
            let (title, body) = (rng.usize(2..7), rng.usize(10..70));
            [key, words.text(rng, title, space), words.text(rng, body, space)]
        };
        let products: Vec<_> = (0..count).map(product).collect();
        let start = Instant::now();
        let index = Index::build(products.iter().map(|[key, title, body]| Document { key, title, body }));
        println!("{count} products: built in {:.1?}", start.elapsed());

        let mut measure = |name: &str, query: &dyn Fn(&mut Rng, &[String; 3]) -> String| {
            let mut times: Vec<_> = (0..500)
                .map(|_| {
                    let product = &products[rng.usize(..count)];
                    let query = query(rng, product);
                    let start = Instant::now();
                    black_box(index.search(black_box(&query), 10));
                    start.elapsed()
                })
                .collect();
            times.sort_unstable();
            println!("  {name:<24} median {:>9.1?}   p99 {:>9.1?}", times[250], times[494]);
        };
        measure("name in a question", &|_, [_, title, _]| format!("do you have any {title}?"));
        measure("SKU in a question", &|_, [key, ..]| format!("is {key} in stock"));
        measure("name with a typo", &|_, [_, title, _]| {
            title.chars().take(2).chain(title.chars().skip(3)).collect()
        });
        measure("4,000 characters", &|rng, _| {
            let (words, space) = scripts[rng.usize(..scripts.len())];
            words.text(rng, 2_000, space).chars().take(4_000).collect()
        });
        measure("4,000 random characters", &|rng, _| {
            (0..4_000).map(|_| if rng.u8(..7) == 0 { ' ' } else { rng.alphanumeric() }).collect()
        });
    }
}
