// The frame of benches/throughput/frame.rs, as cases of throughput.cu. CUB takes no length from the
// GPU, so one way reads the count back, and the other sorts the whole capacity.

constexpr Word TENTH = 0xffffffffu / 10;
constexpr Word DRAWS = 4;
constexpr int DRAW_BITS = 2;

struct IsVisible {
    template <class Instance>
    __host__ __device__ bool operator()(const Instance& instance) const { return thrust::get<0>(instance) < TENTH; }
};

// A culled instance goes last in both sorts. A visible one's word has its top bit to spare, which
// makes room for that mark beside its draw.
static __global__ void mark_culled(const Word* words, const float* depths, Word* marked, float* keys, int len) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= len) return;
    Word word = words[i];
    marked[i] = word < TENTH ? (word & ~3u) << 1 | word % DRAWS : DRAWS;
    keys[i] = word < TENTH ? depths[i] : INFINITY;
}

// Each thread looks for a change of draw after its own word.
static __global__ void find_offsets(const Word* words, Word mask, Word* offsets, int len) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > len) return;
    Word first = i == 0 ? 0 : (words[i - 1] & mask) + 1, last = i == len ? DRAWS : words[i] & mask;
    for (Word draw = first; draw <= last; draw++) offsets[draw] = i;
}

static bool is_frame(const Inputs& in, int len, const Word* drawn, const Word* offsets, bool is_marked) {
    const std::vector<Word>& words = in.words.host;
    std::vector<int> order;
    for (int i = 0; i < len; i++) {
        if (words[i] < TENTH) order.push_back(i);
    }
    auto key = [&](int i) { return std::make_pair(words[i] % DRAWS, in.floats.host[i]); };
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return key(a) < key(b); });
    std::vector<Word> got = download(drawn, order.size()), starts = download(offsets, DRAWS + 1);
    for (Word at = 0; at < order.size(); at++) {
        Word word = is_marked ? (got[at] >> 1 & ~3u) | got[at] % DRAWS : got[at], draw = word % DRAWS;
        if (word != words[order[at]] || at < starts[draw] || at >= starts[draw + 1]) return false;
    }
    return starts[DRAWS] == order.size();
}

static void add_frames(std::vector<Case>& cases, const Inputs& in, int len) {
    if (len > 1 << 24) return;
    for (bool reads_back : {true, false}) {
        Word *kept = allocate<Word>(len), *sorted = allocate<Word>(len), *drawn = allocate<Word>(len);
        float *depths = allocate<float>(len), *sorted_depths = allocate<float>(len);
        Word* offsets = allocate<Word>(DRAWS + 1);
        int* count;
        CHECK(cudaMallocHost(&count, sizeof(int)));
        auto run = [=, &in](void* scratch, size_t& bytes, cudaStream_t stream) {
            int live = len, bits = reads_back ? DRAW_BITS : DRAW_BITS + 1;
            // The sort of all pairs takes more scratch than any other step.
            if (scratch && reads_back) {
                auto all = thrust::make_zip_iterator(in.words.device, in.floats.device);
                auto visible = thrust::make_zip_iterator(kept, depths);
                CHECK(cub::DeviceSelect::If(scratch, bytes, all, visible, count, len, IsVisible{}, stream));
                CHECK(cudaStreamSynchronize(stream));
                live = *count;
            } else if (scratch) {
                mark_culled<<<len / 256 + 1, 256, 0, stream>>>(in.words.device, in.floats.device, kept, depths, len);
            }
            CHECK(cub::DeviceRadixSort::SortPairs(scratch, bytes, depths, sorted_depths, kept, sorted, live, 0, 32, stream));
            if (!scratch) return bytes += 1 << 16, cudaSuccess;
            CHECK(cub::DeviceRadixSort::SortKeys(scratch, bytes, sorted, drawn, live, 0, bits, stream));
            find_offsets<<<live / 256 + 1, 256, 0, stream>>>(drawn, (1u << bits) - 1, offsets, live);
            return cudaGetLastError();
        };
        cases.push_back({"frame", len, run, [=, &in] { return is_frame(in, len, drawn, offsets, !reads_back); }});
        cases.back().replayed = !reads_back;
    }
}
