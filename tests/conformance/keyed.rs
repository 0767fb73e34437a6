//! The cases of sorting and grouping, whose elements are bit patterns.

use ashsift::*;
use serde_json::Value;

use crate::support::keys::Key;
use crate::support::rig::{Cut, Rig};
use crate::support::with_key_type;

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
        let k = self.number("k");
        let new = if self.json["options"]["descending"] == true { TopK::largest::<K> } else { TopK::smallest };
        new(self.input("keys"), k, self.output("top_keys", k), self.output("count", 1))
            .with_indices(self.output("indices", k))
    }

    /// An output as long as the input `like`, and `more`.
    fn output_for<K: Key>(&mut self, name: &str, like: &str, more: usize) -> View<K> {
        self.output(name, self.json["inputs"][like]["bits"].as_array().unwrap().len() + more)
    }

    fn number(&self, name: &str) -> usize {
        self.option(name).unwrap()[0] as usize
    }

    /// The one of `sum`, `min` and `max` that the case names.
    fn operator<F>(&self, [sum, min, max]: [F; 3]) -> F {
        match self.json["options"]["operator"].as_str().unwrap() {
            "sum" => sum,
            "min" => min,
            "max" => max,
            unknown => panic!("unknown operator {unknown:?}"),
        }
    }

    fn histogram<T: Key + Scalar>(&mut self, convert: fn(f64) -> T) -> Histogram {
        let (values, counts) = (self.input::<T>("values"), self.output("counts", self.number("bins")));
        match self.json["options"]["range"].as_array().map(|ends| [0, 1].map(|at| convert(ends[at].as_f64().unwrap())))
        {
            Some([low, high]) => Histogram::even(values, low, high, counts),
            None if self.type_of("edges").is_some() => Histogram::with_edges(values, self.input("edges"), counts),
            None if self.type_of("values") == Some("i32") => Histogram::of_ids(values.cast::<i32>().unwrap(), counts),
            None => Histogram::of_ids(values.cast::<u32>().unwrap(), counts),
        }
    }

    fn run_lengths<K: Key>(&mut self) -> RunLengths<K> {
        RunLengths::new(self.input("keys"), self.output("count", 1))
            .with_keys(self.output_for("run_keys", "keys", 0))
            .with_lengths(self.output_for("lengths", "keys", 0))
            .with_offsets(self.output_for("offsets", "keys", 1))
    }

    fn reduce_by_key<K: Key, T: Key + Scalar>(&mut self) -> ReduceByKey {
        let (run_keys, results) = (self.output_for("run_keys", "keys", 0), self.output_for("results", "keys", 0));
        let new = self.operator([ReduceByKey::sum::<K, T>, ReduceByKey::min, ReduceByKey::max]);
        new(self.input("keys"), self.input("values"), run_keys, results, self.output("count", 1))
    }

    fn segmented_reduce<T: Key + Scalar>(&mut self) -> SegmentedReduce {
        let new = self.operator([SegmentedReduce::sum::<T>, SegmentedReduce::min, SegmentedReduce::max]);
        new(self.input("values"), self.input("offsets"), self.output_for("results", "offsets", 0))
    }

    fn search<K: Key>(&mut self) -> Search {
        let new = if self.json["options"]["side"] == "upper" { Search::upper_bound::<K> } else { Search::lower_bound };
        new(self.input("sorted_keys"), self.input("needles"), self.output_for("positions", "needles", 0))
    }

    fn expand(&mut self) -> Expand {
        let room = self.number("capacity");
        let expand = Expand::new(self.input("counts"), self.output("sources", room), self.output("count", 1));
        expand.with_ranks(self.output("ranks", room)).with_needed_count(self.output("needed", 1))
    }

    fn scatter<T: Key + Scalar + Ord>(&mut self) -> Scatter {
        let replaces = self.json["options"]["operator"] == "replace";
        let new = if replaces { Scatter::new::<T> } else { self.operator([Scatter::sum, Scatter::min, Scatter::max]) };
        let scatter = new(self.input("values"), self.input("indices"), self.input("target"));
        self.rig.expect("target", &elements::<T>(&self.json["expect"]["target"]));
        scatter
    }

    fn operation(&mut self) -> Option<Box<dyn Operation>> {
        let json = self.json;
        let of = |input: &str| json["inputs"][input]["type"].as_str().unwrap();
        Some(match json["op"].as_str()? {
            "sort" => with_key_type!(of("keys"), K => Box::new(self.sort::<K>())),
            "top_k" => with_key_type!(of("keys"), K => Box::new(self.top_k::<K>())),
            "histogram" => with_key_type!(of("values"), T => Box::new(self.histogram(|end| end as T)); u32, i32, f32),
            "run_lengths" => with_key_type!(of("keys"), K => Box::new(self.run_lengths::<K>())),
            "reduce_by_key" => with_key_type!(of("keys"), K => {
                with_key_type!(of("values"), T => Box::new(self.reduce_by_key::<K, T>()); u32, i32, f32)
            }),
            "segmented_reduce" => {
                with_key_type!(of("values"), T => Box::new(self.segmented_reduce::<T>()); u32, i32, f32)
            }
            "arg_reduce" => {
                with_key_type!(of("values"), K => match (self.input::<K>("values"), self.output("index", 1)) {
                    (values, index) if json["options"]["operator"] == "min" => Box::new(ArgMin::new(values, index)),
                    (values, index) => Box::new(ArgMax::new(values, index)),
                })
            }
            "search" => with_key_type!(of("needles"), K => Box::new(self.search::<K>())),
            "key_ranges" => {
                Box::new(KeyRanges::new(self.input("sorted_keys"), self.output("offsets", self.number("keys") + 1)))
            }
            "partition" => with_key_type!(of("values"), T => {
                let (output, offsets) = (self.output_for("output", "ids", 0), self.output("offsets", self.number("buckets") + 1));
                Box::new(Partition::new::<T>(self.input("values"), self.input("ids"), output, offsets))
            }),
            "expand" => Box::new(self.expand()),
            "gather" => with_key_type!(of("source"), T => {
                Box::new(Gather::new::<T>(self.input("source"), self.input("indices"), self.output_for("output", "indices", 0)))
            }),
            "scatter" => with_key_type!(of("values"), T => Box::new(self.scatter::<T>()); u32, i32),
            _ => return None,
        })
    }
}

/// Says whether the case's operation is one of these, and panics if it then fails.
pub fn run(gpu: &Gpu, json: &Value) -> bool {
    let mut rig = Rig::new(gpu);
    let limit = json["limit"].get("count").map(|count| rig.input("limit", &elements::<u32>(count), &Cut::WHOLE));
    let mut case = Case { json, rig, limit };
    let Some(operation) = case.operation() else { return false };
    case.rig.graph.add(&*operation).unwrap();
    case.rig.run();
    true
}
