//! [`Repeat`].

mod passes;
mod round;

use std::fmt;

use self::passes::Passes;
pub use self::round::Round;
use crate::error::{Error, Result};
use crate::graph::{Arguments, Bound, Graph, Operation, Parameter, Range, View};

/// A loop: runs a body of any operations so many times, or until the GPU finds that it is done.
///
/// ```
/// # #[cfg(feature = "shaderc")] {
/// use ashsift::{Gpu, Kernel, Repeat};
///
/// let gpu = Gpu::headless()?;
/// let (number, steps) = (gpu.upload(&[1000u32])?, gpu.buffer(1)?);
/// let halve = Repeat::new(5000, |graph, round| {
///     let (now, next) = round.pair(graph, &number)?;
///     graph.add(Kernel::new("halve", 1, "next = now / 2;").input("now", now).output("next", next))
/// });
/// gpu.run(halve.until_zero(&number).with_rounds(&steps))?;
/// assert_eq!((number.read()?[0], steps.read()?[0]), (0, 10));
/// # }
/// # Ok::<(), ashsift::Error>(())
/// ```
///
/// The closure is called two or three times when the loop is added, whatever the number of rounds, and must add the same work
/// each time. A transient that it declares starts afresh in each round, and one from outside carries over.
/// `docs/iteration.md` is the manual.
#[derive(Clone)]
#[must_use = "an operation does nothing until it is added to a graph"]
pub struct Repeat<F> {
    rounds: Rounds,
    body: F,
    /// With whether 0 is what ends the loop.
    conditions: Vec<(View<u32>, bool)>,
    count: Option<View<u32>>,
}

/// The number of a [`Repeat`]'s rounds. It converts from a `u32`, and from a [`Parameter<u32>`], whose value counts as it is
/// when the job is recorded or submitted.
#[derive(Clone, Copy, Debug)]
pub struct Rounds(Number);

#[derive(Clone, Copy, Debug)]
enum Number {
    Fixed(u32),
    Set(Parameter<u32>),
}

impl From<u32> for Rounds {
    fn from(rounds: u32) -> Self {
        Self(Number::Fixed(rounds))
    }
}

impl From<Parameter<u32>> for Rounds {
    fn from(rounds: Parameter<u32>) -> Self {
        Self(Number::Set(rounds))
    }
}

impl<F: Fn(&mut Graph, &Round) -> Result<()>> Repeat<F> {
    /// Runs what `body` adds for so many `rounds`. With a condition, they are the most that it may take.
    pub fn new(rounds: impl Into<Rounds>, body: F) -> Self {
        Self { rounds: rounds.into(), body, conditions: Vec::new(), count: None }
    }

    /// Ends the loop once `flag` is not 0. It is looked at before each round, the first too, and may be [paired](Round::pair).
    pub fn until(mut self, flag: impl Into<View<u32>>) -> Self {
        self.conditions.push((flag.into(), false));
        self
    }

    /// Likewise once `count` is 0.
    pub fn until_zero(mut self, count: impl Into<View<u32>>) -> Self {
        self.conditions.push((count.into(), true));
        self
    }

    /// Also writes how many rounds have run.
    pub fn with_rounds(self, rounds: impl Into<View<u32>>) -> Self {
        Self { count: Some(rounds.into()), ..self }
    }

    fn condition(&self, graph: &mut Graph) -> Result<Option<(Range, bool)>> {
        let (view, ends_at_zero) = match &self.conditions[..] {
            [] => return Ok(None),
            [only] => only,
            _ => return Err(Error::invalid("a loop has one condition; let a kernel combine them into one flag")),
        };
        let word = single(graph, "the condition", view)?;
        if *ends_at_zero && graph.is_never_written(word) {
            return Err(Error::invalid(format!(
                "nothing has written {:?}, so it is 0 and the loop would end before its first round; fill it with 1 first",
                graph.resource(word.resource).name
            )));
        }
        Ok(Some((word, *ends_at_zero)))
    }
}

/// The one word of a view that is read.
fn single(graph: &mut Graph, name: &str, view: &View<u32>) -> Result<Range> {
    let mut arguments = Arguments::new(graph);
    arguments.source(name, &view.elements)?;
    arguments.finish()?;
    let word = view.elements.whole().filter(|_| view.len() == 1 && view.elements.limit.is_none());
    word.ok_or_else(|| {
        Error::invalid(format!("{name} is one u32 with no GPU-side length, but its view has {} elements", view.len()))
    })
}

impl<F: Fn(&mut Graph, &Round) -> Result<()>> Operation for Repeat<F> {
    fn name(&self) -> &str {
        "repeat"
    }

    fn add_to(&self, graph: &mut Graph) -> Result<()> {
        let bound = match self.rounds.0 {
            Number::Fixed(rounds) => Bound::Fixed(rounds),
            Number::Set(parameter) => Bound::Parameter(single(graph, "the number of rounds", &parameter.view())?),
        };
        Passes { bound, condition: self.condition(graph)?, count: self.count.as_ref(), body: &self.body }.add_to(graph)
    }
}

impl<F> fmt::Debug for Repeat<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Repeat").field("rounds", &self.rounds).finish_non_exhaustive()
    }
}
