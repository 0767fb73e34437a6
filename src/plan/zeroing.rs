//! Adds the fills that clear transients. The small ones are gathered, so that one fill clears them all.

use super::unwritten;
use crate::error::Result;
use crate::graph::{Clearing, Graph, Placement, Range, ResourceKind, TRANSIENT_ALIGNMENT};

/// A larger transient gets a fill of its own, so that it can share memory before and after its use.
const MOST_GATHERED_BYTES: u64 = 64 << 10;

/// The fills become the first nodes. Returns their number.
pub(super) fn add_fills(graph: &mut Graph) -> Result<usize> {
    let may_need_fill = |kind: &ResourceKind| matches!(kind, ResourceKind::Transient(own) if *own != Clearing::Never);
    if !graph.resources.iter().any(|resource| may_need_fill(&resource.kind)) {
        return Ok(0);
    }
    let mut used = vec![false; graph.resources.len()];
    for access in graph.nodes.iter().flat_map(|node| &node.accesses) {
        used[access.range.resource.index] = true;
    }
    let ranges = unwritten::find(graph).into_iter().flatten().filter(|range| used[range.resource.index]);
    let (small, mut ranges): (Vec<_>, Vec<_>) =
        ranges.partition(|range| graph.resources[range.resource.index].bytes <= MOST_GATHERED_BYTES);
    ranges.extend(gather(graph, &small)?);
    if ranges.is_empty() {
        return graph.rehearse_clear().map(|()| 0);
    }

    let earlier = graph.nodes.len();
    graph.scope("clear", |graph| ranges.iter().try_for_each(|range| graph.clear_range(*range)))?;
    graph.nodes.rotate_left(earlier);
    Ok(graph.nodes.len() - earlier)
}

/// Puts the resources of `ranges` in as few others as the size of a buffer allows, and gives those.
fn gather(graph: &mut Graph, ranges: &[Range]) -> Result<Vec<Range>> {
    let mut groups: Vec<Range> = Vec::new();
    for index in ranges.iter().map(|range| range.resource.index) {
        let bytes = graph.resources[index].bytes;
        let end = |group: &Range| group.bytes.next_multiple_of(TRANSIENT_ALIGNMENT) + bytes;
        let mut group = match groups.pop_if(|group| end(group) <= graph.capabilities().buffer_bytes) {
            Some(group) => group,
            None => graph.add_resource("zeroed", 0, ResourceKind::Transient(Clearing::Always))?,
        };
        group.bytes = end(&group);
        graph.resources[group.resource.index].bytes = group.bytes;
        graph.resources[index].placement = Placement::Within(group.resource, group.bytes - bytes);
        groups.push(group);
    }
    Ok(groups)
}
