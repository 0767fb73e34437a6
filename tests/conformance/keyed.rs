//! The cases of sorting and grouping, whose elements are bit patterns.

use ashsift::{Gpu, Sort, TopK, View};
use serde_json::Value;

use crate::support::keys::Key;
use crate::support::rig::{Cut, Rig};
use crate::support::with_key_type;

pub const OPERATIONS: &[&str] = &["sort", "top_k"];

struct Case<'a> {
    json: &'a Value,
    rig: Rig,
    limit: Option<View<u32>>,
}

fn elements<K: Key>(json: &Value) -> Vec<K> {
    match json {
        Value::Array(values) => values.iter().flat_map(elements).collect(),
        number => vec![K::from_bits(number.as_u64().unwrap_or_else(|| panic!("{number} is no bit pattern")))],
    }
}

impl<'a> Case<'a> {
    fn type_of(&self, input: &str) -> Option<&'a str> {
        self.json["inputs"][input]["type"].as_str()
    }

    fn option(&self, name: &str) -> Option<Vec<u32>> {
        self.json["options"].get(name).map(elements)
    }

    fn input<K: Key>(&mut self, name: &str) -> View<K> {
        let input = &self.json["inputs"][name];
        let lengths = |chunks| elements::<u32>(chunks).into_iter().map(|len| len as usize).collect::<Vec<_>>();
        let cut = input.get("chunks").map_or(Cut::WHOLE, |chunks| Cut::of_lengths(&lengths(chunks)));
        let view = self.rig.input(name, &elements::<K>(&input["bits"]), &cut);
        let is_limited = self.json["limit"]["inputs"].as_array().is_some_and(|names| names.contains(&name.into()));
        self.limit.as_ref().filter(|_| is_limited).map_or(view.clone(), |limit| view.limited_by(limit).unwrap())
    }

    fn output<K: Key>(&mut self, name: &str, len: usize) -> View<K> {
        let view = self.rig.output(name, len, &Cut::WHOLE);
        self.rig.expect(name, &elements::<K>(&self.json["expect"][name]));
        view
    }

    fn sort<K: Key>(&mut self) -> Sort {
        let keys = self.input::<K>("keys");
        let (len, options) = (keys.len(), &self.json["options"]);
        let sort = Sort::new(keys, self.output("sorted_keys", len));
        let mut sort = match self.type_of("values") {
            Some(name) => {
                with_key_type!(name, V => sort.with_column::<V>(self.input("values"), self.output("sorted_values", len)))
            }
            None => sort.with_indices(self.output("indices", len)),
        };
        if self.type_of("offsets").is_some() {
            sort = sort.within(self.input("offsets"));
        }
        if let Some(bits) = self.option("bits") {
            sort = sort.bits(bits[0]..bits[1]);
        }
        if options["descending"] == true { sort.descending() } else { sort }
    }

    fn top_k<K: Key>(&mut self) -> TopK {
        let k = self.option("k").unwrap()[0] as usize;
        let new = if self.json["options"]["descending"] == true { TopK::largest::<K> } else { TopK::smallest };
        new(self.input("keys"), k, self.output("top_keys", k), self.output("count", 1))
            .with_indices(self.output("indices", k))
    }
}

/// Panics if the case fails.
pub fn run(gpu: &Gpu, json: &Value) {
    let mut rig = Rig::new(gpu);
    let limit = json["limit"].get("count").map(|count| rig.input("limit", &elements::<u32>(count), &Cut::WHOLE));
    let mut case = Case { json, rig, limit };
    let operation: Box<dyn ashsift::Operation> = match json["op"].as_str().unwrap() {
        "sort" => with_key_type!(case.type_of("keys").unwrap(), K => Box::new(case.sort::<K>())),
        "top_k" => with_key_type!(case.type_of("keys").unwrap(), K => Box::new(case.top_k::<K>())),
        unknown => panic!("unknown operation {unknown:?}"),
    };
    case.rig.graph.add(&*operation).unwrap();
    case.rig.run();
}
