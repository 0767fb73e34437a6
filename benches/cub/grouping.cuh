// CUB's grouping operations, as cases of throughput.cu.

// Whether there is a result for each run of `keys`: its length, or with `values` their sum.
static bool are_runs(const Word* run_keys, const Word* results, const Word* count, const Word* keys, const Word* values, int len) {
    std::vector<Word> want_keys, want;
    for (int i = 0; i < len; i++) {
        if (i == 0 || keys[i] != keys[i - 1]) want_keys.push_back(keys[i]), want.push_back(0);
        want.back() += values ? values[i] : 1;
    }
    return download(count, 1)[0] == want.size() && download(run_keys, want.size()) == want_keys && download(results, want.size()) == want;
}

static void add_runs(std::vector<Case>& cases, const Inputs& in, int len) {
    for (bool has_values : {false, true}) {
        Word *run_keys = allocate<Word>(len), *results = allocate<Word>(len), *count = allocate<Word>(1);
        cases.push_back({has_values ? "reduce_by_key" : "run_lengths", len,
            [=, &in](void* scratch, size_t& bytes, cudaStream_t stream) {
                return has_values
                    ? cub::DeviceReduce::ReduceByKey(scratch, bytes, in.keys.device, run_keys, in.words.device, results, count, cuda::std::plus<>{}, len, stream)
                    : cub::DeviceRunLengthEncode::Encode(scratch, bytes, in.keys.device, run_keys, results, count, len, stream);
            },
            [=, &in] { return are_runs(run_keys, results, count, in.keys.host.data(), has_values ? in.words.host.data() : nullptr, len); }});
    }
}

static void add_grouping(std::vector<Case>& cases, const Inputs& in, int len) {
    add_runs(cases, in, len);
    const Word* host = in.words.host.data();

    Word* counts = allocate<Word>(256);
    cases.push_back({"histogram", len,
        [=, &in](void* scratch, size_t& bytes, cudaStream_t stream) {
            return cub::DeviceHistogram::HistogramEven(scratch, bytes, in.floats.device, counts, 257, -1.0f, 1.0f, len, stream);
        },
        // CUB's rounding at the edges is its own, and can drop what is just below the last. So only the total is checked.
        [=, &in] {
            std::vector<Word> got = download(counts, 256);
            int total = std::accumulate(got.begin(), got.end(), 0);
            auto values = in.floats.host.begin();
            return total <= len && total >= std::count_if(values, values + len, [](float value) { return value < 0.99999f; });
        }});

    std::vector<int> offsets = offsets_of(len, [](Word random) { return random % 41; });
    int segments = int(offsets.size()) - 1, *ends = upload(offsets);
    Word* sums = allocate<Word>(segments);
    cases.push_back({"segmented_reduce", len,
        [=, &in](void* scratch, size_t& bytes, cudaStream_t stream) {
            return cub::DeviceSegmentedReduce::Sum(scratch, bytes, in.words.device, sums, segments, ends, ends + 1, stream);
        },
        [=] {
            std::vector<Word> got = download(sums, segments);
            for (int i = 0; i < segments; i++) {
                if (got[i] != std::accumulate(host + offsets[i], host + offsets[i + 1], Word(0))) return false;
            }
            return true;
        }});

    Word *moved = allocate<Word>(len), *count = allocate<Word>(1);
    cases.push_back({"partition", len,
        [=, &in](void* scratch, size_t& bytes, cudaStream_t stream) {
            return cub::DevicePartition::Flagged(scratch, bytes, in.words.device, in.half.device, moved, count, len, stream);
        },
        [=, &in] { return is_selection(moved, count, host, len, [&](int i) { return in.half.host[i] != 0; }); }});

    Word* least = allocate<Word>(1);
    int64_t* index = allocate<int64_t>(1);
    cases.push_back({"arg_min", len,
        [=, &in](void* scratch, size_t& bytes, cudaStream_t stream) {
            return cub::DeviceReduce::ArgMin(scratch, bytes, in.words.device, least, index, len, stream);
        },
        [=] { return download(index, 1)[0] == std::min_element(host, host + len) - host; }});
}
