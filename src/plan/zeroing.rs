//! Gathers the zeroed transients into one, so that one fill at the start clears them all.

use crate::error::Result;
use crate::graph::{Elements, Graph, Range, ResourceKind, TRANSIENT_ALIGNMENT};

pub(super) fn clear_first(graph: &mut Graph) -> Result<()> {
    if !graph.resources.iter().any(|resource| matches!(resource.kind, ResourceKind::Transient { zeroed: true })) {
        return Ok(());
    }
    let mut used = vec![false; graph.resources.len()];
    for access in graph.nodes.iter().flat_map(|node| &node.accesses) {
        used[access.range.resource.index] = true;
    }

    // As few groups as the size of a buffer allows, and each transient's place in one.
    let mut sizes: Vec<u64> = Vec::new();
    let mut places = vec![None; used.len()];
    let limit = graph.capabilities().buffer_bytes;
    for resource in graph
        .resources
        .iter()
        .filter(|resource| matches!(resource.kind, ResourceKind::Transient { zeroed: true }) && used[resource.id.index])
    {
        let mut offset = sizes.last().map_or(0, |size| size.next_multiple_of(TRANSIENT_ALIGNMENT));
        if sizes.is_empty() || offset + resource.bytes > limit {
            sizes.push(0);
            offset = 0;
        }
        let group = sizes.len() - 1;
        sizes[group] = offset + resource.bytes;
        places[resource.id.index] = Some((group, offset));
    }
    if sizes.is_empty() {
        return Ok(());
    }

    let zeroed = ResourceKind::Transient { zeroed: true };
    let groups = sizes
        .into_iter()
        .map(|bytes| graph.add_resource("zeroed", bytes, zeroed.clone()))
        .collect::<Result<Vec<_>>>()?;
    for (resource, place) in graph.resources.iter_mut().zip(places) {
        resource.within = place.map(|(group, offset)| Range { offset, bytes: resource.bytes, ..groups[group] });
    }

    let earlier = graph.nodes.len();
    graph.scope("clear", |graph| groups.iter().try_for_each(|group| clear(graph, *group)))?;
    graph.nodes.rotate_left(earlier);
    Ok(())
}

fn clear(graph: &mut Graph, range: Range) -> Result<()> {
    // A transient of wide elements can have more words than a view holds.
    const MOST_BYTES: u64 = 1 << 33;
    for offset in (0..range.bytes.div_ceil(MOST_BYTES)).map(|part| part * MOST_BYTES) {
        let words = Elements::of(Range { offset, bytes: (range.bytes - offset).min(MOST_BYTES), ..range }, 4);
        graph.clear(&words)?;
    }
    Ok(())
}
