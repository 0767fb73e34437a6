//! A plan as text, and as a Mermaid diagram.

use std::collections::BTreeSet;
use std::fmt;

use super::Plan;
use crate::abi::Common;
use crate::graph::{Bound, Command, Dispatches, Graph, Groups, Mark, Node, ResourceKind, Use};
use crate::text::one_line;

/// The resources that a node reads, and those that it writes.
fn reads_and_writes(graph: &Graph, node: &Node) -> [BTreeSet<usize>; 2] {
    let resources = |which: fn(Use) -> Use| {
        node.accesses
            .iter()
            .filter(|own| !which(own.uses).is_empty())
            .map(|own| graph.index(own.range.resource))
            .collect()
    };
    [resources(|uses| uses.without(Use::WRITES)), resources(|uses| uses.only(Use::WRITES))]
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// What a node's dispatches run over.
fn size_of(node: &Node, Dispatches { shader, dispatches }: &Dispatches) -> String {
    let first = &dispatches[0];
    if !shader.takes_shifts() {
        return if let Groups::Direct([x, y, z]) = first.groups {
            format!(" in {x} x {y} x {z} groups")
        } else {
            String::new()
        };
    }
    let size = match node.grid {
        Some([len, 1, 1]) => len.to_string(),
        Some([width, height, 1]) => format!("{width} x {height}"),
        Some([width, height, depth]) => format!("{width} x {height} x {depth}"),
        None => Common::capacity_among(&first.push).to_string(),
    };
    format!(" over {}{size}", if first.ranges[0].is_some() { "up to " } else { "" })
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (dispatches, barriers) =
            (counted(self.dispatches(), "dispatch", "dispatches"), counted(self.barriers(), "barrier", "barriers"));
        writeln!(
            f,
            "{}: {dispatches}, {barriers}, {} bytes of scratch",
            one_line(self.graph.name()),
            self.scratch_bytes()
        )?;
        for batch in &self.batches {
            let indent = "    ".repeat(batch.depth);
            if !batch.barrier.is_empty() {
                writeln!(f, "{indent}barrier: {}", batch.barrier)?;
            }
            for node in batch.nodes.iter().map(|&node| &self.graph.nodes[node]) {
                let [reads, writes] = reads_and_writes(&self.graph, node).map(|resources| self.names(&resources));
                let what = match &node.command {
                    Command::Shader(own) => {
                        format!(" x{}{}: [{reads}] -> [{writes}]", own.dispatches.len(), size_of(node, own))
                    }
                    Command::Raw(_) => format!(": [{reads}] -> [{writes}]"),
                    Command::Mark(Mark::Begin(own)) => {
                        let bound = if let Bound::Fixed(rounds) = own.bound {
                            rounds.to_string()
                        } else {
                            format!("[{reads}]")
                        };
                        format!(": {}{bound}", if own.going.is_some() { "up to " } else { "" })
                    }
                    Command::Mark(Mark::Turn) => ": the odd ones".to_owned(),
                    Command::Mark(Mark::End) => ": end".to_owned(),
                };
                writeln!(f, "{indent}  {}{what}", one_line(&node.label))?;
            }
        }
        let used = self.graph.resources.iter().zip(&self.uses).filter(|(_, uses)| !uses.is_empty());
        for (resource, _) in used.filter(|(own, _)| matches!(own.kind, ResourceKind::Transient(_))) {
            writeln!(f, "transient {}: {} bytes", one_line(&resource.name), resource.bytes)?;
        }
        Ok(())
    }
}

impl Plan {
    /// The plan as a [Mermaid](https://mermaid.js.org) flowchart: passes in their batches, and
    /// the resources that they read and write.
    pub fn to_mermaid(&self) -> String {
        let mut lines = vec!["flowchart TD".to_owned()];
        for (resource, _) in self.graph.resources.iter().zip(&self.uses).filter(|(_, uses)| !uses.is_empty()) {
            let (open, close) =
                if matches!(resource.kind, ResourceKind::Transient { .. }) { ("([", "])") } else { ("[(", ")]") };
            lines.push(format!("  r{}{open}\"{}\"{close}", resource.id.index, escaped(&resource.name)));
        }
        for (number, batch) in self.batches.iter().enumerate() {
            let after = if batch.barrier.is_empty() { String::new() } else { format!(", after {}", batch.barrier) };
            lines.push(format!("  subgraph b{number}[\"{}\"]", escaped(&format!("batch {number}{after}"))));
            lines.extend(
                batch.nodes.iter().map(|&node| format!("    n{node}[\"{}\"]", escaped(&self.graph.nodes[node].label))),
            );
            lines.push("  end".to_owned());
        }
        for (index, node) in self.graph.nodes.iter().enumerate() {
            let [reads, writes] = reads_and_writes(&self.graph, node);
            lines.extend(reads.iter().map(|resource| format!("  r{resource} --> n{index}")));
            lines.extend(writes.iter().map(|resource| format!("  n{index} --> r{resource}")));
        }
        lines.join("\n") + "\n"
    }

    fn names(&self, resources: &BTreeSet<usize>) -> String {
        let mut names: Vec<_> =
            resources.iter().map(|&resource| one_line(&self.graph.resources[resource].name)).collect();
        // An operation's transients come one for each piece, under one name.
        names.dedup();
        names.join(", ")
    }
}

/// Replaces all that Mermaid, its Markdown or HTML could take for syntax by entity codes.
fn escaped(name: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || " /,.-+".contains(c);
    let text: String =
        one_line(name).chars().map(|c| if plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) }).collect();
    // Mermaid refuses an empty label.
    if text.is_empty() { "#32;".to_owned() } else { text }
}
