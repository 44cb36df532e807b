//! Keeps one shop's very large result from holding up the others.

use serde_json::Value;

/// About a millisecond of work.
const LARGE_BYTES: usize = 256 * 1024;
const BYTES_PER_VALUE: usize = 32;
pub const MANY_PRODUCTS: usize = 2000;
const ENTRIES_KEPT: usize = 100;

/// Looks at no more than a small result's worth.
pub fn is_large(result: &Value) -> bool {
    room_after(result, LARGE_BYTES).is_none()
}

fn room_after(value: &Value, room: usize) -> Option<usize> {
    let room = room.checked_sub(BYTES_PER_VALUE)?;
    match value {
        Value::String(text) => room.checked_sub(text.len()),
        Value::Array(entries) => entries.iter().try_fold(room, |room, entry| room_after(entry, room)),
        Value::Object(members) => members
            .iter()
            .try_fold(room, |room, (key, member)| room_after(member, room.checked_sub(key.len())?)),
        _ => Some(room),
    }
}

/// Hands this thread's other tasks to another thread first, if the work is large.
pub fn blocking_if<T>(is_large: bool, work: impl FnOnce() -> T) -> T {
    if is_large { tokio::task::block_in_place(work) } else { work() }
}

/// Ends each long list early with a remark that says so.
pub fn cut_lists(value: &mut Value) {
    let remark = |count: usize| Value::from(format!("{} more, left out", count - ENTRIES_KEPT));
    match value {
        Value::Array(entries) => {
            if entries.len() > ENTRIES_KEPT {
                let remark = remark(entries.len());
                entries.truncate(ENTRIES_KEPT);
                entries.push(remark);
            }
            entries.iter_mut().for_each(cut_lists);
        }
        Value::Object(members) => {
            if members.len() > ENTRIES_KEPT {
                let remark = ("…".to_owned(), remark(members.len()));
                *members = std::mem::take(members).into_iter().take(ENTRIES_KEPT).chain([remark]).collect();
            }
            members.values_mut().for_each(cut_lists);
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::json;

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn other_tasks_run_while_the_only_worker_reads_a_large_result() {
        let catalogue = json!({ "products": vec![json!({ "sku": "A", "price": 1 }); 50_000] });
        let reading = tokio::spawn(async move {
            let (done, other_task) = std::sync::mpsc::channel();
            tokio::spawn(async move { done.send(()) });
            blocking_if(is_large(&catalogue), || other_task.recv_timeout(Duration::from_secs(30)))
        });
        assert_eq!(reading.await.unwrap(), Ok(()));
    }

    #[test]
    fn size_counts_text_as_well_as_values() {
        assert!(is_large(&json!({ "content": [{ "text": "x".repeat(1 << 20) }] })));
        assert!(!is_large(&json!({ "products": vec![json!({ "sku": "A", "price": 1 }); 500] })));
    }

    #[test]
    fn a_list_that_is_cut_says_so() {
        let keyed: Value = (0..130).map(|number| (number.to_string(), number)).collect();
        let mut data = json!({ "listed": vec![0; 150], "keyed": keyed, "short": [1, 2] });
        cut_lists(&mut data);
        assert_eq!(data["listed"][100], "50 more, left out");
        assert_eq!((&data["keyed"]["99"], &data["keyed"]["…"]), (&json!(99), &json!("30 more, left out")));
        assert_eq!(data["short"], json!([1, 2]));
    }
}
