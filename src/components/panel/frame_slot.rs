use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::chat::use_runtime;
use crate::view::*;

/// Draws its one child among the loader's elements, which are named by selectors. Unlike `<Portal>`, it adds
/// no wrapper and can put it before a sibling.
#[component]
pub fn FrameSlot(
    inside: &'static str,
    #[prop(optional)] before: Option<&'static str>,
    children: Redrawn,
) -> impl IntoView {
    let shell = &use_runtime().shell;
    let Some(element) = children.draw().first_child() else { return };
    let sibling = before.map(|selector| shell.part(selector));
    _ = shell.part(inside).insert_before(&element, sibling.as_ref().map(AsRef::as_ref));
    on_cleanup(move || element.unchecked_ref::<Element>().remove());
}
