//! Icons, each the outline of a path on a 24 by 24 grid.

use crate::view::*;

pub const ALERT: &str =
    "M12 9v4m0 4h.01M10.3 4 2.5 17.5A2 2 0 0 0 4.2 20.5h15.6a2 2 0 0 0 1.7-3L13.7 4a2 2 0 0 0-3.4 0z";
pub const ARROW_DOWN: &str = "M12 5v14M6 13l6 6 6-6";
pub const BAG: &str = "M5 8h14l1 12H4zM9 11V7a3 3 0 0 1 6 0v4";
pub const CHECK: &str = "M5 13l4 4L19 7";
pub const CHEVRON_LEFT: &str = "M15 6l-6 6 6 6";
pub const CHEVRON_RIGHT: &str = "M9 6l6 6-6 6";
pub const CHEVRON_UP: &str = "M6 15l6-6 6 6";
pub const ELLIPSIS: &str = "M5 12h.01M12 12h.01M19 12h.01";
pub const LOCK: &str = "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4";
pub const MINUS: &str = "M6 12h12";
pub const PLUS: &str = "M6 12h12M12 6v12";
pub const SHIELD: &str = "M12 3 4 6v6c0 5 4 8 8 9 4-1 8-4 8-9V6zM9 12l2 2 4-4";
pub const SQUARE: &str = "M8 8h8v8H8z";

#[component]
pub fn Icon(outline: &'static str) -> impl IntoView {
    view! {
        <svg viewBox="0 0 24 24" aria-hidden="true">
            <path d=outline />
        </svg>
    }
}
