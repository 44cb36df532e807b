use std::collections::HashSet;

use webnav_model::{Message, estimate_tokens, trim};

use crate::mock::*;

#[test]
fn the_estimate_knows_that_scripts_differ() {
    assert_eq!(["", "a", "abcdefgh", "مرحبا!!", "您好世界"].map(estimate_tokens), [0, 1, 2, 3, 4]);
}

#[test]
fn a_history_that_fits_is_kept_whole() {
    assert_eq!(trim(&parallel_history(), 1000), parallel_history());
    assert_eq!(trim(&[], 0), []);
}

#[test]
fn the_last_turn_is_kept_whatever_it_costs() {
    assert_eq!(trim(&[parallel_history(), parallel_history()].concat(), 1), parallel_history());
}

#[test]
fn a_run_of_pressed_buttons_is_cut_like_any_other_history() {
    // Each message costs 100 tokens.
    let presses = vec![user(&"x".repeat(384)); 50];
    assert!((5..=10).contains(&trim(&presses, 1000).len()));
}

#[test]
fn the_start_moves_rarely_and_the_budget_holds() {
    let (text, mut history, mut starts) = ("x".repeat(184), Vec::new(), HashSet::new());
    // Each turn costs 100 tokens.
    for turns in 1..=100 {
        history.extend([user(&text), assistant(&text, &[])]);
        let kept = trim(&history, 2000).len();
        assert!((turns.min(10)..=20).contains(&(kept / 2)), "{kept} messages after {turns} turns");
        starts.insert(history.len() - kept);
    }
    assert_eq!(starts.len(), 9);
}

#[test]
fn no_cut_parts_a_result_from_its_call() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut cuts = 0;
    for _ in 0..500 {
        let (mut history, mut waiting) = (vec![user("Hi")], Vec::<String>::new());
        for at in 0..random.usize(..40) {
            let text = "x".repeat(random.usize(..200));
            history.push(match random.u8(..4) {
                0 => user(&text),
                1 => {
                    waiting.push(at.to_string());
                    assistant(&text, &[&at.to_string()])
                }
                _ => waiting.pop().map_or_else(|| assistant(&text, &[]), |id| result(&id, &text)),
            });
        }
        let kept = trim(&history, random.usize(..600));
        assert!(history.ends_with(kept) && matches!(kept[0], Message::User(_)));
        cuts += usize::from(kept.len() < history.len());
        let mut called = HashSet::new();
        for message in kept {
            match message {
                Message::Assistant { calls, .. } => called.extend(calls.iter().map(|call| &call.id)),
                Message::Result { call_id, .. } => assert!(called.contains(call_id), "{history:?}"),
                Message::User(_) => {}
            }
        }
    }
    assert!(cuts > 100);
}
