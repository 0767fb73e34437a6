//! The checks that every operation makes of its arguments.

use super::{Elements, Event, Extent, Graph, Range, ResourceId, ResourceKind, Use, View};
use crate::error::{Error, Result};
use crate::overlap::{self, Claim, Overlap};

/// Checks an operation's arguments one by one, then against each other, and notes what it does
/// to their [contents](super::contents).
pub(crate) struct Arguments<'a> {
    graph: &'a mut Graph,
    /// The first view of elements, which the others must match.
    lead: Option<(&'a str, u32)>,
    limit: Option<(&'a str, Range)>,
    /// Owned by the arguments in `names`.
    claims: Vec<Claim<ResourceId>>,
    names: Vec<&'a str>,
    /// What is read, and what is written in full. Each is marked if the shared limit applies to it.
    reads: Vec<(Elements, bool)>,
    outputs: Vec<(Elements, bool)>,
    changes: Vec<Range>,
}

impl<'a> Arguments<'a> {
    pub fn new(graph: &'a mut Graph) -> Self {
        let (reads, outputs, changes) = Default::default();
        Self { graph, lead: None, limit: None, claims: Vec::new(), names: Vec::new(), reads, outputs, changes }
    }

    /// A view that is read, of the same length as the other inputs.
    pub fn input(&mut self, name: &'a str, view: &Elements) -> Result<()> {
        self.same_length(name, view)?;
        self.reads_each(view);
        self.touch(name, view, false)
    }

    /// An input that is [replaced](Elements::is_replaced_by) by an output.
    pub fn in_place(&mut self, names: [&'a str; 2], input: &Elements, output: &Elements) -> Result<()> {
        self.same_length(names[0], input)?;
        self.reads_each(input);
        self.touch(names[0], input, true)?;
        // That memory is accounted for, but the output may have a limit of its own.
        let rest = output.part(input.len(), output.len() - input.len());
        self.touch(names[1], &Elements { limit: output.limit, ..rest }, true)
    }

    /// A view that gets a value for each element of the inputs. If there is none, its own length counts.
    pub fn output(&mut self, name: &'a str, view: &Elements) -> Result<()> {
        let (_, len) = *self.lead.get_or_insert((name, view.len()));
        self.room(name, view, 0)?;
        self.writes_each(&view.part(0, len));
        Ok(())
    }

    /// A view of which a part is written, with room for the inputs' length and `more`.
    pub fn room(&mut self, name: &'a str, view: &Elements, more: u32) -> Result<()> {
        if let Some((lead, len)) = self.lead
            && u64::from(view.len()) < u64::from(len) + u64::from(more)
        {
            let needed =
                if more == 0 { String::new() } else { format!(", so it needs {}", u64::from(len) + u64::from(more)) };
            return Err(Error::invalid(format!(
                "{} holds {} elements, but {lead:?} has {len}{needed}",
                self.describe(name, view),
                view.len()
            )));
        }
        self.touch(name, view, true)
    }

    /// A single value that is written: the first element of `view`.
    pub fn result<T>(&mut self, name: &'a str, view: &View<T>) -> Result<Range> {
        let word = self.word(name, view)?;
        self.outputs.push((Elements::of(word, 4), false));
        self.touch(name, &Elements::of(word, 4), true)?;
        Ok(word)
    }

    /// A single value that is read. It may be the same word as `result`.
    pub fn start(&mut self, name: &'a str, view: &View<u32>, result: Range) -> Result<Range> {
        let word = self.word(name, view)?;
        self.reads(&Elements::of(word, 4));
        if word != result {
            self.touch(name, &Elements::of(word, 4), false)?;
        }
        Ok(word)
    }

    /// A view that is read anywhere, up to a limit of its own.
    pub fn source(&mut self, name: &'a str, view: &Elements) -> Result<()> {
        self.with_own_limit(name, view, false)
    }

    /// The same, which is also written anywhere.
    pub fn target(&mut self, name: &'a str, view: &Elements) -> Result<()> {
        self.with_own_limit(name, view, true)
    }

    fn with_own_limit(&mut self, name: &'a str, view: &Elements, written: bool) -> Result<()> {
        self.graph.adopt(view)?;
        self.reads(view);
        view.limit.map_or(Ok(()), |count| self.source("a GPU-side length", &Elements::of(count, 4)))?;
        self.touch(name, &Elements { limit: None, ..view.clone() }, written)
    }

    /// What a user's shader or commands read, write or both, anywhere in it. Its limit is theirs to heed.
    pub fn opaque(&mut self, name: &'a str, view: &Elements, uses: Use) -> Result<()> {
        if !uses.without(Use::WRITES).is_empty() {
            self.reads(&Elements { limit: None, ..view.clone() });
        }
        self.touch(name, &Elements { limit: None, ..view.clone() }, uses.writes())
    }

    /// Notes a read of elements that have been [touched](Self::touch), up to their own limit.
    pub fn reads(&mut self, view: &Elements) {
        self.reads.push((view.clone(), false));
    }

    /// The same, up to the shared limit.
    pub fn reads_each(&mut self, view: &Elements) {
        self.reads.push((view.clone(), true));
    }

    /// Notes that all of these touched elements are written, up to the shared limit.
    pub fn writes_each(&mut self, view: &Elements) {
        self.outputs.push((view.clone(), true));
    }

    /// A view of any length. It must be this graph's, share the others' limit if it has one, and
    /// overlap no other if either is written. If it is read, that must be [noted](Self::reads).
    pub fn touch(&mut self, name: &'a str, view: &Elements, written: bool) -> Result<()> {
        self.graph.adopt(view)?;
        for range in view.ranges().chain(view.limit) {
            let problem = match self.graph.find(range.resource) {
                None => "is a view of another graph, or limited by a count of one",
                Some(resource) if resource.bodies > 0 => "was declared in a loop's body, and has ended with that",
                Some(_) => continue,
            };
            return Err(Error::invalid(format!("{name:?} {problem}")));
        }
        for range in view.ranges() {
            let resource = self.graph.resource(range.resource);
            if written && matches!(resource.kind, ResourceKind::Parameter { .. }) {
                return Err(Error::invalid(format!(
                    "{name:?} is written, but {:?} is a parameter or a constant, which is read-only",
                    resource.name
                )));
            }
            self.claim(name, range, written);
            self.changes.extend(written.then_some(range));
        }
        match (self.limit, view.limit) {
            (Some((other, known)), Some(count)) if known != count => Err(Error::invalid(format!(
                "{name:?} and {other:?} are limited by different counts; limit only one, which limits the whole operation"
            ))),
            (None, Some(count)) => {
                self.limit = Some((name, count));
                self.claim("the GPU-side length", count, false);
                self.reads(&Elements::of(count, 4));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub fn check_overlaps(&mut self) -> Result<()> {
        if let Some(Overlap { writer, other, space, start }) = overlap::find(&mut self.claims) {
            let (writer, other, resource) = (self.names[writer], self.names[other], self.graph.resource(space));
            let other = if other == writer { "itself".to_owned() } else { format!("{other:?}") };
            let is_image = matches!(resource.kind, ResourceKind::Image(_));
            let place = if is_image { format!("level {}", start / 4) } else { format!("byte {start}") };
            return Err(Error::invalid(format!(
                "{writer:?} is written, but overlaps {other} at {place} of {:?}",
                resource.name
            )));
        }
        Ok(())
    }

    /// Checks for overlaps, and gives the inputs' length and the shared limit.
    pub fn finish(mut self) -> Result<Extent> {
        self.check_overlaps()?;
        let limit = self.limit.map(|limit| limit.1);
        let limited = |(view, shares): (Elements, bool)| if shares { Elements { limit, ..view } } else { view };
        let events = &mut self.graph.events;
        events.extend(self.reads.into_iter().map(limited).map(Event::Read));
        events.extend(self.changes.into_iter().map(Event::Change));
        events.extend(self.outputs.into_iter().map(limited).map(Event::Define));
        Ok(Extent { len: self.lead.map_or(0, |lead| lead.1), limit })
    }

    fn claim(&mut self, name: &'a str, range: Range, written: bool) {
        let owner = self.names.len();
        self.names.push(name);
        self.claims.push(Claim { space: range.resource, start: range.offset, owner, end: range.end(), written });
    }

    fn same_length(&mut self, name: &'a str, view: &Elements) -> Result<()> {
        let (lead, len) = *self.lead.get_or_insert((name, view.len()));
        if view.len() != len {
            return Err(Error::invalid(format!(
                "{} has {} elements, but {lead:?} has {len}",
                self.describe(name, view),
                view.len()
            )));
        }
        Ok(())
    }

    fn word<T>(&mut self, name: &str, view: &View<T>) -> Result<Range> {
        self.graph.adopt(&view.elements)?;
        if view.elements.limit.is_some() {
            return Err(Error::invalid(format!("{name:?} is a single value, so it cannot have a GPU-side length")));
        }
        view.elements.range(0, 1).ok_or_else(|| Error::invalid(format!("{name:?} holds 0 elements, but needs 1")))
    }

    /// The argument's name, and that of the resource behind it if that says more.
    fn describe(&self, name: &str, view: &Elements) -> String {
        match view.spans.first().and_then(|span| self.graph.find(span.resource)) {
            Some(resource) if resource.name != name && view.spans.len() == 1 => {
                format!("{name:?} (in {:?})", resource.name)
            }
            _ => format!("{name:?}"),
        }
    }
}
