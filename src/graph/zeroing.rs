//! Adds the fills that clear transients. The small ones are gathered, so that one fill clears them all.

use super::{Checkpoint, Clearing, Graph, Placement, Range, ResourceKind, TRANSIENT_ALIGNMENT, unwritten};
use crate::error::Result;

/// A larger transient gets a fill of its own, so that it can share memory before and after its use.
const MOST_GATHERED_BYTES: u64 = 64 << 10;

impl Graph {
    /// Clears the transients that were declared since `start`, in the first nodes since. Returns their number.
    pub(crate) fn add_fills(&mut self, start: Checkpoint, is_body: bool) -> Result<usize> {
        let may_need_fill =
            |kind: &ResourceKind| matches!(kind, ResourceKind::Transient(own) if *own != Clearing::Never);
        if !self.resources[start.resources..].iter().any(|resource| may_need_fill(&resource.kind)) {
            return Ok(0);
        }
        let mut used = vec![false; self.resources.len()];
        for access in self.nodes[start.nodes..].iter().flat_map(|node| &node.accesses) {
            used[self.index(access.range.resource)] = true;
        }
        let ranges =
            unwritten::find(self, start, is_body).into_iter().flatten().filter(|range| used[range.resource.index]);
        let (small, mut ranges): (Vec<_>, Vec<_>) =
            ranges.partition(|range| self.resource(range.resource).bytes <= MOST_GATHERED_BYTES);
        ranges.extend(gather(self, &small)?);
        if ranges.is_empty() {
            return self.rehearse_clear().map(|()| 0);
        }

        let (earlier, clear) =
            (self.nodes.len(), |graph: &mut Self| ranges.iter().try_for_each(|range| graph.clear_range(*range)));
        self.inserting(start.nodes, |graph| graph.scope("clear", clear))?;
        Ok(self.nodes.len() - earlier)
    }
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
