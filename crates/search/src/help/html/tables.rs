//! Gives every row of a table all of its cells, since Markdown has no merged ones.

use dom_query::{NodeRef, Selection};

const MAX_COLUMNS: usize = 40;
/// For all tables of a page, so that a small page cannot grow without bound.
const MAX_REBUILT_BYTES: usize = 1 << 20;

pub(super) fn straighten(content: &Selection) {
    let mut room = MAX_REBUILT_BYTES;
    // Inner tables go first, because rebuilding a table replaces what it holds.
    for table in content.select("table").nodes().iter().rev() {
        for caption in table.element_children().iter().filter(|child| child.has_name("caption")) {
            caption.rename("p");
            table.insert_before(caption);
        }
        let rows = rows(table);
        if is_for_layout(table) {
            let parts = rows.iter().flat_map(|row| row.element_children()).chain(rows.iter().copied());
            parts.chain(table.element_children()).chain([*table]).for_each(|part| part.rename("div"));
        } else if let Some(html) = grid(&rows, &mut room).map(|grid| write(&grid)) {
            table.replace_with_html(html);
        }
    }
}

/// Old sites and emails lay out whole pages in tables.
fn is_for_layout(table: &NodeRef) -> bool {
    &*table.attr_or("role", "") == "presentation"
        || table.descendants_it().any(|part| ["table", "h1", "h2"].iter().any(|name| part.has_name(name)))
}

fn rows<'a>(table: &NodeRef<'a>) -> Vec<NodeRef<'a>> {
    let groups = table.element_children();
    groups.iter().flat_map(NodeRef::element_children).filter(|row| row.has_name("tr")).collect()
}

#[derive(Clone, Default)]
struct Cell {
    html: String,
    is_header: bool,
}

/// None for a table that has no rows, or is too large to rebuild.
fn grid(rows: &[NodeRef], room: &mut usize) -> Option<Vec<Vec<Option<Cell>>>> {
    let mut grid: Vec<Vec<Option<Cell>>> = vec![Vec::new(); rows.len()];
    for (top, row) in rows.iter().enumerate() {
        *room = room.checked_sub(MAX_COLUMNS)?;
        let cells = row.element_children();
        for node in &cells {
            let span = |name| node.attr_or(name, "").trim().parse::<usize>().unwrap_or(1);
            let left = grid[top].iter().position(Option::is_none).unwrap_or(grid[top].len());
            // A cell that has its row to itself is a title or a note, and is said once.
            let is_alone = cells.len() == 1 && grid[top].is_empty();
            let right = left + if is_alone { 1 } else { span("colspan").clamp(1, MAX_COLUMNS) };
            let height = match span("rowspan") {
                0 => rows.len(),
                height => height,
            };
            if right > MAX_COLUMNS {
                return None;
            }
            let is_in_head = row.parent().is_some_and(|group| group.has_name("thead"));
            let cell = Cell {
                html: node.inner_html().trim().to_owned(),
                is_header: is_in_head || node.has_name("th"),
            };
            let same_group =
                |below: &&NodeRef| below.parent().map(|group| group.id) == row.parent().map(|group| group.id);
            let height = rows[top..].iter().take(height).take_while(same_group).count();
            for line in &mut grid[top..top + height] {
                *room = room.checked_sub((right - left) * (cell.html.len() + 1))?;
                line.resize(line.len().max(right), None);
                line[left..right].fill(Some(cell.clone()));
            }
        }
    }
    grid.retain(|line| !line.is_empty());
    (!grid.is_empty()).then_some(grid)
}

fn write(grid: &[Vec<Option<Cell>>]) -> String {
    let width = grid.iter().map(Vec::len).max().unwrap_or(0);
    let at =
        |line: &[Option<Cell>], column: usize| line.get(column).cloned().flatten().unwrap_or_default().html;
    let is_header = |line: &&Vec<Option<Cell>>| {
        let mut cells = line.iter().flatten();
        cells.clone().any(|cell| cell.is_header) && cells.all(|cell| cell.is_header || cell.html.is_empty())
    };
    let (head, body) = grid.split_at(grid[..grid.len() - 1].iter().take_while(is_header).count());
    let mut html = String::from("<table>");
    if !head.is_empty() {
        // Markdown has one header row, so "Cost" above "Express" becomes "Cost Express".
        for column in 0..width {
            let mut names: Vec<_> = head.iter().map(|line| at(line, column)).collect();
            names.dedup();
            html += &format!("<th>{}</th>", names.join(" ").trim());
        }
    }
    for line in body {
        html += "<tr>";
        html.extend((0..width).map(|column| format!("<td>{}</td>", at(line, column))));
    }
    html + "</table>"
}
