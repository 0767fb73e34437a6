// CUB's sorts, as cases of throughput.cu.

static Word hash_of(const Word* keys, int len) {
    uint64_t sum = 0;
    for (int i = 0; i < len; i++) sum += (keys[i] * 0x9e3779b97f4a7c15u) >> 29;
    return Word(sum);
}

static bool are_segments_sorted(const Word* output, const Word* input, const std::vector<int>& offsets) {
    std::vector<Word> got = download(output, offsets.back());
    for (size_t i = 1; i < offsets.size(); i++) {
        int first = offsets[i - 1], len = offsets[i] - first;
        if (!std::is_sorted(got.data() + first, got.data() + first + len)) return false;
        if (hash_of(got.data() + first, len) != hash_of(input + first, len)) return false;
    }
    return true;
}

// The values are the keys' indices, by which the result can be checked.
template <class Key>
static void add_pairs(std::vector<Case>& cases, const char* op, const Input<Key>& keys, const Word* indices, int len) {
    Key* sorted = allocate<Key>(len);
    Word* moved = allocate<Word>(len);
    cases.push_back({op, len,
        [=, &keys](void* scratch, size_t& bytes, cudaStream_t stream) {
            return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.device, sorted, indices, moved, len, 0, 8 * sizeof(Key), stream);
        },
        [=, &keys] {
            std::vector<Key> got = download(sorted, len);
            std::vector<Word> from = download(moved, len);
            for (int i = 0; i < len; i++) {
                if (from[i] >= Word(len) || keys.host[from[i]] != got[i]) return false;
                if (i > 0 && std::make_pair(got[i - 1], from[i - 1]) >= std::make_pair(got[i], from[i])) return false;
            }
            return true;
        }});
}

// Both of CUB's segmented sorts.
static void add_segmented(std::vector<Case>& cases, const char* op, const Input<Word>& keys, int len, Word (*length)(Word)) {
    std::vector<int> offsets = offsets_of(len, length);
    int segments = int(offsets.size()) - 1, *ends = upload(offsets);

    for (bool is_radix : {true, false}) {
        Word* out = allocate<Word>(len);
        cases.push_back({op, len,
            [=, &keys](void* scratch, size_t& bytes, cudaStream_t stream) {
                return is_radix
                    ? cub::DeviceSegmentedRadixSort::SortKeys(scratch, bytes, keys.device, out, len, segments, ends, ends + 1, 0, 32, stream)
                    : cub::DeviceSegmentedSort::StableSortKeys(scratch, bytes, keys.device, out, len, segments, ends, ends + 1, stream);
            },
            [=, &keys] { return are_segments_sorted(out, keys.host.data(), offsets); }});
        // The other reads sizes back, which no graph can capture.
        cases.back().replayed = is_radix;
    }
}

static void add_sorts(std::vector<Case>& cases, const Inputs& in, int len) {
    Word* out = allocate<Word>(len);
    cases.push_back({"sort", len,
        [=, &in](void* scratch, size_t& bytes, cudaStream_t stream) {
            return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.words.device, out, len, 0, 32, stream);
        },
        [=, &in] { return are_segments_sorted(out, in.words.host.data(), {0, len}); }});
    add_pairs(cases, "sort_pairs", in.words, in.indices.device, len);
    add_pairs(cases, "sort_u64_pairs", in.longs, in.indices.device, len);
    // Beyond this, the slower of the two takes seconds.
    if (len > 1 << 24) return;
    add_segmented(cases, "sort_segmented_20", in.words, len, [](Word random) { return random % 41; });
    add_segmented(cases, "sort_segmented_1000", in.words, len, [](Word random) { return 500 + random % 1001; });
    add_segmented(cases, "sort_segmented_mixed", in.words, len, [](Word random) { return random >> (14 + random % 18); });
}
