//! What a renderer runs in a frame: cull, sort the survivors by depth, and split them into draws.

use anyhow::Result;
use ashsift::{Compact, DrawIndirectCommand, Kernel, Partition, Sort};

use crate::Build;
use crate::case::{Case, Setup, expect};
use crate::data::Kind;

/// An instance is a depth and a random word. It is visible if that is below this.
const TENTH: u32 = u32::MAX / 10;
/// The word's lowest bits choose its draw.
const DRAWS: u32 = 4;

pub fn find(name: &str) -> Option<Build> {
    let build: fn(Setup) -> Result<Case> = match name {
        "frame" => frame,
        "filter_1" => filter::<1>,
        "filter_3" => filter::<3>,
        "filter_8" => filter::<8>,
        _ => return None,
    };
    Some(Box::new(build))
}

/// Keeps the half of the elements whose first word is low. The input takes as many bytes whatever their width.
fn filter<const WORDS: usize>(mut setup: Setup) -> Result<Case> {
    let len = setup.len / WORDS;
    let (input, elements) = setup.input::<[u32; WORDS]>(Kind::Words, len)?;
    let (kept, count) = (setup.output::<[u32; WORDS]>(len)?, setup.output(1)?);
    let body = if WORDS == 1 { "keep = element < 1u << 31;" } else { "keep = element[0] < 1u << 31;" };
    let test = Kernel::new("test", len, body).input("element", input.cast::<u32>()?).channels("element", WORDS);
    setup.graph.add(Compact::filter(input, test, kept.0, count.0))?;
    setup.finish(len * WORDS * 6, move || {
        let want = elements.get::<[u32; WORDS]>().iter().copied().filter(|element| element[0] < 1 << 31);
        expect(&count.1, [expect(&kept.1, want)? as u32]).map(drop)
    })
}

fn frame(mut setup: Setup) -> Result<Case> {
    let len = setup.len;
    let (words, depths) = (setup.input::<u32>(Kind::Words, len)?, setup.input::<f32>(Kind::Floats, len)?);
    let (drawn, offsets) = (setup.output::<u32>(len)?, setup.output::<u32>(DRAWS as usize + 1)?);
    let (draws, _) = setup.output::<DrawIndirectCommand>(DRAWS as usize)?;

    let graph = &mut setup.graph;
    let (kept, kept_depths) = (graph.transient::<u32>("kept", len)?, graph.transient::<f32>("depths", len)?);
    let (count, ids) = (graph.transient("count", 1)?, graph.transient::<u32>("ids", len)?);
    let test = Kernel::new("test", len, "keep = word < tenth;").input("word", &words.0).constant("tenth", TENTH);
    graph.add(Compact::filter(words.0, test, &kept, &count).with_column(depths.0, &kept_depths))?;
    let (kept, sorted) = (kept.limited_by(&count)?, graph.transient::<u32>("sorted", len)?.limited_by(&count)?);
    graph.add(Sort::in_place(kept_depths.limited_by(&count)?).with_column(kept, &sorted))?;
    let choose = Kernel::new("draw", len, "id = word % draws;").constant("draws", DRAWS);
    graph.add(choose.input("word", &sorted).output("id", &ids))?;
    graph.add(Partition::new(sorted, ids.limited_by(&count)?, drawn.0, offsets.0).with_draws(draws))?;

    setup.finish(len * 4 + len / 10 * 8, move || {
        let instances = words.1.get::<u32>().iter().copied().zip(depths.1.get::<f32>());
        let mut want: Vec<_> = instances.filter(|(word, _)| *word < TENTH).collect();
        want.sort_by(|a, b| (a.0 % DRAWS).cmp(&(b.0 % DRAWS)).then(a.1.total_cmp(b.1)));
        expect(&offsets.1, (0..=DRAWS).map(|draw| want.partition_point(|own| own.0 % DRAWS < draw) as u32))?;
        expect(&drawn.1, want.into_iter().map(|(word, _)| word)).map(drop)
    })
}
