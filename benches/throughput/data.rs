//! Random inputs, made and uploaded once and shared by all cases.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use ashsift::{Buffer, Gpu};

/// What an input's words hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Any `u32`.
    Words,
    /// Any `u64`, in twice as many words.
    Longs,
    /// Each word's own index.
    Indices,
    /// The same, shuffled within blocks of 16.
    NearlyOrdered,
    /// Numbers from 0 on, each 20 times on average.
    Runs,
    /// Any number below 256.
    Bytes,
    /// An `f32` from -1 to 1.
    Floats,
    /// An `f32` from 0 to 1.
    Weights,
    /// 1 in this many thousandths of them, and otherwise 0.
    Flags { permille: u32 },
    /// The same, in runs of 2,048 on average.
    ClusteredFlags { permille: u32 },
}

/// The same words on the host and on the device.
#[derive(Clone)]
pub struct Input {
    pub host: Arc<Vec<u32>>,
    pub device: Buffer<u32>,
}

pub struct Data {
    gpu: Gpu,
    words: usize,
    inputs: RefCell<HashMap<Kind, Input>>,
}

impl Data {
    /// Smaller cases use the first words of the same inputs.
    pub fn new(gpu: &Gpu, words: usize) -> Self {
        Self { gpu: gpu.clone(), words, inputs: RefCell::default() }
    }

    pub fn get(&self, kind: Kind) -> Result<Input> {
        if let Some(known) = self.inputs.borrow().get(&kind) {
            return Ok(known.clone());
        }
        let host = generate(kind, self.words * if kind == Kind::Longs { 2 } else { 1 });
        let input = Input { device: self.gpu.upload(&host)?, host: Arc::new(host) };
        self.inputs.borrow_mut().insert(kind, input.clone());
        Ok(input)
    }

    /// Lets go of all inputs, if the device holds more than `bytes`.
    pub fn release_if_above(&self, bytes: u64) {
        if self.gpu.stats().allocated_bytes > bytes {
            self.inputs.borrow_mut().clear();
        }
    }
}

/// Each part has its own seed, so the words are the same whatever the length.
fn generate(kind: Kind, len: usize) -> Vec<u32> {
    const PART: usize = 1 << 24;
    let seed = match kind {
        Kind::Indices => return (0..len as u32).collect(),
        Kind::NearlyOrdered => {
            return (0..len as u32).map(|at| at ^ (at / 16).wrapping_mul(0x9e37_79b9) >> 28).collect();
        }
        Kind::Runs => {
            let add = |run: &mut u32, flag| Some(std::mem::replace(run, *run + flag));
            return generate(Kind::Flags { permille: 50 }, len).into_iter().scan(0, add).collect();
        }
        Kind::Words | Kind::Longs | Kind::Bytes => 1,
        Kind::Floats | Kind::Weights => 2,
        Kind::Flags { permille } | Kind::ClusteredFlags { permille } => 3 + u64::from(permille),
    };
    let mut words = vec![0; len];
    std::thread::scope(|scope| {
        for (index, part) in (0..).zip(words.chunks_mut(PART)) {
            scope.spawn(move || fill(kind, seed + (index << 32), part));
        }
    });
    words
}

fn fill(kind: Kind, seed: u64, words: &mut [u32]) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut flag = false;
    let next = || match kind {
        Kind::Words | Kind::Longs | Kind::Indices | Kind::NearlyOrdered | Kind::Runs => random.u32(..),
        Kind::Bytes => random.u32(..256),
        Kind::Floats => (random.f32() * 2.0 - 1.0).to_bits(),
        Kind::Weights => random.f32().to_bits(),
        Kind::Flags { permille } => u32::from(random.u32(..1000) < permille),
        Kind::ClusteredFlags { permille } => {
            if random.u32(..2048) == 0 {
                flag = random.u32(..1000) < permille;
            }
            flag.into()
        }
    };
    words.fill_with(next);
}
