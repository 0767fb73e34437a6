//! The buffers that all probes share. A shorter probe uses their first words.

use crate::error::Result;
use crate::gpu::{Buffer, Gpu};

/// The mean length of a segment to sort.
pub(super) const SEGMENT: usize = 1024;
/// The words of [`Data::results`].
pub(super) const RESULTS: usize = 256;

pub(super) struct Data {
    /// Any numbers.
    pub words: Buffer<u32>,
    /// 0 or 1.
    pub flags: Buffer<u32>,
    /// Ascending numbers, in runs of 20 on average.
    pub runs: Buffer<u32>,
    /// A quarter as many, from 0 to 8.
    pub counts: Buffer<u32>,
    /// Where segments start.
    pub offsets: Buffer<u32>,
    pub outputs: [Buffer<u32>; 2],
    /// For a count, or a few bins.
    pub results: Buffer<u32>,
}

impl Data {
    pub fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        let mut state = 1u64;
        let mut upload = |len: usize, from_random: &mut dyn FnMut(u32, u32) -> u32| {
            let word = |index: usize| {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                from_random(index as u32, (state >> 32) as u32)
            };
            gpu.upload(&(0..len).map(word).collect::<Vec<_>>())
        };
        let (mut run, segment) = (0, SEGMENT as u32);
        Ok(Self {
            words: upload(len, &mut |_, random| random)?,
            flags: upload(len, &mut |_, random| random >> 31)?,
            runs: upload(len, &mut |_, random| {
                run += u32::from(random < u32::MAX / 20);
                run
            })?,
            counts: upload(len / 4, &mut |_, random| random % 9)?,
            offsets: upload(len / SEGMENT, &mut |index, random| index * segment + random % (segment / 2))?,
            outputs: [gpu.buffer(len)?, gpu.buffer(len)?],
            results: gpu.buffer(RESULTS)?,
        })
    }
}
